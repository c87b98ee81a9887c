"""Entropick's side: over HTTP, through Redis, on a started service. A new pool each run has empty caches."""

import json
import shutil
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path
from statistics import median
from typing import Any

from benchmarks.datasets import Items, as_jsonl, load
from benchmarks.speed.measuring import Run, peak_memory, timed
from benchmarks.speed.peers import PICKS
from tests.servers import Server

SHORT_WORDS, SHORT_LABELS = 12, 500
LARGE_POOL_REQUESTS: dict[str, dict[str, Any]] = {
    "mixed_entropy": {"strategy": "mixed_entropy"},
    "auto": {},
    "linear": {"model": {"kind": "linear"}},
}
EVALUATION = {"strategies": ["random"], "sizes": [500, 1000], "repeats": 6}


def _upload(server: Server, body: bytes) -> str:
    blocks = (body[start : start + 2**20] for start in range(0, len(body), 2**20))
    return server.call("POST", "/v1/pools", 201, content=blocks)["id"]


def _job(server: Server, pool_id: str, kind: str = "selections", **request: Any) -> dict[str, Any]:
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
            pool_id = _upload(server, body)
        with timed(run, "first selection"):
            result = _job(server, pool_id, strategy="mixed_entropy", **_imdb_request(seed))
    run |= result["timings"] | {"accuracy": result["model"]["validation_accuracy"]}
    return run, result | {"pool_id": pool_id}


def imdb_job(server: Server, body: bytes, candidates: Items, seed: int) -> Run:
    run, result = first_selection(server, body, seed)
    pool_id, request = result["pool_id"], _imdb_request(seed)
    with timed(run, "another selection"):
        _job(server, pool_id, strategy="min_entropy", **request)
    # The job tokenizes all 50,000. These 25,000 are new to it, as the peers' candidates are to them.
    fresh = [{"id": f"new {item['id']}", "text": item["text"] + " "} for item in candidates]
    server.call("POST", f"/v1/pools/{pool_id}/items", content=as_jsonl(fresh))
    timings = _job(server, pool_id, strategy="mixed_entropy", **request)["timings"]
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    return run | {"text to scores": timings["tokenizing"] + timings["scoring"]}


def short_texts(data: Path, count: int) -> tuple[bytes, list[str]]:
    """Runs of twelve words from the reviews, as JSON Lines, and each one's label: its review's."""

    def windows() -> Iterator[tuple[str, str]]:
        for name in ("imdb", "amazon_tablets"):
            reviews = [(item["text"].split(), item["label"]) for item in load(data, name)]
            for start in range(0, max(len(words) for words, _ in reviews), SHORT_WORDS):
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
        pool_id = _upload(server, body)
        ids = _job(server, pool_id, size=50, model={"kind": kind})["ids"]
    with timed(run, "round"):
        server.label(pool_id, {item_id: labels[int(item_id)] for item_id in ids})
        timings = _job(server, pool_id, size=50, model={"kind": kind})["timings"]
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    return run | timings


def large_pool(server: Server, body: bytes) -> Run:
    """Each strategy's time includes the one upload."""
    run: Run = {}
    with peak_memory(run, server.process.pid):
        with timed(run, "upload"):
            pool_id = _upload(server, body)
        for name, request in LARGE_POOL_REQUESTS.items():
            run[name] = run["upload"]
            with timed(run, name):
                _job(server, pool_id, size=100, **request)
            shutil.rmtree(server.data_dir / "cache" / pool_id)
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    return run


def completion(server: Server, body: bytes, labels: list[str]) -> Run:
    run: Run = {}
    with peak_memory(run, server.process.pid):
        pool_id = _upload(server, body)
        with timed(run, "drawing checks"):
            ids = _job(server, pool_id, size=300, purpose="check")["ids"]
        server.label(pool_id, {item_id: labels[int(item_id)] for item_id in ids})
        with timed(run, "completion"):
            server.result(job_id := server.start(pool_id, "completions"))
        with (
            timed(run, "export"),
            server.http.stream("GET", f"/v1/pools/{pool_id}/export", params={"completion": job_id}) as file,
        ):
            line_count = sum(block.count(b"\n") for block in file.iter_bytes())
    assert line_count == len(labels)
    server.call("DELETE", f"/v1/pools/{pool_id}", 204)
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
    pool_id = _upload(server, body)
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
        run["the slowest label while erasing"] = max(
            _seconds_to_label(server, pool_id, number) for number in range(100)
        )
    return run


def _seconds_to_label(server: Server, pool_id: str, number: int) -> float:
    time.sleep(0.1)
    started = time.perf_counter()
    server.label(pool_id, {"0": ["pos", "neg"][number % 2]})
    return time.perf_counter() - started


def evaluation(server: Server, body: bytes) -> tuple[Run, list]:
    run: Run = {}
    pool_id = _upload(server, body)
    with timed(run, "total"):
        points = _job(server, pool_id, "evaluations", **EVALUATION)["points"]
    return run, points
