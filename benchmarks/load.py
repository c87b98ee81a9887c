"""Fifty clients upload, label, select, export and delete without a pause, while another checks /healthz."""

import random
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

import click
import httpx2

from entropick.client.transport import http_client
from tests.samples import reviews
from tests.servers import Postgres, Server


def _client(url: str, number: int, common_pool: str, deadline: float) -> Counter:
    statuses, generator = Counter(), random.Random(number)
    with http_client(url, {}) as http:

        def send(method: str, path: str, body: Any = None) -> httpx2.Response:
            response = http.request(method, path, json=body)
            statuses[response.status_code] += 1
            return response

        while not statuses or time.monotonic() < deadline:  # Even a late client does one round.
            pool = send("POST", "/v1/pools", reviews(40) + reviews(200, labeled=False)).headers["location"]
            for path in (pool, common_pool):
                labels = [{"id": f"u{generator.randrange(200)}", "label": generator.choice(["pos", "neg"])}]
                send("PUT", f"{path}/labels", {"labels": labels})
                send("POST", f"{path}/items", {"items": [f"text {generator.random()}"]})
            job = send("POST", f"{pool}/selections?wait=3", {"size": 5})
            if job.json().get("status") == "succeeded":
                send("GET", f"{job.headers['location']}/export")
                send("POST", f"/v1/models/{job.json()['result']['model']['id']}/predict", {"text": "a great film"})
            for path in (f"{pool}/items", f"{common_pool}/export", "/v1/pools", "/v1/jobs", "/readyz", "/metrics"):
                send("GET", path)
            send("DELETE", pool)
    return statuses


class Answers(NamedTuple):
    statuses: Counter
    health_checks: list[float]  # the seconds of each
    seconds: float  # until the last client had ended its last pool


def run(server: Server, clients: int, seconds: float) -> Answers:
    common_pool, started = f"/v1/pools/{server.pool(reviews(200, labeled=False))}", time.monotonic()
    deadline = started + seconds
    health_checks = []
    with ThreadPoolExecutor(clients) as threads:
        working = [threads.submit(_client, server.url, number, common_pool, deadline) for number in range(clients)]
        while not all(client.done() for client in working):
            health_checks.append(server.http.get("/healthz").raise_for_status().elapsed.total_seconds())
            time.sleep(0.1)
    return Answers(sum((client.result() for client in working), Counter()), health_checks, time.monotonic() - started)


@click.command(help=__doc__)
@click.option("--clients", default=50, show_default=True)
@click.option("--seconds", default=60, show_default=True)
def main(clients: int, seconds: int) -> None:
    for database in ("SQLite", "PostgreSQL"):
        with ExitStack() as stack:
            url = stack.enter_context(Postgres()).new_database() if database == "PostgreSQL" else ""
            server = stack.enter_context(Server(stack.enter_context(TemporaryDirectory()), ENTROPICK_DATABASE_URL=url))
            statuses, checks, _ = run(server, clients, seconds)
        click.echo(
            f"{database}: {dict(statuses)}. The slowest of {len(checks)} health checks took {max(checks):.2f} s."
        )
        if max(statuses) >= 500:
            raise click.ClickException("The service answered with a 5xx.")


if __name__ == "__main__":
    main()
