"""Delete what has expired, and keep the caches within the operator's bound."""

from contextlib import suppress
from pathlib import Path

from ..store import idempotency, job_arrays, pools, reservations
from ..store.database import Store


def delete_expired(store: Store) -> None:
    with store.write() as connection:
        idempotency.forget_old(connection)
        job_arrays.forget_those_of_ended_jobs(connection)
        reservations.forget_old(connection)
        pools.remove_abandoned_drafts(connection)


def trim_caches(store: Store) -> None:
    """Drop this machine's caches of deleted pools, and then the files that were used longest ago."""
    folders = list(store.cache_folder.glob("*"))
    with store.read() as connection:
        pool_ids = pools.all_ids(connection)
    files: list[tuple[float, int, Path]] = []  # when each was used, its size and its path
    for folder in folders:
        if folder.name not in pool_ids:
            store.cache(folder.name).clear()
            continue
        with suppress(FileNotFoundError):  # Another worker may be trimming too.
            for file in folder.iterdir():
                status = file.stat()
                files.append((status.st_mtime, status.st_size, file))
    excess = sum(size for _, size, _ in files) - store.settings.max_cache_bytes
    for _, size, file in sorted(files):
        if excess <= 0:
            break
        file.unlink(missing_ok=True)
        excess -= size
