"""Segments: runs of items that arrived together, each with what a job must know of its items in one array."""

import secrets
from collections import defaultdict
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, insert, select, update
from xxhash import xxh3_64_intdigest

from ..dataset.snapshot import NO_LABEL
from ..items import Split
from .schema import segments

# What a segment records about each item as it was uploaded. This is a stored format.
FACTS = np.dtype(
    [
        ("text_hash", "<u8"),
        ("id_hash", "<u8"),
        ("label", "<i4"),
        ("split", "u1"),
        ("blank", "?"),
        ("label_without_split", "?"),
        ("has_embedding", "?"),
        ("has_probabilities", "?"),
    ]
)
DELETED_FACTS = dict.fromkeys(FACTS.names or (), 0) | {"label": NO_LABEL, "split": Split.DELETED, "blank": True}


class Segments(NamedTuple):
    facts: np.ndarray  # (items,) of FACTS
    bounds: np.ndarray  # (segments + 1,)
    stamps: list[str]


def text_facts(text: str) -> dict[str, Any]:
    return {"text_hash": xxh3_64_intdigest(text.encode()), "blank": not text.strip()}


def _new_stamp() -> str:
    return secrets.token_hex(8)


def add(connection: Connection, pool_key: int, start: int, version: int, facts: np.ndarray) -> None:
    values = {"start": start, "version": version, "facts": facts.tobytes(), "stamp": _new_stamp()}
    connection.execute(insert(segments).values(pool_key=pool_key, **values))


def load(connection: Connection, pool_key: int, version: int | None) -> Segments:
    query = select(segments.c.facts, segments.c.stamp).where(segments.c.pool_key == pool_key)
    if version is not None:
        query = query.where(segments.c.version <= version)
    rows = connection.execute(query.order_by(segments.c.start)).all()
    facts = np.frombuffer(b"".join(row.facts for row in rows), FACTS)
    sizes = [len(row.facts) // FACTS.itemsize for row in rows]
    return Segments(facts, np.cumsum([0, *sizes]), [row.stamp for row in rows])


def stamps(connection: Connection, pool_key: int) -> set[str]:
    return set(connection.execute(select(segments.c.stamp).where(segments.c.pool_key == pool_key)).scalars())


def first_position_after(connection: Connection, pool_key: int, version: int) -> int | None:
    """Give the position of the first item that was added after a version, if any was."""
    query = select(func.min(segments.c.start)).where(segments.c.pool_key == pool_key, segments.c.version > version)
    return connection.execute(query).scalar()


def change_facts(connection: Connection, pool_key: int, changes: Mapping[int, Mapping[str, Any]]) -> None:
    """Change some facts, by position. Their segments get new stamps, which disowns all that was cached for them."""
    of_pool = segments.c.pool_key == pool_key
    starts = np.sort(connection.execute(select(segments.c.start).where(of_pool)).scalars().all())
    by_start = defaultdict(list)
    for position in changes:
        by_start[int(starts[np.searchsorted(starts, position, side="right") - 1])].append(position)
    for start, positions in by_start.items():
        this_one = of_pool & (segments.c.start == start)
        facts = np.frombuffer(connection.execute(select(segments.c.facts).where(this_one)).scalar_one(), FACTS).copy()
        for position in positions:
            for name, value in changes[position].items():
                facts[name][position - start] = value
        connection.execute(update(segments).where(this_one).values(facts=facts.tobytes(), stamp=_new_stamp()))
