"""What routes share: the running service, and parameters that several of them take."""

import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Annotated, TypeVar

from fastapi import Depends, Query, Request
from pydantic import AfterValidator

from entropick.services.store.database import Store
from entropick.workers.queues import Queue

Entry = TypeVar("Entry")


@dataclass(frozen=True)
class Service:
    store: Store
    queue: Queue
    # Set at shutdown, so that waiting requests answer instead of being cut off.
    stopping: threading.Event = field(default_factory=threading.Event)
    waiting: set[int] = field(default_factory=set)  # the requests that wait for a job


async def _service(request: Request) -> Service:
    return request.app.state.service


Running = Annotated[Service, Depends(_service)]
# PostgreSQL refuses even to look for a NUL.
Id = Annotated[str, AfterValidator(lambda text: text.replace("\0", "\ufffd"))]
Limit = Annotated[int, Query(ge=1, le=10_000)]
Cursor = Annotated[int | None, Query(ge=0, lt=2**31, description="`next_cursor` of the page before.")]


def paged(entries: Sequence[Entry], limit: int, key: Callable[[Entry], int]) -> tuple[Sequence[Entry], str | None]:
    """`entries` holds one more than the page if there is another page."""
    return entries[:limit], str(key(entries[limit - 1])) if len(entries) > limit else None
