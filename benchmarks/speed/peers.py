"""Our jobs as the peers do them: in one process, from texts in memory, with no HTTP."""

import json
import os
import re
import sqlite3
from collections import Counter
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from scipy.stats import entropy
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import Pipeline, make_pipeline

from benchmarks.datasets import load, of_split
from benchmarks.speed.measuring import Run, peak_memory, timed

PICKS = 1000


def _splits(data: Path) -> tuple[list[list[str]], list[np.ndarray]]:
    items = load(data, "imdb")
    parts = [of_split(items, split) for split in ("train", "validation", "candidate")]
    labels = [np.array([int(item["label"] == items[0]["label"]) for item in part]) for part in parts]
    return [[item["text"] for item in part] for part in parts], labels


def upload_floor(body: bytes) -> Run:
    """The least that an upload must do: decode each line, and store it."""
    run: Run = {}
    with timed(run, "decoding JSON"):
        items = [json.loads(line) for line in body.splitlines()]
    with TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/floor.db")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE items (id UNIQUE, text)")
        with timed(run, "inserting"), database:
            database.executemany("INSERT INTO items VALUES (:id, :text)", items)
    return run


def fit_scikit_learn(texts: list[str], labels: list[str] | np.ndarray) -> Pipeline:
    return make_pipeline(TfidfVectorizer(), LogisticRegression()).fit(texts, labels)


def short_texts_in_scikit_learn(body: bytes) -> Run:
    items = [json.loads(line) for line in body.splitlines()]
    labeled = [item for item in items if item["label"]]
    candidates = [item["text"] for item in items if not item["label"]]
    run: Run = {}
    with timed(run, "selection"):
        model = fit_scikit_learn([item["text"] for item in labeled], [item["label"] for item in labeled])
        np.argsort(entropy(model.predict_proba(candidates), axis=1))
    return run


def scikit_learn(data: Path) -> Run:
    (train, validation, candidates), labels = _splits(data)
    run: Run = {}
    with peak_memory(run, os.getpid()), timed(run, "total"):
        with timed(run, "training"):
            model = fit_scikit_learn(train, labels[0])
        with timed(run, "text to scores"):
            predicted = model.predict_proba(candidates)
        np.argsort(entropy(predicted, axis=1))[:PICKS]
    return run | {"accuracy": model.score(validation, labels[1])}  # off the clock


def small_text(data: Path) -> Run:
    """KimCNN at our size, on our words. It barely learns with its default optimizer, so it gets Adam."""
    import torch
    from small_text import KimCNNClassifier, PredictionEntropy, PytorchTextClassificationDataset

    (train, validation, candidates), labels = _splits(data)

    def split(texts: list[str]) -> list[list[str]]:
        return [re.findall(r"\w+", text.lower().replace("'", "")) for text in texts]

    def dataset(texts: list[list[str]], known: np.ndarray) -> PytorchTextClassificationDataset:
        rows = [torch.tensor([ids.get(word, 1) for word in words[-200:]]) for words in texts]
        return PytorchTextClassificationDataset(
            list(zip(rows, known.tolist(), strict=True)), target_labels=np.arange(2)
        )

    torch.manual_seed(0)
    run: Run = {}
    with peak_memory(run, os.getpid()), timed(run, "total"):
        with timed(run, "training"):
            taught, measured = split(train), split(validation)
            counts = Counter(word for words in taught + measured for word in words)
            ids = {word: number for number, (word, _) in enumerate(counts.most_common(5000), 2)}
            model = KimCNNClassifier(
                2,
                embedding_matrix=torch.empty(5002, 32).uniform_(-0.05, 0.05),
                device="cpu",
                num_epochs=2,
                train_batch_size=32,
                predict_batch_size=128,
                max_seq_len=200,
                out_channels=32,
                kernel_heights=[3],
                dropout=0.0,
                show_progress_bar=False,
                verbosity=0,
            )
            optimizer = torch.optim.Adam(model.initialize().parameters(), 0.003)
            validation_set = dataset(measured, labels[1])
            scheduler = torch.optim.lr_scheduler.LinearLR(optimizer, 1, 0, 2 * len(train) // 32)
            model.fit(dataset(taught, labels[0]), validation_set, optimizer=optimizer, scheduler=scheduler)
        with timed(run, "text to scores"):
            pool, nothing = dataset(split(candidates), np.full(len(candidates), -1)), np.empty(0, int)
            PredictionEntropy().query(model, pool, np.arange(len(candidates)), nothing, nothing, n=PICKS)
    return run | {"accuracy": float(np.mean(model.predict(validation_set) == labels[1]))}  # off the clock
