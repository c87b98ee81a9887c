"""A pool as clients see it."""

from datetime import datetime

from pydantic import BaseModel, Field

from ..errors import Notice
from ..finishing.goal import Goal
from ..store.contents.pools import PoolRecord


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
    # These have defaults, because the stored answer to an Idempotency-Key may be from before they existed.
    class_descriptions: dict[str, str] = {}
    guidelines: str | None = None
    multi_label: bool = False
    disputed: int = Field(default=0, description="The items whose answers differ, with no final one.")
    class_keys: dict[str, str] = Field(
        default={},
        description="The digit that chooses a class in the web app. The first nine classes get one, and keep it. "
        "A digit that starts a number in some class's name, as in 2fa, is no other class's key, so that the name "
        "can be typed. Where most names hold numbers, only those numbers are keys.",
    )
    target: str | None = Field(default=None, description="The class that the web app searches for, if any.")
    goal: Goal = Field(default_factory=Goal, description="What selections for purpose `finish` work toward.")
    revision: int = Field(default=0, description="It grows whenever the pool or its progress changes. Poll for that.")


def describe(pool: PoolRecord) -> Pool:
    classes = pool.classes.visible()
    item_count, labeled = pool.item_count - pool.deleted_count, sum(pool.classes.label_counts())
    return Pool(
        id=pool.id,
        name=pool.name,
        version=pool.version,
        classes=[entry.name for entry in classes],
        counts=Counts(items=item_count, labeled=labeled, unlabeled=item_count - labeled),
        class_counts={entry.name: entry.count for entry in classes},
        warnings=pool.warnings,
        created_at=pool.created_at,
        class_descriptions={entry.name: entry.description for entry in classes if entry.description},
        guidelines=pool.guidelines,
        multi_label=pool.multi_label,
        disputed=pool.disputed_count,
        class_keys=pool.classes.number_keys(),
        target=pool.classes.target,
        goal=pool.goal,
        revision=pool.revision,
    )
