"""Make a repeated request return its first answer."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

from pydantic import TypeAdapter
from sqlalchemy import Connection, Text, cast, delete, select, update

from ...errors import InvalidError
from ..schema import idempotency_keys as keys
from .statements import insert_if_absent

Answer = TypeVar("Answer")

KEPT_SECONDS = 7 * 24 * 3600


@dataclass(frozen=True)
class Attempt:
    """One try of a request that came with an Idempotency-Key."""

    key: str
    fingerprint: str  # of the request's path, query and body


def first_answer(connection: Connection, attempt: Attempt | None, answer_type: type[Answer]) -> Answer | None:
    if attempt is None:
        return None
    first = connection.execute(select(keys).where(keys.c.key == attempt.key)).first()
    if first is None:
        return None
    if first.fingerprint != attempt.fingerprint:
        detail = "This Idempotency-Key came with a different request before. Use a new key."
        raise InvalidError("idempotency_key_reused", detail)
    return TypeAdapter(answer_type).validate_python(first.answer)


def write_once(
    connection: Connection, attempt: Attempt | None, answer_type: type[Answer], write: Callable[[], Answer]
) -> Answer:
    """Call `write` and record its answer, unless an earlier try did. A concurrent try waits for this transaction."""
    if attempt is None:
        return write()
    values = {"key": attempt.key, "fingerprint": attempt.fingerprint, "created_at": time.time()}
    while not insert_if_absent(connection, keys, **values):
        if (answer := first_answer(connection, attempt, answer_type)) is not None:  # None if it expired just now
            return answer
    answer = write()
    stored = TypeAdapter(answer_type).dump_python(answer, mode="json")
    connection.execute(update(keys).where(keys.c.key == attempt.key).values(answer=stored))
    return answer


def forget_warning(connection: Connection, pool_id: str, code: str) -> None:
    """Take a warning out of the stored answers that describe this pool."""
    as_text = cast(keys.c.answer, Text)
    query = select(keys.c.key, keys.c.answer).where(as_text.contains(pool_id), as_text.contains(code))
    for key, answer in connection.execute(query).all():
        others = [warning for warning in answer["warnings"] if warning["code"] != code]
        connection.execute(update(keys).filter_by(key=key).values(answer=answer | {"warnings": others}))


def forget_old(connection: Connection) -> None:
    connection.execute(delete(keys).where(keys.c.created_at < time.time() - KEPT_SECONDS))
