"""Recover lost jobs, delete what has expired, and keep the caches within the operator's bound."""

import logging
import time
from contextlib import suppress
from pathlib import Path

from ..jobs.queue import Queue
from ..store.contents import pools, segments
from ..store.engine import idempotency
from ..store.engine.database import Store
from ..store.labeling import reservations
from ..store.work import job_arrays, jobs

log = logging.getLogger(__name__)

GRACE_SECONDS = 2


def recover_jobs(store: Store, queue: Queue) -> None:
    """Queue again the jobs that a dead worker or a lost queue has left behind."""
    silence = store.settings.worker_silence_seconds  # A running job touches its record several times a second.
    with store.read() as connection:
        silent = jobs.untouched(connection, "running", silence)
    if silent:
        # A long write to SQLite also keeps live jobs from reporting. Wait for it to end, and give them time to report.
        with store.write():
            pass
        time.sleep(GRACE_SECONDS)
        with store.write() as connection:
            for job in jobs.untouched(connection, "running", silence):
                log.warning("%s lost its worker", job.id)
                jobs.record_crash(connection, job, "its worker stopped answering")
    with store.read() as connection:
        queued = jobs.untouched(connection, "queued", seconds=1)  # Younger ones may be on their way to the queue.
    if queued:
        queue.restore(queued)


def delete_expired(store: Store) -> None:
    with store.write() as connection:
        idempotency.forget_old(connection)
        job_arrays.forget_those_of_ended_jobs(connection)
        reservations.forget_old(connection)
        pools.remove_abandoned_drafts(connection)


def drop_stale_caches(store: Store) -> None:
    """Delete what this machine has cached for pools and texts that are gone."""
    # The files are listed first, so that none is newer than what the database says below.
    files_by_pool = {folder.name: list(folder.glob("*")) for folder in store.cache_folder.glob("*")}
    with store.read() as connection:
        present = pools.with_ids(connection, list(files_by_pool))
        edited = [pool for pool in present if pool.text_revision]
        stamps_by_pool = {
            pool.id: {pool.text_stamp, *segments.stamps(connection, pool.key, pool.item_count)} for pool in edited
        }
    for pool_id in files_by_pool.keys() - {pool.id for pool in present}:
        store.cache(pool_id).clear()
    for pool_id, stamps in stamps_by_pool.items():
        for file in files_by_pool[pool_id]:
            if file.name.partition(".")[0] not in stamps:
                file.unlink(missing_ok=True)


def trim_caches(store: Store) -> None:
    """Drop this machine's stale caches, and then the files that were used longest ago."""
    drop_stale_caches(store)
    files: list[tuple[float, int, Path]] = []  # when each was used, the room that it takes on the disk, and its path
    for folder in store.cache_folder.glob("*"):
        with suppress(FileNotFoundError):  # Another worker may be trimming too.
            for file in folder.iterdir():
                status = file.stat()
                files.append((status.st_mtime, max(status.st_size, 512 * status.st_blocks), file))
    excess = sum(size for _, size, _ in files) - store.settings.max_cache_bytes
    for _, size, file in sorted(files):
        if excess <= 0:
            break
        file.unlink(missing_ok=True)
        excess -= size
