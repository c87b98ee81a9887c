"""Make a repeated request return its first answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, delete, select, update

from entropick.services.errors import InvalidError
from entropick.services.store.database import Store, insert_if_absent
from entropick.services.store.schema import idempotency_keys as keys

KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Attempt:
    key: str
    fingerprint: str


def write_once(store: Store, attempt: Attempt | None, write: Callable[[Connection], Any]) -> Any:
    """Run `write` in a transaction that also records its JSON answer. A concurrent repeat waits for that."""
    with store.write() as connection:
        if attempt is None:
            return write(connection)
        this_key = keys.c.key == attempt.key
        if insert_if_absent(connection, keys, key=attempt.key, fingerprint=attempt.fingerprint, created_at=time.time()):
            answer = write(connection)
            connection.execute(update(keys).where(this_key).values(answer=answer))
            return answer
        first = connection.execute(select(keys).where(this_key)).one()
        if first.fingerprint != attempt.fingerprint:
            raise InvalidError(
                "idempotency_key_reused", "This Idempotency-Key came with a different request before. Use a new key."
            )
        return first.answer


def forget_old(connection: Connection) -> None:
    connection.execute(delete(keys).where(keys.c.created_at < time.time() - KEPT_SECONDS))
