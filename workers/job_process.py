"""The child of a worker that runs its jobs.

It stays for the next job, with its heap, its database connections, its encoders and CUDA ready. Being a child, it may
be killed, or run out of memory, without taking the worker along.

A job that has come to wait on the network takes the child aside. It ends there, and a new child runs the next jobs.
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
from multiprocessing.process import BaseProcess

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
MOST_ASIDE = 8  # Each takes memory. Beyond these, a job that waits keeps its worker until one of them ends.
RETIRING, READY, STEPPING_ASIDE = b"0", b"1", b"2"


class JobProcess:
    def __init__(self, heartbeat: Callable[[], None]) -> None:
        """The worker is not announced before its first child has warmed up, so a ready service is a quick one."""
        self._heartbeat: Callable[[], None] = lambda: None
        self.stopping = False
        self._aside: dict[BaseProcess, str] = {}  # each with its job's id
        self._start()
        self._heartbeat = heartbeat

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
        beats, wants_aside = 0, False
        while True:
            if wants_aside and len(self._aside) < MOST_ASIDE:
                return STEPPING_ASIDE
            if self._pipe.poll(BEAT_SECONDS):
                if (message := self._receive()) != STEPPING_ASIDE:
                    return message
                wants_aside = True
            self._heartbeat()
            self.collect_ended()
            beats += 1
            if beats % BEATS_PER_TRIM == 0:  # Another pool's deleted texts must not wait for a long job.
                try_trimming_caches()
            if self.stopping:  # the child may have been between jobs when it was first told
                self._child.terminate()

    def _receive(self) -> bytes | None:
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
            if answer == STEPPING_ASIDE:
                self._aside[self._child] = job_id
                self._pipe.close()  # It ends after its job, when it finds nobody to tell.
                self._start()
            elif answer != READY:
                self._pipe.close()
                _end(self._child)
                if answer is None and self._child.exitcode != STOPPED:
                    record_death(job_id, self._child.exitcode or 0)
                self._start()

    def collect_ended(self) -> None:
        """Forget the children that have ended aside, and note the deaths among them."""
        for child in [child for child in self._aside if not child.is_alive()]:
            job_id = self._aside.pop(child)
            if child.exitcode not in (0, STOPPED):
                record_death(job_id, child.exitcode or 0)

    def interrupt(self) -> None:
        """A job that is running goes back to the queue, and no other is started."""
        self.stopping = True
        for child in (self._child, *self._aside):
            child.terminate()

    def close(self) -> None:
        self._pipe.close()
        for child in self._aside:
            child.terminate()
        for child in (self._child, *self._aside):
            _end(child)


def _end(child: BaseProcess) -> None:
    child.join(BEAT_SECONDS)
    child.kill()
    child.join()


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
            can_go_on = run_job(job_id, lambda: pipe.send_bytes(STEPPING_ASIDE)) and _peak_bytes() < most_bytes
        pipe.send_bytes(RETIRING)
