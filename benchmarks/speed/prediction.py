"""Predicting with an exported model, against a commit that needed the whole service for it."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.measuring import Run, medians, ratio
from benchmarks.speed.record import Ratios
from benchmarks.speed.releases import ITEM_BY_ITEM, check_out
from benchmarks.speed.workloads import short_texts
from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.models.encoder.reference import EncoderOptions
from entropick.services.models.hybrid.estimator import Hybrid
from entropick.services.models.model_file import write_model
from entropick.services.text.corpus import Corpus
from tests.samples import ROOT

LABELS, SINGLE_TEXTS = 1000, 200
PREDICTING = """
import json, statistics, sys, time
first, *others = json.load(sys.stdin)
started = time.perf_counter()
import entropick
model = entropick.load_model(sys.argv[1])
model.predict([first])
cold_start, seconds = time.perf_counter() - started, []
for text in others:
    started = time.perf_counter()
    model.predict([text])
    seconds.append(time.perf_counter() - started)
print(json.dumps({"cold start": cold_start, "one text, ms": 1000 * statistics.median(seconds)}))
"""


def exported_model(data: Path, runs: int) -> Ratios:
    body, labels = short_texts(data, LABELS + SINGLE_TEXTS)
    texts = [json.loads(line)["text"] for line in body.splitlines()]
    variables = {ITEM_BY_ITEM: check_out(ITEM_BY_ITEM), "now": {"PYTHONPATH": str(ROOT)}}
    measured: dict[str, list[Run]] = {name: [] for name in variables}
    with TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        _train(texts[:LABELS], labels[:LABELS], model)
        for name in [*variables] * (runs + 1):
            measured[name].append(_time(variables[name], model, texts[LABELS:]))
    then, now = (medians(name, each[1:]) for name, each in measured.items())  # The first run compiles the modules.
    starting = ratio(f"A model file's cold start against {ITEM_BY_ITEM}", then["cold start"] / now["cold start"], "3")
    return starting | ratio(f"Its one text against {ITEM_BY_ITEM}", then["one text, ms"] / now["one text, ms"], "10")


def _train(texts: list[str], labels: list[str], path: Path) -> None:
    corpus = Corpus.from_texts(texts)
    classes, numbers = np.unique(labels, return_inverse=True)
    model = Hybrid(EncoderOptions()).fit(corpus, TrainingSet(classes.tolist(), np.arange(len(texts)), numbers))
    with path.open("wb") as file:
        write_model(replace(model, id="model_1"), corpus.settings, file)


def _time(variables: dict[str, str], model: Path, texts: list[str]) -> Run:
    environment = os.environ | variables
    command = [sys.executable, "-c", PREDICTING, model]
    run = subprocess.run(
        command, cwd=model.parent, env=environment, input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    return json.loads(run.stdout)
