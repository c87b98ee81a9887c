"""The child of a worker that runs its jobs.

It stays for the next job, with its heap, its database connections, its encoders and CUDA ready. Being a child, it may
be killed, or run out of memory, without taking the worker along.
"""

import logging
import multiprocessing
import os
import resource
import signal
import sys
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection

from ..services.runtime.logs import start_logging
from .runner import process_store, record_death, run_job, try_trimming_caches
from .warmup import warm_up
from .watcher import STOPPED

log = logging.getLogger(__name__)

# Forking starts a new child at once, and is unsafe on macOS.
PROCESSES = multiprocessing.get_context("fork") if sys.platform == "linux" else multiprocessing.get_context("spawn")
BEAT_SECONDS = 1
BEATS_PER_TRIM = 15
# A child that has grown by more is replaced, which gives all of it back.
GROWTH_BYTES = 512 * 2**20
RETIRING, READY = b"0", b"1"


class JobProcess:
    def __init__(self, heartbeat: Callable[[], None]) -> None:
        self._heartbeat = heartbeat
        self.stopping = False
        self._start()

    def _start(self) -> None:
        if self.stopping:
            return
        process_store().engine.dispose()  # a connection must not be used on both sides of a fork
        pipe, theirs = PROCESSES.Pipe()
        child = PROCESSES.Process(target=_serve, args=(theirs, pipe))
        child.start()
        theirs.close()
        self._pipe, self._child = pipe, child
        self._answer()

    def _answer(self) -> bytes | None:
        """Wait for the child's next message. The result is None if it died."""
        beats = 0
        while not self._pipe.poll(BEAT_SECONDS):
            self._heartbeat()
            beats += 1
            if beats % BEATS_PER_TRIM == 0:  # Another pool's deleted texts must not wait for a long job.
                try_trimming_caches()
            if self.stopping:  # the child may have been between jobs when it was first told
                self._child.terminate()
        try:
            return self._pipe.recv_bytes()
        except (EOFError, ConnectionError):
            return None

    def run(self, job_id: str) -> None:
        if not self._child.is_alive():
            self._start()
        if self.stopping:
            return
        answer = None
        try:
            with suppress(ConnectionError):
                self._pipe.send_bytes(job_id.encode())
            answer = self._answer()
        finally:
            if answer != READY:
                self.close()
                if answer is None and self._child.exitcode != STOPPED:
                    record_death(job_id, self._child.exitcode or 0)
                self._start()

    def interrupt(self) -> None:
        """A job that is running goes back to the queue, and no other is started."""
        self.stopping = True
        self._child.terminate()

    def close(self) -> None:
        self._pipe.close()
        self._child.join(BEAT_SECONDS)
        self._child.kill()
        self._child.join()


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _serve(pipe: Connection, workers_end: Connection) -> None:
    workers_end.close()  # so that the worker's death ends the pipe
    start_logging()  # for a child that is no fork
    os.setpgrp()  # Ctrl-C is for the worker, which then stops this
    signal.signal(signal.SIGTERM, signal.SIG_DFL)
    try:
        warm_up(process_store().settings)
    except Exception:  # such as a full GPU; a job that meets it too fails with the reason
        log.exception("Warming up failed")
    most_bytes = _peak_bytes() + GROWTH_BYTES
    with suppress(EOFError, ConnectionError):
        can_go_on = True
        while can_go_on:
            pipe.send_bytes(READY)
            job_id = pipe.recv_bytes().decode()
            can_go_on = run_job(job_id) and _peak_bytes() < most_bytes
        pipe.send_bytes(RETIRING)
