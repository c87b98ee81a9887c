"""A Redis server for one data folder, on a socket that only its owner can open."""

import fcntl
import subprocess
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import quote

import click
from redis import Redis, RedisError

from entropick.cli.children import Child, stop

URL_FILE = "redis.url"
MAX_SOCKET_PATH = 100


def is_reachable(url: str) -> bool:
    try:
        with Redis.from_url(url, socket_connect_timeout=2, socket_timeout=2, retry=None) as redis:
            return bool(redis.ping())
    except RedisError:
        return False


def running_url(data_dir: Path) -> str | None:
    """Return the URL of the private Redis, if a `serve` is running on this folder."""
    record = data_dir / URL_FILE
    url = record.read_text() if record.exists() else ""
    return url if url and is_reachable(url) else None


@contextmanager
def private_redis(server: str, data_dir: Path) -> Iterator[tuple[str, Child]]:
    with ExitStack() as stack:
        record = stack.enter_context((data_dir / URL_FILE).open("a"))
        try:
            fcntl.flock(record, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise click.ClickException(
                f"Another `entropick serve` uses {data_dir}. Give this one its own --data-dir, or give both the "
                "same ENTROPICK_REDIS_URL."
            ) from None
        socket = data_dir.resolve() / "redis.sock"
        if len(bytes(socket)) > MAX_SOCKET_PATH:
            socket = Path(stack.enter_context(TemporaryDirectory(dir="/tmp"))) / "redis.sock"
        # Nothing is saved: the database is the record, and recovery refills the queue from it.
        flags = ["--port", "0", "--unixsocket", str(socket), "--unixsocketperm", "700", "--save", ""]
        child = Child("Redis", [server, *flags], stdout=subprocess.DEVNULL, cwd=data_dir)
        stack.callback(stop, [child])
        url = f"unix://{quote(str(socket))}"
        deadline = time.monotonic() + 20
        while not is_reachable(url):
            if child.process.poll() is not None or time.monotonic() > deadline:
                raise click.ClickException(f"{server} did not start on {socket}. Set ENTROPICK_REDIS_URL instead.")
            time.sleep(0.02)
        record.truncate(0)
        record.write(url)
        record.flush()
        yield url, child
