"""Try each default limit just above its value, and the largest jobs that they admit, under a memory cap. Linux only."""

import gzip
import io
import resource
import time
import zipfile
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from tempfile import TemporaryDirectory
from typing import Any

import click
import httpx2
import numpy as np
import psutil

from benchmarks.speed.measuring import Run, peak_memory, timed
from entropick.services.limits import Limits
from entropick.services.models.memory_limits import BYTES_PER_PICK, BYTES_TO_RANK
from entropick.services.models.paper.options import network_bytes
from entropick.services.models.registry import ModelOptions
from tests.samples import ENDLESS, reviews
from tests.servers import Server, until

LIMITS = Limits()
# Networks that are large in different ways, each with the setting that is raised until it no longer fits.
NETWORKS = [
    ("hidden_units", {"max_length": 2000}),
    ("filters", {"vocabulary_size": 100_000, "kernel_size": 9, "pooling": "global"}),
    ("batch_size", {"max_length": 2000, "filters": 128, "hidden_units": 4}),
    ("embedding_dim", {"vocabulary_size": 100_000, "filters": 64}),
]


def _blocks(size: int) -> Iterator[bytes]:
    return (b"a" * min(2**20, size - start) for start in range(0, size, 2**20))


def _packed(size: int, *, zipped: bool) -> bytes:
    file = io.BytesIO()
    if zipped:
        with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive, archive.open("xl/styles.xml", "w") as entry:
            entry.writelines(_blocks(size))
    else:
        with gzip.open(file, "wb") as entry:
            entry.writelines(_blocks(size))
    return file.getvalue()


def _uploads() -> Iterator[tuple[str, str, Any]]:
    size, depth = LIMITS.max_body_bytes + 1, LIMITS.max_nesting + 1
    yield "max_body_bytes", "as a stream", _blocks(size)
    yield "max_body_bytes", "gzipped", _packed(size, zipped=False)
    yield "max_json_bytes", "", b'["a"'.ljust(LIMITS.max_json_bytes) + b"]"
    yield "max_json_bytes", "in a workbook", _packed(LIMITS.max_json_bytes + 1, zipped=True)
    yield "max_json_values", "", b'["a"' + b",0.5" * LIMITS.max_json_values + b"]"
    yield "max_items", "", b"text\n" + b"a\n" * (LIMITS.max_items + 1)
    yield "max_text_chars", "", b"text\n" + b"a" * (LIMITS.max_text_chars + 1)
    yield "max_nesting", "", '[{"text": "a", "meta": ' + '{"a":' * depth + "1" + "}" * depth + "}]"
    yield "max_classes", "", "text,label\n" + "".join(f"a,{number}\n" for number in range(LIMITS.max_classes + 1))


def _random_texts(count: int, words: int, vocabulary: int) -> list[str]:
    numbers = np.random.default_rng(0).integers(vocabulary, size=(count, words))
    return [" ".join(f"w{number}" for number in row) for row in numbers.tolist()]


class Trial:
    def __init__(self, server: Server) -> None:
        self.server = server

    def _measured(self, what: str, work: Callable[[], Any]) -> Any:
        run: Run = {}
        with peak_memory(run, self.server.process.pid), timed(run, "seconds"):
            outcome = work()
        click.echo(f"{what}: {run['seconds']:.1f} s" + (f", {run['peak MB']:.0f} MB" if run["peak MB"] else ""))
        return outcome

    def refused(self, name: str, how: str, method: str, path: str, **request: Any) -> None:
        send = partial(self.server.http.request, method, path, **request)
        response = self._measured(f"Above {name} {how}".strip(), send)
        assert response.status_code in (413, 422, 429) and name.upper() in response.text, response.text

    def served(self, name: str, how: str, pool_id: str, **request: Any) -> None:
        self._measured(f"Within {name} {how}".strip(), partial(self.server.select, pool_id, **request))

    def networks(self) -> None:
        texts = _random_texts(1200, 2000, 150_000)
        pool_id = self.server.pool([{"text": text, "label": n % 2 if n > 50 else None} for n, text in enumerate(texts)])
        for setting, others in NETWORKS:
            models = [{"kind": "cnn", "epochs": 1, "pooling": "local", **others, setting: n} for n in range(1, 1025)]
            sizes = (network_bytes(options := ModelOptions(**model), options.vocabulary_size, 2) for model in models)
            above = next(number for number, size in enumerate(sizes) if size > LIMITS.max_model_bytes)
            request = {"size": 1, "model": models[above]}
            self.refused("max_model_bytes", f"by {setting}", "POST", f"/v1/pools/{pool_id}/selections", json=request)
            self.served("max_model_bytes", f"by {setting}", pool_id, size=1, model=models[above - 1])

    def scores(self) -> None:
        classes = LIMITS.max_classes
        texts = _random_texts((LIMITS.max_score_bytes - BYTES_PER_PICK) // (classes * BYTES_TO_RANK), 5, 300)
        pool_id = self.server.pool(
            [{"text": text, "label": n if n < classes else None} for n, text in enumerate(texts)]
        )
        self.served("max_score_bytes", "", pool_id, size=1)
        self.server.call("POST", f"/v1/pools/{pool_id}/items", json=["one more"])
        self.refused("max_score_bytes", "", "POST", f"/v1/pools/{pool_id}/selections", json={"size": 1})

    def queue(self) -> None:
        server = self.server
        pool_id = server.pool(reviews(200) + reviews(200, prefix="c", split="candidate"))
        request = {"strategies": ["auto", "margin"], "sizes": list(range(2, 25)), "repeats": 29}
        self.refused("max_trials", "", "POST", f"/v1/pools/{pool_id}/evaluations", json=request)

        running = server.start(pool_id, size=1, model=ENDLESS)
        until(lambda: server.job(running)["status"] == "running")
        queued = [server.start(pool_id, size=1) for _ in range(LIMITS.max_queued_jobs)]
        self.refused("max_queued_jobs", "", "POST", f"/v1/pools/{pool_id}/selections", json={"size": 1})

        crowd = httpx2.Client(base_url=server.url, timeout=60, limits=httpx2.Limits(), trust_env=False)
        with crowd, ThreadPoolExecutor(LIMITS.max_waiting) as threads:
            threads.map(crowd.get, [f"/v1/jobs/{queued[-1]}?wait=15"] * LIMITS.max_waiting)
            time.sleep(10)
            self.refused("max_waiting", "", "GET", f"/v1/jobs/{queued[-1]}?wait=1")


@click.command(help=__doc__)
@click.option("--cap", default=5.0, show_default=True, help="GiB of data for each process.")
def main(cap: float) -> None:
    with TemporaryDirectory() as folder, Server(folder) as server:
        for process in (psutil.Process(server.process.pid), *server.descendants()):
            process.rlimit(resource.RLIMIT_DATA, (int(cap * 2**30),) * 2)
        trial = Trial(server)
        for name, how, content in _uploads():
            trial.refused(name, how, "POST", "/v1/pools", content=content)
        trial.networks()
        trial.scores()
        trial.queue()
        assert "Traceback" not in server.log and "ended" not in server.log, server.log[-4000:]


if __name__ == "__main__":
    main()
