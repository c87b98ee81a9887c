"""Checks that turn a wrong setting into one clear line at start."""

import subprocess
import sys

import click
from sqlalchemy.exc import ArgumentError, DatabaseError

from entropick.cli.private_redis import answers
from entropick.services.settings import Settings
from entropick.services.store.database import Store
from entropick.services.store.upgrade import upgrade


def opened_store(settings: Settings) -> Store:
    try:
        store = Store(settings)
        upgrade(store)
    except (ArgumentError, DatabaseError) as error:
        cause = getattr(error, "orig", error)
        raise click.ClickException(f"The database cannot be opened: {cause}\nCheck ENTROPICK_DATABASE_URL.") from None
    return store


def require_redis(url: str) -> None:
    if not url.startswith(("redis://", "rediss://", "unix://")) or not answers(url):
        raise click.ClickException(
            "Redis does not answer at ENTROPICK_REDIS_URL, which looks like redis://HOST:6379/0."
        )


def require_cuda() -> None:
    """Asked of a child, because the API's process must not import torch."""
    check = "from entropick.services.training.devices import resolve_device; resolve_device('cuda')"
    run = subprocess.run([sys.executable, "-P", "-c", check], capture_output=True, text=True)
    if run.returncode:
        raise click.ClickException(run.stderr.splitlines()[-1].partition(": ")[2])
