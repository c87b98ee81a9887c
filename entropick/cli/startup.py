"""Checks that turn a wrong setting into one clear line at start."""

import ipaddress
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import click
from sqlalchemy.exc import ArgumentError, DatabaseError

from entropick.cli.private_redis import is_reachable
from entropick.services.settings import Settings
from entropick.services.store.engine.backups import mark_in_use
from entropick.services.store.engine.database import Store, sqlite_file
from entropick.services.store.engine.outages import cause_of
from entropick.services.store.engine.upgrade import upgrade


@contextmanager
def opened_store(settings: Settings) -> Iterator[Store]:
    with ExitStack() as stack:
        try:
            store = Store(settings)
            if file := sqlite_file(settings):
                stack.enter_context(mark_in_use(file))
            stack.callback(store.engine.dispose)
            upgrade(store)
        except (ArgumentError, DatabaseError, OSError) as error:
            detail = f"The database cannot be opened: {cause_of(error)}"
            raise click.ClickException(f"{detail}\nCheck ENTROPICK_DATABASE_URL and ENTROPICK_DATA_DIR.") from None
        yield store


def require_key_beyond_loopback(settings: Settings, address: str) -> None:
    if not (settings.keys or settings.allow_no_key or ipaddress.ip_address(address).is_loopback):
        raise click.ClickException(
            f"On {address} with no API key, anyone who can reach this machine could read and change every pool. Set "
            "ENTROPICK_API_KEYS. To go without, add --allow-no-key or set ENTROPICK_ALLOW_NO_KEY=true."
        )


def require_redis(url: str) -> None:
    if not url.startswith(("redis://", "rediss://", "unix://")) or not is_reachable(url):
        detail = "Redis does not answer at ENTROPICK_REDIS_URL, which looks like redis://HOST:6379/0."
        raise click.ClickException(detail)
