"""Kill the API, the workers and Redis at random, while clients write labels and run jobs. All stays on loopback.

Afterwards each client's requests are sent again to an undisturbed service, which must give the same pools and results.
"""

import random
import re
import subprocess
import threading
import time
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import click
import httpx2
import psutil

from entropick.cli.children import spawn
from entropick.cli.private_redis import is_reachable
from tests.samples import QUICK, reviews
from tests.servers import ENTROPICK, HANG_SECONDS, Postgres, Server, clean_environment, free_port, until

CLIENTS, MOST_OPEN_JOBS = 2, 4
# A worker's job runs in its child, and either may die without the other.
VICTIMS = ("api", "redis", "worker", "worker's child", "worker and child")
JOBS = [
    ("/selections", {"size": 10}),
    ("/selections", {"size": 10, "strategy": "mixed_entropy", "model": QUICK | {"epochs": 30}}),
    ("/audits", {"size": 10}),
    ("/evaluations", {"simulate": True, "strategies": ["auto"], "sizes": [20], "repeats": 2}),
]
COMPARED = ("ids", "items", "points", "pool_version")


class Service:
    """The API, Redis and a worker as separate processes, each started again as soon as it has been killed."""

    def __init__(self, folder: Path, database_url: str) -> None:
        api_port, redis_port = free_port(), free_port()
        self.http = httpx2.Client(base_url=f"http://127.0.0.1:{api_port}", timeout=HANG_SECONDS, trust_env=False)
        self._redis_url, self._folder = f"redis://127.0.0.1:{redis_port}", folder
        self._environment = clean_environment(
            ENTROPICK_DATA_DIR=str(folder), ENTROPICK_DATABASE_URL=database_url, ENTROPICK_REDIS_URL=self._redis_url
        )
        self._commands = {
            "redis": ["redis-server", "--bind", "127.0.0.1", "--port", str(redis_port), "--save", ""],
            "api": [ENTROPICK, "serve", f"--port={api_port}", "--workers=0"],
            "worker": [ENTROPICK, "worker"],
        }
        self._processes: dict[str, subprocess.Popen] = {}

    def __enter__(self) -> "Service":
        for name in self._commands:
            self._start(name)
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()
        for process in reversed(self._processes.values()):
            process.terminate()
            process.wait(HANG_SECONDS)

    def _start(self, name: str) -> None:
        with (self._folder / "log").open("a") as log:
            options = {"env": self._environment, "cwd": self._folder, "stdout": log, "stderr": log}
            self._processes[name] = spawn(self._commands[name], **options)
        if name == "redis":
            until(lambda: is_reachable(self._redis_url))

    def kill(self, victim: str, pause: Callable[[], None]) -> None:
        """Once the victim is up, and at work."""
        name = victim if victim in self._commands else "worker"
        root = psutil.Process(self._processes[name].pid)
        until(root.children if name == "worker" else lambda: self.send("GET", "/healthz"))
        pause()
        assert all(process.poll() is None for process in self._processes.values()), "a process ended by itself"
        children = until(root.children) if "child" in victim else []
        for process in children if victim == "worker's child" else [root, *children]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        if victim != "worker's child":
            self._processes[name].wait()
            self._start(name)

    def send(self, method: str, path: str, **options: Any) -> Any:
        """Again and again, until the service acknowledges it."""

        def acknowledged() -> Any:
            with suppress(httpx2.TransportError):
                response = self.http.request(method, path, **options)
                assert response.is_success, response.text
                return response.json()

        return until(acknowledged)


def _without_times(items: list[dict]) -> list[dict]:
    return [item | {"annotations": [answer | {"at": None} for answer in item["annotations"]]} for item in items]


class Labeler:
    """A client with a pool of its own, and a record of all that was acknowledged to it."""

    def __init__(self, service: Service, name: str) -> None:
        self._service, self._name, self._random = service, name, random.Random(name)
        self._items = reviews(200, prefix="l", seed=name) + reviews(400, labeled=False, seed=name)
        self._spare_ids = [f"u{number}" for number in range(300, 400)]  # for editing and deleting
        self._ledger: list[tuple[str, str, dict, dict]] = []
        self._open: list[str] = []
        self._has_started_a_job = False

    def _send(self, method: str, route: str, body: dict) -> dict:
        headers = {"Idempotency-Key": f"{self._name}-{len(self._ledger)}"}
        answer = self._service.send(method, self._pool + route, json=body, headers=headers)
        self._ledger.append((method, route, body, answer))
        return answer

    def _open_jobs(self) -> int:
        self._open = [path for path in self._open if not self._service.send("GET", path)["finished_at"]]
        return len(self._open)

    def _write_labels(self) -> None:
        choose = self._random.choice
        answers = [{"label": "pos"}, {"label": "neg"}, {"label": None}, {"label": "pos", "final": True}, {"skip": True}]
        annotator, source = choose([(None, "human"), ("one", "human"), ("two", "human"), ("rule", "model")])
        ids = self._random.sample(range(300), 3)
        labels = [{"id": f"u{number}", **choose(answers[:3] if source == "model" else answers)} for number in ids]
        self._send("PUT", "/labels", {"labels": labels, "annotator": annotator, "source": source})

    def _change_classes(self) -> None:
        name = f"class {len(self._ledger)}"
        self._send(
            "PATCH", "", {"add_classes": [{"name": name, "description": "It will be merged."}], "guidelines": name}
        )
        self._send("PUT", "/labels", {"labels": [{"id": f"u{self._random.randrange(300)}", "label": name}]})
        self._send("PATCH", "", {"rename_classes": {name: "pos"}})

    def _change_an_item(self) -> None:
        if not self._spare_ids:
            return
        item_id = self._spare_ids.pop()
        if self._random.random() < 0.5:
            self._send("POST", "/items/delete", {"ids": [item_id]})
        else:
            self._send("PATCH", "/items", {"items": [{"id": item_id, "text": f"a great edit of {item_id}"}]})

    def work(self, stop: threading.Event) -> None:
        headers = {"Idempotency-Key": self._name}
        self._pool = "/v1/pools/" + self._service.send("POST", "/v1/pools", json=self._items, headers=headers)["id"]
        while not (stop.wait(0.1) and self._has_started_a_job):
            self._write_labels()
            if self._random.random() < 0.1:
                self._send("POST", "/items", {"items": reviews(3, labeled=False, prefix=f"n{len(self._ledger)}-")})
            if self._random.random() < 0.05:
                self._change_classes()
            # A job that is not finished would see the new texts, and its replay would not.
            if self._random.random() < 0.3 and not self._open_jobs():
                self._change_an_item()
            if self._random.random() < 0.3 and self._open_jobs() < MOST_OPEN_JOBS:
                self._open.append("/v1/jobs/" + self._send("POST", *self._random.choice(JOBS))["id"])
                self._has_started_a_job = True
        until(lambda: time.sleep(0.5) or not self._open_jobs())

    def verify(self, undisturbed: Server) -> Counter:
        tally, twin = Counter(), undisturbed.pool(self._items)
        for method, route, body, answer in self._ledger:
            if "version" in answer:
                version = undisturbed.call(method, f"/v1/pools/{twin}{route}", json=body)["version"]
                assert version == answer["version"], "a write was lost, or took effect twice"
                tally["writes"] += 1
                continue
            job = self._service.send("GET", f"/v1/jobs/{answer['id']}")
            if job["error"] and job["error"]["code"] == "worker_died":
                tally["jobs that failed after three kills"] += 1
                continue
            assert job["status"] == "succeeded", job["error"]
            expected = undisturbed.result(undisturbed.start(twin, route[1:], **body))
            differing = [name for name in COMPARED if job["result"].get(name) != expected.get(name)]
            assert not differing, f"{job['id']} has other {differing}"
            tally["equal results"] += 1
        items = self._service.send("GET", f"{self._pool}/items?limit=10000")["items"]
        assert _without_times(items) == _without_times(undisturbed.items(twin)), "an acknowledged write was lost"
        return tally


def run(
    folder: Path, database_url: str, undisturbed: Server, kills: int, seed: int, among: Sequence[str] = VICTIMS
) -> Counter:
    """Raises AssertionError at the first promise that is broken."""
    generator, stop = random.Random(seed), threading.Event()
    victims = [among[number % len(among)] for number in range(kills)]
    generator.shuffle(victims)
    with Service(folder, database_url) as service, ThreadPoolExecutor(CLIENTS) as threads:
        labelers = [Labeler(service, f"{seed}-{number}") for number in range(CLIENTS)]
        working = [threads.submit(labeler.work, stop) for labeler in labelers]
        try:
            for victim in victims:
                service.kill(victim, lambda: time.sleep(generator.uniform(0.2, 2.5)))
        finally:
            stop.set()
        for client in working:
            client.result()
        tally = sum((labeler.verify(undisturbed) for labeler in labelers), Counter())
        jobs = service.send("GET", "/v1/jobs?limit=10000")["jobs"]
        assert len(jobs) == tally.total() - tally["writes"], "a repeated request made a second job"
    return tally + Counter(f"killed {victim}" for victim in victims)


@click.command(help=__doc__)
@click.option("--kills", default=100, show_default=True, help="On each database.")
@click.option("--seed", default=0, show_default=True)
def main(kills: int, seed: int) -> None:
    for database in ("SQLite", "PostgreSQL"):
        with ExitStack() as stack:
            folder = Path(stack.enter_context(TemporaryDirectory()))
            url = stack.enter_context(Postgres()).new_database() if database == "PostgreSQL" else ""
            try:
                tally = run(folder, url, stack.enter_context(Server(folder / "undisturbed")), kills, seed)
            except AssertionError:
                lines = (folder / "log").read_text().splitlines()
                click.echo(
                    "\n".join([line for line in lines if re.search("(WARNING|ERROR) .*entropick", line)][-100:]),
                    err=True,
                )
                raise
        click.echo(f"{database}: " + ", ".join(f"{what}: {count}" for what, count in tally.items()))


if __name__ == "__main__":
    main()
