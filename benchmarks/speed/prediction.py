"""Predicting with an exported model, against the last commit that needed the whole service for it."""

import json
import os
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.measuring import Run, medians, ratio
from benchmarks.speed.workloads import short_texts
from entropick.services.dataset.training_sets import TrainingSet
from entropick.services.models.encoder.reference import EncoderOptions
from entropick.services.models.hybrid.estimator import Hybrid
from entropick.services.models.model_file import write_model
from entropick.services.text.corpus import Corpus
from tests.samples import ROOT

BEFORE = "4f142b4"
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


def exported_model(data: Path, runs: int) -> None:
    body, labels = short_texts(data, LABELS + SINGLE_TEXTS)
    texts = [json.loads(line)["text"] for line in body.splitlines()]
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        _train(texts[:LABELS], labels[:LABELS], folder / "model")
        archive = subprocess.run(["git", "archive", BEFORE], cwd=ROOT, check=True, capture_output=True).stdout
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        # The first pair compiles the modules, and is left out.
        pairs = [[_time(code, folder / "model", texts[LABELS:]) for code in (folder, ROOT)] for _ in range(runs + 1)][
            1:
        ]
    before = medians(BEFORE, [old for old, _ in pairs])
    now = medians("now", [new for _, new in pairs])
    for what, name, target in (("A cold start", "cold start", 3), ("One text", "one text, ms", 10)):
        ratio(f"{what}, as fast as at {BEFORE}", before[name] / now[name], f"at least {target}")


def _train(texts: list[str], labels: list[str], path: Path) -> None:
    corpus = Corpus.from_texts(texts)
    classes, numbers = np.unique(labels, return_inverse=True)
    model = Hybrid(EncoderOptions()).fit(corpus, TrainingSet(classes.tolist(), np.arange(len(texts)), numbers))
    with path.open("wb") as file:
        write_model(replace(model, id="model_1"), corpus.settings, file)


def _time(code: Path, model: Path, texts: list[str]) -> Run:
    environment = os.environ | {"PYTHONPATH": str(code)}
    command = [sys.executable, "-c", PREDICTING, model]
    run = subprocess.run(
        command, cwd=code, env=environment, input=json.dumps(texts).encode(), capture_output=True, check=True
    )
    return json.loads(run.stdout)
