"""The waits that people feel, as ratios."""

from pathlib import Path

from benchmarks.datasets import as_jsonl, hide_candidate_labels, load
from benchmarks.speed import waits
from benchmarks.speed.measuring import medians, on_each_database, ratio, service
from benchmarks.speed.workloads import SHORT_LABELS, short_texts


def _lines(data: Path, count: int) -> tuple[list[bytes], list[str]]:
    body, labels = short_texts(data, count)
    return body.splitlines(keepends=True), labels


def command(_data: Path, runs: int) -> None:
    run = medians("entropick select", [waits.command() for _ in range(runs)])
    for name in ("first run", "later run"):
        ratio(f"The command's {name} against scikit-learn", run[name] / run["scikit-learn"])


def append(data: Path, runs: int) -> None:
    lines, _ = _lines(data, 201_000)
    for database, server in on_each_database():
        run = medians(database, [waits.labels_during_append(server, lines) for _ in range(runs)])
        ratio(f"The slowest label against the append, {database}", run["slowest label"] / run["append"])


def busy(data: Path, runs: int) -> None:
    lines, labels = _lines(data, 10_000)
    reviews = as_jsonl(hide_candidate_labels(load(data, "imdb")))
    with service() as server:
        run = medians("20 picks", [waits.picks_beside_long_job(server, lines, labels, reviews) for _ in range(runs)])
    ratio("Beside a long job against idle", run["beside a long job"] / run["idle"])


def webhooks(data: Path, runs: int) -> None:
    lines, labels = _lines(data, 2000)
    with service() as server:
        run = medians("A round", [waits.rounds_after_appends(server, lines, labels) for _ in range(runs)])
    ratio("After 2,000 appends against one upload", run["appended"] / run["uploaded at once"])


def templates(data: Path, runs: int) -> None:
    lines, _ = _lines(data, SHORT_LABELS + 20_010)
    with service() as server:
        run = medians("20 picks", [waits.picks_among_templates(server, lines) for _ in range(runs)])
    ratio("Among 20,000 copies of a template against plain texts", run["templates"] / run["plain"])
