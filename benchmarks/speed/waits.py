"""What people wait for, each beside the same work at its easiest. A function gives both, in seconds."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from statistics import median
from tempfile import TemporaryDirectory

from benchmarks.datasets import as_jsonl
from benchmarks.speed.measuring import Run, timed
from benchmarks.speed.workloads import SHORT_LABELS, job_result, seconds_to_label, upload
from tests.samples import TICKETS
from tests.servers import ENTROPICK, Server, clean_environment, until

PICKS = 20
SCIKIT_LEARN_SCRIPT = """
import csv, sys
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline

rows = [row for row in csv.DictReader(open(sys.argv[1])) if row["label"]]
model = make_pipeline(TfidfVectorizer(), LogisticRegression())
model.fit([row["text"] for row in rows], [row["label"] for row in rows])
"""
TEMPLATE = "Your order {0} has left our warehouse, and should be with you in three to five working days. Thank you for "
TEMPLATE += "shopping with us. This message was sent automatically, so please do not reply to it."


def command() -> Run:
    """The first of our two runs finds no compiled loops, as after an install."""
    run: Run = {}
    ours = [ENTROPICK, "select", TICKETS, f"--size={PICKS}"]
    script = [sys.executable, "-c", SCIKIT_LEARN_SCRIPT, TICKETS]
    with TemporaryDirectory() as compiled:
        for name, arguments in {"first run": ours, "later run": ours, "scikit-learn": script}.items():
            with timed(run, name):
                environment = clean_environment(NUMBA_CACHE_DIR=compiled)
                subprocess.run(arguments, env=environment, check=True, capture_output=True)
    return run


def labels_during_append(server: Server, lines: list[bytes]) -> Run:
    run: Run = {}
    pool_id, waits = upload(server, b"".join(lines[:1000])), []
    with ThreadPoolExecutor(1) as thread, timed(run, "append"):
        appending = thread.submit(server.call, "POST", f"/v1/pools/{pool_id}/items", content=b"".join(lines[1000:]))
        while not appending.done():
            waits.append(seconds_to_label(server, pool_id, len(waits)))
    assert appending.result()["counts"]["items"] == len(lines)
    return run | {"slowest label": max(waits)}


def _round(server: Server, pool_id: str, ids: list[str], labels: list[str]) -> tuple[float, list[str]]:
    started = time.perf_counter()
    server.label(pool_id, {item_id: labels[int(item_id)] for item_id in ids})
    ids = job_result(server, pool_id, size=PICKS)["ids"]
    return time.perf_counter() - started, ids


def _median_round(server: Server, pool_id: str, labels: list[str]) -> float:
    ids, rounds = job_result(server, pool_id, size=PICKS)["ids"], []
    for _ in range(5):
        seconds, ids = _round(server, pool_id, ids, labels)
        rounds.append(seconds)
    return median(rounds)


def picks_beside_long_job(server: Server, lines: list[bytes], labels: list[str], reviews: bytes) -> Run:
    pool_id = upload(server, b"".join(lines))
    idle = _median_round(server, pool_id, labels)
    long_job = server.start(upload(server, reviews), size=100, strategy="mixed_entropy", model={"epochs": 200})
    until(lambda: server.job(long_job)["progress"]["stage"] == "training")
    busy = _median_round(server, pool_id, labels)
    assert server.call("POST", f"/v1/jobs/{long_job}/cancel")["status"] == "cancelled"
    return {"idle": idle, "beside a long job": busy}


def rounds_after_appends(server: Server, lines: list[bytes], labels: list[str]) -> Run:
    appended = upload(server, lines[0])
    for line in lines[1:]:
        server.call("POST", f"/v1/pools/{appended}/items", content=line)
    pool_ids = {"uploaded at once": upload(server, b"".join(lines)), "appended": appended}
    return {name: _median_round(server, pool_id, labels) for name, pool_id in pool_ids.items()}


def picks_among_templates(server: Server, lines: list[bytes]) -> Run:
    """Both pools have the same labels and the same size. In one, all candidates but ten fill in one template."""
    kept = SHORT_LABELS + 10
    copies = [json.loads(line) | {"text": TEMPLATE.format(number)} for number, line in enumerate(lines[kept:])]
    run: Run = {}
    for name, body in {"plain": b"".join(lines), "templates": b"".join(lines[:kept]) + as_jsonl(copies)}.items():
        pool_id = upload(server, body)
        with timed(run, name):
            job_result(server, pool_id, size=PICKS)
    return run
