"""Give each kind of slow work a few threads of its own, so that a burst of one kind stalls no other.

Every route that writes, predicts or makes a file runs in a lane. A route without one shares FastAPI's own threads with
the other reads, and so cannot take a lane's. A request waits for its place on the event loop, where it holds no thread,
turn or database connection. Its body has been read by then, so it outlasts an impatient sender.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable
from functools import partial, wraps
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from anyio import CapacityLimiter, to_thread

from ..services.pools.uploads import is_append_under_way
from ..services.store.engine.database import LONG_WAIT_SECONDS, Store, StoreBusyError
from ..services.store.uploading.appends import AppendUnderWayError
from .turns import end_turn

Value = TypeVar("Value")

POLL_SECONDS = 0.25


class Lane:
    """Decorate a blocking route with a lane, or call `run` from an asynchronous one."""

    def __init__(self, threads: int, *, never_gives_up: bool = False) -> None:
        self._threads = CapacityLimiter(threads)
        self._threads_per_pool = threads // 2  # All of one pool's requests may be waiting for its lock.
        self._never_gives_up = never_gives_up  # on an append or another write that is in the way
        # A pool's entries last only while some request holds them or waits for them.
        self._share_by_pool: WeakValueDictionary[str, asyncio.Semaphore] = WeakValueDictionary()
        self._line_by_pool: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()

    def __call__(self, route: Callable[..., Value]) -> Callable[..., Awaitable[Value]]:
        @wraps(route)
        async def in_lane(**arguments: Any) -> Value:
            work = partial(route, **arguments)
            if "pool_id" in arguments:
                return await self._run_when_pool_is_free(work, arguments["service"].store, arguments["pool_id"])
            return await self.run(work)

        return in_lane

    async def run(self, work: Callable[[], Value], pool_id: str | None = None) -> Value:
        end_turn()
        if pool_id is None:
            return await to_thread.run_sync(work, limiter=self._threads)
        async with self._share_by_pool.setdefault(pool_id, asyncio.Semaphore(self._threads_per_pool)):
            return await self.run(work)

    async def _run_when_pool_is_free(self, work: Callable[[], Value], store: Store, pool_id: str) -> Value:
        """Repeat work that an append was in the way of. It has stored nothing."""
        obstacles = (AppendUnderWayError, StoreBusyError) if self._never_gives_up else (AppendUnderWayError,)
        try:
            return await self.run(work, pool_id)
        except obstacles:
            deadline = time.monotonic() + LONG_WAIT_SECONDS
        async with self._line_by_pool.setdefault(pool_id, asyncio.Lock()):  # Only the first in line asks the database.
            while True:
                is_last_try = time.monotonic() > deadline and not self._never_gives_up
                if is_last_try or not await self.run(partial(is_append_under_way, store, pool_id)):
                    try:
                        return await self.run(work, pool_id)
                    except obstacles:
                        if is_last_try:
                            raise
                await asyncio.sleep(POLL_SECONDS)


# With the sweeper's four, all these threads come to the store's fifty connections.
READING_THREADS = 12
EDITS = Lane(10)
JOB_STARTS = Lane(4)
UPLOADS = Lane(6)
DOWNLOADS = Lane(4)
PREDICTIONS = Lane(4)
WEBHOOKS = Lane(3, never_gives_up=True)  # Label Studio never sends one again.
PROBES = Lane(3)
