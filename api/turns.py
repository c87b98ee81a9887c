"""Let only a few requests work at once.

Python runs one thread at a time, and SQLite hands that right on at every row. Forty busy threads spend half their time
on those handovers, and three spend almost none.
"""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

from .tracing import PROBES

TURNS = 3
# A request that takes longer goes on without its turn, so that uploads and waits for the database hold nobody up.
TURN_SECONDS = 0.3


def end_turn(scope: Scope) -> None:
    """Call this when a request is about to wait."""
    if turns := scope["state"].pop("turns", None):
        turns.release()


class TakingTurns:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app
        self._turns = asyncio.Semaphore(TURNS)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in PROBES:
            await self._app(scope, receive, send)
            return
        await self._turns.acquire()
        scope.setdefault("state", {})["turns"] = self._turns
        timer = asyncio.get_running_loop().call_later(TURN_SECONDS, end_turn, scope)
        try:
            await self._app(scope, receive, send)
        finally:
            timer.cancel()
            end_turn(scope)
