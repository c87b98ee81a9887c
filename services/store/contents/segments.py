"""Segments: runs of items that arrived together, each with what a job must know of its items in one array.

Each append is stored apart, so that every version of a pool can be read. Small ones are joined as they are loaded.
"""

import secrets
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np
from sqlalchemy import Connection, func, insert, select, update
from xxhash import xxh3_64_hexdigest, xxh3_64_intdigest

from ...dataset.snapshot import NO_LABEL
from ...items import Split
from ..schema import segments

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

# Small appends that start within one block of positions are joined. The pool's last block is still filling, and what is
# cached for it is made again as it grows, so it is divided into smaller ones.
SMALL_APPEND_ITEMS, BLOCK_ITEMS, LAST_BLOCK_ITEMS = 512, 1024, 128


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
    query = select(*segments.c["start", "version", "stamp", "facts"]).where(segments.c.pool_key == pool_key)
    if version is not None:
        query = query.where(segments.c.version <= version)
    rows = connection.execute(query.order_by(segments.c.start)).all()
    starts, versions, own_stamps, packed = zip(*rows, strict=True) if rows else [()] * 4
    facts = np.frombuffer(b"".join(packed), FACTS)
    stamp_by_start = _stamps_after_joining([*starts, len(facts)], versions, own_stamps)
    return Segments(facts, np.array([*stamp_by_start, len(facts)]), list(stamp_by_start.values()))


def stamps(connection: Connection, pool_key: int, item_count: int) -> set[str]:
    query = select(*segments.c["start", "version", "stamp"]).filter_by(pool_key=pool_key)
    rows = connection.execute(query.where(segments.c.start < item_count).order_by(segments.c.start)).all()
    starts, versions, own_stamps = zip(*rows, strict=True) if rows else [()] * 3
    return set(_stamps_after_joining([*starts, item_count], versions, own_stamps).values())


def _stamps_after_joining(bounds: Sequence[int], versions: Sequence[int], own_stamps: Sequence[str]) -> dict[int, str]:
    """Join the small appends, and return each segment's stamp by its start."""
    segments_of_version = Counter(versions)  # An append of several segments has few items in one if its texts are long.
    last_block_start = bounds[-1] - bounds[-1] % BLOCK_ITEMS

    def block_of(number: int) -> tuple[int, int]:
        start, stop = bounds[number], bounds[number + 1]
        if stop - start >= SMALL_APPEND_ITEMS or segments_of_version[versions[number]] > 1:
            return 1, start
        length = BLOCK_ITEMS if start < last_block_start else LAST_BLOCK_ITEMS
        return length, start // length

    stamp_by_start = {}
    for _, members in groupby(range(len(versions)), block_of):
        first, *others = members
        in_all = "".join(own_stamps[first : first + 1 + len(others)])
        stamp_by_start[bounds[first]] = xxh3_64_hexdigest(in_all.encode()) if others else in_all
    return stamp_by_start


def first_position_after(connection: Connection, pool_key: int, version: int) -> int | None:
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
