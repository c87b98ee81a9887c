"""Let only a few reading requests work at once. All others are kept in bounds by `lanes.py`.

Python runs one thread at a time, and SQLite hands that right on at every row. Forty busy threads spend half their time
on those handovers, and three spend almost none.
"""

import asyncio
from contextlib import ExitStack
from contextvars import ContextVar

from starlette.types import ASGIApp, Receive, Scope, Send

PROBE_PATHS = ("/healthz", "/readyz", "/metrics")
TURNS = 3
# A request that takes longer goes on without its turn, so that a slow search holds nobody up.
TURN_SECONDS = 0.3

_turn: ContextVar[ExitStack | None] = ContextVar("turn", default=None)


def end_turn() -> None:
    """Call this when a request is about to wait."""
    if turn := _turn.get():
        turn.close()


class TakingTurns:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turns = asyncio.Semaphore(TURNS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope.get("method") != "GET" or scope["path"] in PROBE_PATHS:
            await self._app(scope, receive, send)
            return
        await self._turns.acquire()
        with ExitStack() as turn:
            turn.callback(self._turns.release)
            turn.callback(asyncio.get_running_loop().call_later(TURN_SECONDS, turn.close).cancel)
            _turn.set(turn)
            await self._app(scope, receive, send)
