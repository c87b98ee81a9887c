"""The tables. A change here needs a migration."""

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Double,
    ForeignKey,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    SmallInteger,
    Table,
    Text,
)

metadata = MetaData()


def _pool_key(*, primary_key: bool = False) -> Column:
    return Column(
        "pool_key",
        ForeignKey("pools.key", ondelete="CASCADE"),
        primary_key=primary_key,
        nullable=False,
        index=not primary_key,
    )


pools = Table(
    "pools",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("name", Text),
    Column("version", Integer, nullable=False),
    Column("item_count", Integer, nullable=False),
    # Classes are only ever appended, because labels are stored as positions in this list.
    Column("classes", JSON, nullable=False),
    Column("class_counts", JSON, nullable=False),
    Column("classes_declared", Boolean, nullable=False),
    Column("vector_shapes", JSON, nullable=False),
    Column("warnings", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
)

# Items as they arrived. Rows never change: later labels go to label_changes.
items = Table(
    "items",
    metadata,
    # A foreign key's check would run for every row of an upload. Without one, deleting a pool deletes these by hand.
    Column("pool_key", Integer, primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("id", Text, nullable=False),
    Column("label", Integer),
    Column("split", SmallInteger, nullable=False),
    Column("meta", Text),
    # This is UTF-8, because PostgreSQL's text type cannot hold a NUL.
    Column("text", LargeBinary, nullable=False),
    Column("embedding", LargeBinary),
    Column("probabilities", LargeBinary),
    Index("ix_items_id", "pool_key", "id", unique=True),
)

# A run of items that arrived together: the unit of reading, tokenizing, scoring and caching.
segments = Table(
    "segments",
    metadata,
    _pool_key(primary_key=True),
    Column("start", Integer, primary_key=True),
    Column("version", Integer, nullable=False),
    # One snapshots.FACTS record for each item, so that a job need not read a row for each.
    Column("facts", LargeBinary, nullable=False),
)

label_changes = Table(
    "label_changes",
    metadata,
    _pool_key(primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("label", Integer),
    Column("split", SmallInteger, nullable=False),
)

jobs = Table(
    "jobs",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("id", Text, nullable=False, unique=True),
    Column("kind", Text, nullable=False),
    _pool_key(),
    Column("pool_version", Integer, nullable=False),
    Column("parent_key", ForeignKey("jobs.key", ondelete="CASCADE"), index=True),
    Column("priority", SmallInteger, nullable=False),
    Column("status", Text, nullable=False, index=True),
    Column("stage", Text, nullable=False),
    Column("fraction", Double, nullable=False),
    # Names the one run that may write to a running job.
    Column("lease", Text),
    Column("crashes", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("touched_at", Double, nullable=False),
    Column("started_at", Double),
    Column("finished_at", Double),
    Column("error", JSON(none_as_null=True)),
    Column("request", JSON, nullable=False),
    Column("result", JSON(none_as_null=True)),
    Column("checkpoint", JSON(none_as_null=True)),
    sqlite_autoincrement=True,
)

models = Table(
    "models",
    metadata,
    Column("id", Text, primary_key=True),
    _pool_key(),
    Column("kind", Text, nullable=False),
    Column("used_at", Double, nullable=False),
    Column("classes", JSON, nullable=False),
    Column("settings", JSON, nullable=False),
    Column("metrics", JSON, nullable=False),
    Column("arrays", LargeBinary, nullable=False),
)

# What a job and its subjobs leave for each other, until the job ends.
shared_arrays = Table(
    "shared_arrays",
    metadata,
    Column("job_key", ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True),
    Column("key", Text, primary_key=True),
    Column("arrays", LargeBinary, nullable=False),
)

reservations = Table(
    "reservations",
    metadata,
    Column("job_key", ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True),
    Column("position", Integer, primary_key=True),
    Column("until", Double, nullable=False),
)


def _mirrored(name: str, *columns: Column) -> Table:
    """Define a table of Label Studio's records, which keep its ids and its times."""
    return Table(
        name,
        metadata,
        _pool_key(primary_key=True),
        Column("id", BigInteger, primary_key=True),
        Column("item_id", Text, nullable=False),
        Column("created_at", Double, nullable=False),
        Column("updated_at", Double, nullable=False),
        Column("deleted", Boolean, nullable=False),
        *columns,
        Index(f"ix_{name}_item", "pool_key", "item_id"),
    )


tool_tasks = _mirrored("tool_tasks")
tool_annotations = _mirrored("tool_annotations", Column("task_id", BigInteger, index=True), Column("label", Text))

stage_times = Table(
    "stage_times",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("runs", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
)

rounds = Table(
    "rounds",
    metadata,
    _pool_key(primary_key=True),
    Column("pool_version", Integer, primary_key=True),
    Column("scorer", Text, primary_key=True),  # empty before there is a model
    Column("labels", Integer, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("summary", JSON, nullable=False),
    Column("probe", LargeBinary, nullable=False),  # the predictions for a sample of the candidates
)

idempotency_keys = Table(
    "idempotency_keys",
    metadata,
    Column("key", Text, primary_key=True),
    Column("fingerprint", Text, nullable=False),
    Column("created_at", Double, nullable=False, index=True),
    Column("answer", JSON),
)
