"""A pool as clients see it."""

from datetime import datetime

from pydantic import BaseModel

from ..errors import Notice
from ..store.pools import PoolRecord


class Counts(BaseModel):
    items: int
    labeled: int
    unlabeled: int


class Pool(BaseModel):
    id: str
    name: str | None
    version: int
    classes: list[str]
    counts: Counts
    class_counts: dict[str, int]
    warnings: list[Notice]
    created_at: datetime


def describe(pool: PoolRecord) -> Pool:
    class_counts = pool.visible_class_counts()
    labeled = sum(class_counts.values())
    return Pool(
        id=pool.id,
        name=pool.name,
        version=pool.version,
        classes=list(class_counts),
        counts=Counts(items=pool.item_count, labeled=labeled, unlabeled=pool.item_count - labeled),
        class_counts=class_counts,
        warnings=pool.warnings,
        created_at=pool.created_at,
    )
