"""The core work of each stage of the IMDB job, timed alone."""

import json
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from threadpoolctl import threadpool_limits

from benchmarks.datasets import as_jsonl, load
from benchmarks.speed.measuring import Run, medians, timed
from entropick.prediction.word_keys import number_keys, word_keys
from entropick.services.models.paper.gradients import by_hand
from entropick.services.models.paper.network import Network
from entropick.services.models.paper.options import Cnn1Options
from entropick.services.models.paper.preprocessing import FIRST_WORD, Tokenizer, most_frequent
from entropick.services.text.corpus import Corpus

CORES, TEXTS_IN_A_BLOCK = 2, 1000
TRAINED, EPOCHS, SCORED = 20_000, 2, 25_000
OPTIONS = Cnn1Options(pooling="local")


def upload_floor(run: Run, body: bytes) -> None:
    with timed(run, "decoding JSON"):
        items = [json.loads(line) for line in body.splitlines()]
    with TemporaryDirectory() as folder, closing(sqlite3.connect(f"{folder}/floor.db")) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE items (id UNIQUE, text)")
        with timed(run, "inserting"), database:
            database.executemany("INSERT INTO items VALUES (:id, :text)", items)


def _tokenizing(run: Run, texts: list[str]) -> None:
    starts = range(0, len(texts), TEXTS_IN_A_BLOCK)
    blocks = [" ".join([*texts[start : start + TEXTS_IN_A_BLOCK], ""]).encode() for start in starts]
    with ThreadPoolExecutor(CORES) as threads, timed(run, "tokenizing loops"):
        list(threads.map(lambda block: number_keys(word_keys(np.frombuffer(block, np.uint8))[0]), blocks))


def _training(run: Run, network: Network, tokens: torch.Tensor) -> None:
    labels = torch.arange(OPTIONS.batch_size) % 2
    with threadpool_limits(1), torch.profiler.profile() as profile:
        for batch in tokens.split(OPTIONS.batch_size) * EPOCHS:
            by_hand(network, batch, labels)
    products = [event for event in profile.key_averages() if event.key in ("aten::mm", "aten::addmm")]
    run["training products"] = sum(event.self_cpu_time_total for event in products) / 1e6


def _scoring(run: Run, network: Network) -> None:
    features = torch.rand(SCORED, network.hidden.in_features)
    with torch.no_grad(), timed(run, "hidden layer"):
        network.hidden(features)


def floors(data: Path, runs: int) -> None:
    items = load(data, "imdb")
    texts = [item["text"] for item in items]
    words, rows = Corpus.from_texts(texts).words, np.arange(TRAINED)
    vocabulary = words.keys[most_frequent(words, rows, OPTIONS.vocabulary_size)]
    tokens = Tokenizer(words, vocabulary, OPTIONS.max_length, OPTIONS.keep).padded(rows)  # (texts, max_length)
    network = Network(FIRST_WORD + len(vocabulary), 2, OPTIONS)

    measured: list[Run] = [{} for _ in range(runs)]
    for run in measured:
        upload_floor(run, as_jsonl(items))
        _tokenizing(run, texts)
        _training(run, network, torch.from_numpy(tokens))
        _scoring(run, network)
    medians("Floors", measured)
