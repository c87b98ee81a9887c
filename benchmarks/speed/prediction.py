"""Predicting with an exported model, beside a pickled scikit-learn pipeline of TF-IDF and logistic regression."""

import json
import pickle
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.measuring import Run, medians, ratio
from benchmarks.speed.peers import fit_scikit_learn
from benchmarks.speed.record import Ratios
from benchmarks.speed.workloads import short_texts
from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.models.encoder.reference import EncoderOptions
from entropick.services.models.hybrid.estimator import Hybrid
from entropick.services.models.model_file import write_model
from entropick.services.text.corpus import Corpus

LABELS, SINGLE_TEXTS = 1000, 200
LOADING = {
    "Entropick": "import entropick; model = entropick.load_model(sys.argv[1])",
    "scikit-learn": "import pickle; model = pickle.load(open(sys.argv[1], 'rb'))",
}
PREDICTING = """
import json, statistics, sys, time
first, *others = json.load(sys.stdin)
started = time.perf_counter()
{loading}
model.predict([first])
cold_start, seconds = time.perf_counter() - started, []
for text in others:
    started = time.perf_counter()
    model.predict([text])
    seconds.append(time.perf_counter() - started)
print(json.dumps(dict(cold_start=cold_start, one_text_ms=1000 * statistics.median(seconds))))
"""


def exported_model(data: Path, runs: int) -> Ratios:
    body, labels = short_texts(data, LABELS + SINGLE_TEXTS)
    texts = [json.loads(line)["text"] for line in body.splitlines()]
    measured: dict[str, list[Run]] = {name: [] for name in LOADING}
    with TemporaryDirectory() as folder:
        files = {name: Path(folder) / name for name in LOADING}
        _train(texts[:LABELS], labels[:LABELS], files["Entropick"])
        files["scikit-learn"].write_bytes(pickle.dumps(fit_scikit_learn(texts[:LABELS], labels[:LABELS])))
        for name in [*LOADING] * (runs + 1):
            measured[name].append(_time(LOADING[name], files[name], texts[LABELS:]))
    ours, peer = (medians(name, each[1:]) for name, each in measured.items())  # The first run compiles the modules.
    starting = ratio("A model file's cold start against scikit-learn", peer["cold_start"] / ours["cold_start"])
    return starting | ratio("Predicting one text against scikit-learn", peer["one_text_ms"] / ours["one_text_ms"])


def _train(texts: list[str], labels: list[str], path: Path) -> None:
    corpus = Corpus.from_texts(texts)
    classes, numbers = np.unique(labels, return_inverse=True)
    model = Hybrid(EncoderOptions()).fit(corpus, TrainingSet(classes.tolist(), np.arange(len(texts)), numbers))
    with path.open("wb") as file:
        write_model(replace(model, id="model_1"), corpus.settings, file)


def _time(loading: str, model: Path, texts: list[str]) -> Run:
    command = [sys.executable, "-c", PREDICTING.format(loading=loading), model]
    run = subprocess.run(command, input=json.dumps(texts).encode(), capture_output=True, check=True)
    return json.loads(run.stdout)
