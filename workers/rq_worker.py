"""The RQ worker."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import rq
from redis import Redis, RedisError
from redis.client import Pipeline
from rq.exceptions import StopRequested

from ..services.settings import Settings
from ..services.store.work.jobs import Priority
from .job_process import JobProcess
from .queues import QUEUE_NAMES, RedisQueue
from .runner import TRIM_SECONDS, try_trimming_caches

log = logging.getLogger(__name__)


def take_jobs_from_redis(
    settings: Settings, queue: RedisQueue, process: JobProcess, announce: Callable[[], None]
) -> None:
    class Delivery(rq.job.Job):
        def perform(self) -> None:
            """Only the id is taken from Redis, and not the name of a function to call."""
            process.run(str(self.args[0]))

    class Worker(rq.SimpleWorker):
        max_connection_wait_time = 2

        def heartbeat(self, timeout: int | None = None, pipeline: Pipeline | None = None) -> None:
            super().heartbeat(timeout, pipeline)
            announce()
            process.collect_ended()

        def run_maintenance_tasks(self) -> None:
            super().run_maintenance_tasks()
            try_trimming_caches()

        def handle_exception(self, job: rq.job.Job, *error: Any) -> None:
            """RQ's bookkeeping raises when Redis has lost a delivery. The job's outcome is in the database."""
            log.warning("The delivery %s was not closed: %s", job.id, error[0].__name__)

        def subscribe(self) -> None:
            """Jobs are cancelled through the database. RQ's listener thread would delay exits and trouble forks."""

        def handle_warm_shutdown_request(self) -> None:
            process.interrupt()

    while not process.stopping:  # RQ quits when Redis is away at the wrong moment
        with suppress(StopRequested):
            try:
                Worker(
                    [QUEUE_NAMES[Priority.INTERACTIVE]] if settings.quick_only else QUEUE_NAMES,
                    connection=Redis.from_url(settings.redis_url or ""),
                    job_class=Delivery,
                    serializer="json",
                    worker_ttl=20,  # RQ then wakes every 5 s to send a heartbeat
                    maintenance_interval=TRIM_SECONDS,
                ).work(logging_level="WARNING")
            except RedisError as error:
                queue.report(error)
            time.sleep(0 if process.stopping else 1)
