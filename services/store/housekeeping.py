"""Keep caches and old models within the operator's bounds."""

import os
from contextlib import suppress

from sqlalchemy import Connection, delete, select

from entropick.services.store.database import Store
from entropick.services.store.jobs import UNFINISHED
from entropick.services.store.schema import jobs, models, pools


def trim_caches(store: Store) -> None:
    """Drop this machine's caches of deleted pools, and then the files that were used longest ago."""
    folders = list((store.settings.data_dir / "cache").glob("*"))
    with store.read() as connection:
        living = set(connection.execute(select(pools.c.id)).scalars())
    files = []
    for folder in folders:
        if folder.name not in living:
            store.cache(folder.name).clear()
            continue
        with suppress(FileNotFoundError):  # another worker is trimming too
            files += [(entry.stat().st_mtime, entry.stat().st_size, entry.path) for entry in os.scandir(folder)]
    excess = sum(size for _, size, _ in files) - store.settings.max_cache_bytes
    for _, size, path in sorted(files):
        if excess <= 0:
            break
        with suppress(FileNotFoundError):
            os.unlink(path)  # noqa: PTH108
        excess -= size


def trim_models(connection: Connection, pool_key: int, kept: int) -> None:
    """Keep a pool's most recently used models. A job that has split may need any, so none goes while one waits."""
    waiting = select(jobs.c.key).where(jobs.c.pool_key == pool_key, UNFINISHED, jobs.c.parent_key.is_not(None))
    if connection.execute(waiting.limit(1)).first() is None:
        old = select(models.c.id).where(models.c.pool_key == pool_key).order_by(models.c.used_at.desc()).offset(kept)
        connection.execute(delete(models).where(models.c.id.in_(old)))
