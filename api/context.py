"""What all routes use: the running service, and the parameters that several of them take."""

import threading
from dataclasses import dataclass, field
from typing import Annotated

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from ..services.jobs.queue import Queue
from ..services.store.engine.database import Store


@dataclass(frozen=True)
class Service:
    store: Store
    queue: Queue
    # This is set at shutdown, so that waiting requests answer instead of being cut off.
    stopping: threading.Event = field(default_factory=threading.Event)
    waiting: set[int] = field(default_factory=set)  # the requests that wait for a job


async def _service(request: Request) -> Service:
    return request.app.state.service


def searchable(text: str) -> str:
    """PostgreSQL refuses even to look for a NUL."""
    return text.replace("\0", "\ufffd")


Running = Annotated[Service, Depends(_service)]
Id = Annotated[str, AfterValidator(searchable)]
Limit = Annotated[int, Query(ge=1, le=10_000)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**31, description="`next_cursor` of the page before.")]
