"""The two ways in which workers learn of jobs: through Redis, or by polling the database."""

import logging
import os
import secrets
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import cast

import rq
from redis import Redis, RedisError
from redis.backoff import NoBackoff
from redis.retry import Retry

from ..services.settings import Settings
from ..services.store.work.jobs import JobRecord

log = logging.getLogger(__name__)

QUEUE_NAMES = ["entropick", "entropick-normal", "entropick-batch"]  # by a job's priority
JOB_FUNCTION = "entropick.workers.runner.run_job"  # by name, so that the API need not import it
WORKERS_KEY = "entropick:workers"
WORKER_SILENCE_SECONDS = 15


def worker_name(pid: int) -> str:
    return f"{socket.gethostname()}.{pid}"


def open_queue(settings: Settings) -> "RedisQueue | LocalQueue":
    return RedisQueue(settings) if settings.redis_url else LocalQueue(settings)


class RedisQueue:
    name = "redis"

    def __init__(self, settings: Settings) -> None:
        # No retries: a request must not hang on Redis, and `restore` makes up for a push that failed.
        self._redis = Redis.from_url(
            settings.redis_url or "", socket_connect_timeout=2, socket_timeout=2, retry=Retry(NoBackoff(), 1)
        )
        self._queues = [rq.Queue(name, connection=self._redis, serializer="json") for name in QUEUE_NAMES]
        # The job enforces the operator's limit itself, and records why it failed. This is the backstop.
        self._timeout = settings.job_timeout_seconds + 60
        self._quiet_until = 0.0

    def push(self, job: JobRecord) -> None:
        try:
            self._queues[job.priority].enqueue(
                JOB_FUNCTION,
                job.id,
                # A new RQ id for each delivery: RQ's clean-up after one must not remove the next.
                job_id=f"{job.id}-{secrets.token_hex(4)}",
                job_timeout=self._timeout,
                ttl=None,
                result_ttl=0,
                failure_ttl=3600,
            )
        except RedisError as error:
            log.warning("%s waits in the database until Redis is back: %s", job.id, error)

    def restore(self, queued: Sequence[JobRecord]) -> None:
        waiting = {delivery.partition("-")[0] for queue in self._queues for delivery in queue.get_job_ids()}
        for job in queued:
            if job.id not in waiting:
                self.push(job)

    def announce(self, worker: str) -> None:
        try:
            self._redis.zadd(WORKERS_KEY, {worker: time.time()})
        except RedisError as error:  # A job goes on without Redis.
            self.report(error)

    def report(self, error: RedisError) -> None:
        """Log a lasting fault once a minute."""
        if time.monotonic() > self._quiet_until:
            log.warning("Redis is away or refuses writes, so this worker gets no jobs: %s", error)
            self._quiet_until = time.monotonic() + 60

    def retire(self, worker: str) -> None:
        with suppress(RedisError):
            self._redis.zrem(WORKERS_KEY, worker)

    def live_workers(self) -> list[str] | None:
        try:
            self._redis.zremrangebyscore(WORKERS_KEY, 0, time.time() - WORKER_SILENCE_SECONDS)
            return [os.fsdecode(name) for name in cast(list[bytes], self._redis.zrange(WORKERS_KEY, 0, -1))]
        except RedisError:
            return None


class LocalQueue:
    """With no Redis, workers poll the database, and show that they live by touching a file."""

    name = "local"

    def __init__(self, settings: Settings) -> None:
        self._folder = settings.data_dir / "workers"

    def push(self, job: JobRecord) -> None:
        pass

    def restore(self, queued: Sequence[JobRecord]) -> None:
        pass

    def announce(self, worker: str) -> None:
        with suppress(OSError):  # the disk is full
            self._folder.mkdir(exist_ok=True)
            (self._folder / worker).touch()

    def retire(self, worker: str) -> None:
        (self._folder / worker).unlink(missing_ok=True)

    def live_workers(self) -> list[str] | None:
        since = time.time() - WORKER_SILENCE_SECONDS
        try:
            return [mark.name for mark in self._folder.glob("*") if mark.stat().st_mtime > since]
        except FileNotFoundError:  # a worker retired just now
            return self.live_workers()
