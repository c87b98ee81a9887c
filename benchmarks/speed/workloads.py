"""Entropick's side: over HTTP, through Redis, on a started service. A new pool each run has empty caches."""

import json
import time
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice, product
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.datasets import Items, as_jsonl, load, of_split
from benchmarks.speed.measuring import Run, peak_memory, timed
from benchmarks.speed.peers import PICKS
from tests.servers import Server, until

SHORT_WORDS, SHORT_LABELS = 12, 500
LOOP_BATCH = 50
# These texts are so hard that a loop would take hundreds of batches. Changing its goal takes it through the stages.
GOAL_OF_EACH_BATCH = [0.05] * 4 + [0.7] + [0.3] * 4 + [0.9] * 3
EVALUATION = {"strategies": ["random"], "sizes": [500, 1000], "repeats": 6}


def upload(server: Server, body: bytes) -> str:
    blocks = (body[start : start + 2**20] for start in range(0, len(body), 2**20))
    return server.call("POST", "/v1/pools", 201, content=blocks)["id"]


def job_result(server: Server, pool_id: str, kind: str = "selections", **request: Any) -> dict[str, Any]:
    job = server.call("POST", f"/v1/pools/{pool_id}/{kind}?wait=300", json=request)
    assert job["status"] == "succeeded", job["error"]
    return job["result"]


def _imdb_request(seed: int) -> dict[str, Any]:
    return {"size": PICKS, "purpose": "train", "model": {"seed": seed}}


def first_selection(server: Server, body: bytes, seed: int) -> tuple[Run, dict[str, Any]]:
    """The result has the new pool's id too."""
    run: Run = {}
    with peak_memory(run, server.process.pid), timed(run, "total"):
        with timed(run, "upload"):
            pool_id = upload(server, body)
        with timed(run, "first selection"):
            result = job_result(server, pool_id, strategy="mixed_entropy", **_imdb_request(seed))
    run |= result["timings"] | {"accuracy": result["model"]["validation_accuracy"]}
    return run, result | {"pool_id": pool_id}


def imdb_job(server: Server, body: bytes, candidates: Items, seed: int) -> Run:
    run, result = first_selection(server, body, seed)
    pool_id, request = result["pool_id"], _imdb_request(seed)
    with timed(run, "another selection"):
        job_result(server, pool_id, strategy="min_entropy", **request)
    # The job tokenizes all 50,000. These 25,000 are new to it, as the peers' candidates are to them.
    fresh = [{"id": f"new {item['id']}", "text": item["text"] + " "} for item in candidates]
    server.call("POST", f"/v1/pools/{pool_id}/items", content=as_jsonl(fresh))
    timings = job_result(server, pool_id, strategy="mixed_entropy", **request)["timings"]
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    return run | {"text to scores": timings["tokenizing"] + timings["scoring"]}


def short_texts(data: Path, count: int) -> tuple[bytes, list[str]]:
    """Runs of twelve words from the reviews, as JSON Lines, and each one's label: its review's.

    When the reviews are used up, they are cut again at other places.
    """

    def windows() -> Iterator[tuple[str, str]]:
        for first_word, name in product((0, 6, 3, 9, 1), ("imdb", "amazon_tablets")):
            reviews = [(item["text"].split(), item["label"]) for item in load(data, name)]
            for start in range(first_word, max(len(words) for words, _ in reviews), SHORT_WORDS):
                reviews = [(words, label) for words, label in reviews if len(words) >= start + SHORT_WORDS]
                yield from ((" ".join(words[start : start + SHORT_WORDS]), label) for words, label in reviews)

    texts, labels = zip(*islice(windows(), count), strict=True)
    assert len(texts) == count
    lines = (
        json.dumps({"id": str(row), "text": text, "label": labels[row] if row < SHORT_LABELS else None}) + "\n"
        for row, text in enumerate(texts)
    )
    return "".join(lines).encode(), list(labels)


def labeling_round(server: Server, body: bytes, labels: list[str], kind: str) -> Run:
    run: Run = {}
    with timed(run, "upload and first selection"):
        pool_id = upload(server, body)
        ids = job_result(server, pool_id, size=50, model={"kind": kind})["ids"]
    with timed(run, "round"):
        server.label(pool_id, {item_id: labels[int(item_id)] for item_id in ids})
        timings = job_result(server, pool_id, size=50, model={"kind": kind})["timings"]
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    return run | timings


def loop_beside_rounds(server: Server, body: bytes, labels: list[str], label_count: int) -> dict[str, list[Run]]:
    """Return, by stage, each batch's seconds beside those of a round of purpose label on the same labels."""
    pool_ids = {"batch": upload(server, body), "round": upload(server, body)}
    ids, runs = list(map(str, range(label_count))), defaultdict(list)
    for number, max_error in enumerate(GOAL_OF_EACH_BATCH):
        run: Run = {}
        server.change(pool_ids["batch"], goal={"max_error": max_error})
        answers = {item_id: labels[int(item_id)] for item_id in ids}
        for name, purpose in (("round", "label"), ("batch", "finish")):
            with timed(run, name):
                server.label(pool_ids[name], answers)
                result = job_result(server, pool_ids[name], size=LOOP_BATCH, purpose=purpose)
        if number:  # The first one reads the texts.
            runs[result["progress"]["stage"]].append(run)
        if not (ids := result["ids"]):
            break
    return runs


def topics(server: Server, body: bytes) -> Run:
    run: Run = {}
    with peak_memory(run, server.process.pid):
        pool_id = upload(server, body)
        with timed(run, "topics"):
            run |= job_result(server, pool_id, "topics")["timings"]
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    return run


def project(server: Server, body: bytes, labels: list[str]) -> Run:
    """An upload, a selection, a round, a completion with its checks, and its export."""
    run: Run = {}

    def label(ids: list[str]) -> None:
        server.label(pool_id, {item_id: labels[int(item_id)] for item_id in ids})

    with peak_memory(run, server.process.pid), timed(run, "total"):
        with timed(run, "upload"):
            pool_id = upload(server, body)
        with timed(run, "selection"):
            ids = job_result(server, pool_id, size=50)["ids"]
        with timed(run, "round"):
            label(ids)
            job_result(server, pool_id, size=50)
        with timed(run, "completion"):
            label(job_result(server, pool_id, size=300, purpose="check")["ids"])
            completion = server.call("POST", f"/v1/pools/{pool_id}/completions?wait=300", json={})["id"]
        path = f"/v1/pools/{pool_id}/export"
        with timed(run, "export"), server.http.stream("GET", path, params={"completion": completion}) as file:
            line_count = sum(block.count(b"\n") for block in file.iter_bytes())
    assert line_count == len(labels)
    return run


SEARCHES = {
    "unfiltered": {},
    "a common word": {"q": "movie"},
    "two rarer words": {"q": "battery terrible"},
    "no match": {"q": "zzzzqq"},
    "a class": {"label": "pos"},
    "a split with no items": {"split": "validation"},
    "disputed": {"disputed": True},
}


def searches(server: Server, body: bytes) -> Run:
    """The seconds for a page of 100, as the median of nine. A label is saved before each."""
    run: Run = {}
    pool_id = upload(server, body)
    with timed(run, "the first search, right after the upload"):
        server.items(pool_id, q="zzzzqq", limit=100)
    for name, filters in SEARCHES.items():
        pages: Run = {}
        for number in range(9):
            server.label(pool_id, {"0": ["pos", "neg"][number % 2]})
            with timed(pages, str(number)):
                server.items(pool_id, limit=100, **filters)
        run[name] = median(pages.values())
    if "ENTROPICK_DATABASE_URL" not in server.environment:
        server.delete(pool_id, "1")
        run["the slowest label while erasing"] = max(seconds_to_label(server, pool_id, number) for number in range(100))
    return run


def seconds_to_label(server: Server, pool_id: str, number: int) -> float:
    time.sleep(0.1)
    started = time.perf_counter()
    server.label(pool_id, {"0": ["pos", "neg"][number % 2]})
    return time.perf_counter() - started


@dataclass(frozen=True)
class LongJob:
    body: bytes
    kind: str
    request: dict[str, Any]
    outcome: str  # the field of the result that must not depend on the workers or the device

    def run(self, server: Server) -> tuple[Run, Any]:
        run: Run = {}
        pool_id = upload(server, self.body)
        with timed(run, "total"):
            job_id = server.start(pool_id, self.kind, **self.request)
            until(lambda: server.job(job_id, wait=60)["finished_at"], seconds=3600)
        outcome = server.result(job_id)[self.outcome]
        server.call("DELETE", f"/v1/pools/{pool_id}", 204)
        return run, outcome


def evaluation(items: Items) -> LongJob:
    sample = [item for split in ("train", "validation", "candidate") for item in of_split(items, split, 2500)]
    return LongJob(as_jsonl(sample), "evaluations", EVALUATION, "points")
