"""Seconds by stage, and peak memory."""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psutil

Run = dict[str, float]


@contextmanager
def timed(run: Run, stage: str) -> Iterator[None]:
    started = time.perf_counter()
    yield
    run[stage] = run.get(stage, 0) + time.perf_counter() - started


@contextmanager
def peak_memory(run: Run, pid: int) -> Iterator[None]:
    """Of the largest process under `pid`, sampled ten times a second."""
    done, root = threading.Event(), psutil.Process(pid)
    run["peak MB"] = 0

    def sample() -> None:
        while not done.wait(0.1):
            for process in (root, *root.children(recursive=True)):
                with suppress(psutil.Error):
                    run["peak MB"] = max(run["peak MB"], process.memory_info().rss / 1e6)

    sampler = threading.Thread(target=sample)
    sampler.start()
    try:
        yield
    finally:
        done.set()
        sampler.join()
