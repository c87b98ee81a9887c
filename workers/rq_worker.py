"""The RQ worker."""

import os
import signal
import sys
from contextlib import suppress
from typing import Any

import rq
from redis import Redis, RedisError

from entropick.services.settings import Settings
from entropick.workers.queues import QUEUE_NAMES, RedisQueue, worker_name
from entropick.workers.runner import TIDY_SECONDS, record_death, tidy


class _Worker(rq.Worker):
    doorbell: RedisQueue | None = None  # absent in a spawned job's process, where RQ builds this object anew

    def heartbeat(self, *args: Any, **kwargs: Any) -> None:
        super().heartbeat(*args, **kwargs)
        if self.doorbell and not self.is_horse:
            self.doorbell.announce(worker_name(os.getpid()))

    def run_maintenance_tasks(self) -> None:
        super().run_maintenance_tasks()
        tidy()

    def subscribe(self) -> None:
        """Jobs are cancelled through the database. RQ's listener thread would only delay exits and trouble forks."""

    def handle_warm_shutdown_request(self) -> None:
        """Do not wait for a long job: it returns to the queue."""
        if self.horse_pid:
            with suppress(ProcessLookupError):
                os.kill(self.horse_pid, signal.SIGTERM)

    def handle_work_horse_killed(self, job: rq.job.Job, retpid: int, ret_val: int | None, rusage: Any) -> None:
        record_death(job.args[0], os.waitstatus_to_exitcode(ret_val or 0))


class _SpawningWorker(_Worker, rq.SpawnWorker):
    """Forking is unsafe on macOS."""


def work(settings: Settings) -> None:
    worker = (_Worker if sys.platform == "linux" else _SpawningWorker)(
        QUEUE_NAMES,
        connection=Redis.from_url(settings.redis_url or ""),
        serializer="json",
        worker_ttl=20,  # RQ then wakes every 5 s to send a heartbeat
        job_monitoring_interval=5,
        maintenance_interval=TIDY_SECONDS,
    )
    worker.doorbell = RedisQueue(settings)
    worker.doorbell.announce(worker_name(os.getpid()))
    try:
        worker.work(logging_level="WARNING")
    finally:
        with suppress(RedisError):
            worker.doorbell.retire(worker_name(os.getpid()))
