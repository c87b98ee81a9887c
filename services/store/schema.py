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


def _pool_key() -> Column:
    return Column("pool_key", ForeignKey("pools.key", ondelete="CASCADE"), nullable=False, index=True)


def _pool_table(name: str, *columns: Column | Index) -> Table:
    pool_key: Column = Column("pool_key", ForeignKey("pools.key", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, pool_key, *columns)


def _job_table(name: str, *columns: Column) -> Table:
    job_key: Column = Column("job_key", ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True)
    return Table(name, metadata, job_key, *columns)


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
    Column("class_details", JSON, nullable=False),
    Column("classes_declared", Boolean, nullable=False),
    Column("vector_shapes", JSON, nullable=False),
    Column("warnings", JSON, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("guidelines", Text),
    Column("deleted_count", Integer, nullable=False),
    Column("disputed_count", Integer, nullable=False),
    Column("record_count", Integer, nullable=False),
    Column("text_revision", Integer, nullable=False),
    # Only a multi-label pool has this: [[class numbers], items] for each label. Its labels are positions in this list.
    Column("label_sets", JSON(none_as_null=True)),
    Column("goal", JSON(none_as_null=True)),
    Column("extends_key", Integer, index=True),  # Only the draft of a large append has this: its pool's key.
    Column("progress_changes", Integer, nullable=False, server_default="0"),
    sqlite_autoincrement=True,
)

# A pool's classes as they were before a version that renamed, merged, removed, added or described some.
former_classes = _pool_table(
    "former_classes",
    Column("until_version", Integer, primary_key=True),
    Column("classes", JSON, nullable=False),
)

# The label and the split here are those of the upload. Later ones are in item_states.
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
    Column("original", LargeBinary),  # the record as it was uploaded, as `tables/originals.py` packs it
    Index("ix_items_id", "pool_key", "id", unique=True),
)

# A run of items that arrived together: the unit of reading, tokenizing, scoring and caching.
segments = _pool_table(
    "segments",
    Column("start", Integer, primary_key=True),
    Column("version", Integer, nullable=False),
    # One segments.FACTS record for each item, so that a job need not read a row for each.
    Column("facts", LargeBinary, nullable=False),
    Column("stamp", Text, nullable=False),  # a random name that its cache files start with, until a text changes
)

# Who said what. An uploaded label that is all there is to say of its item stays in `items` alone.
label_records = _pool_table(
    "label_records",
    Column("number", Integer, primary_key=True),
    Column("position", Integer),
    Column("annotator", Text),
    Column("source", Text, nullable=False),
    Column("action", Text, nullable=False),
    Column("label", Text),  # a JSON list whose one entry is the label's number
    Column("final", Boolean, nullable=False),
    Column("version", Integer, nullable=False),
    Column("at", Double),
    Column("origin", Text, nullable=False),
    Column("is_current", Boolean, nullable=False),
    Column("annotation_id", BigInteger),
    Column("task_id", BigInteger),
    Column("annotation_created_at", Double),
    Column("annotation_deleted", Boolean),
    Column("confidence", Double),
    *(Index(f"ix_label_records_{name}", "pool_key", name) for name in ("position", "annotation_id", "task_id")),
    Index("ix_label_records_annotator", "pool_key", "annotator", "position"),
)

item_states = _pool_table(
    "item_states",
    Column("position", Integer, primary_key=True),
    Column("version", Integer, primary_key=True),
    Column("label", Integer),
    Column("split", SmallInteger, nullable=False),
    Column("suggestion", Integer),
    Column("disputed", Boolean, nullable=False),
    Column("settled", Boolean, nullable=False),
    Column("overridden", Boolean, nullable=False),
    Column("placed_split", SmallInteger, nullable=False),
    Column("placed_version", Integer, nullable=False),
    Column("suggestion_confidence", Double),
    Index("ix_item_states_version", "pool_key", "version"),
)

members = Table(
    "members",
    metadata,
    Column("id", Text, primary_key=True),
    _pool_key(),
    Column("name", Text, nullable=False),
    Column("role", Text, nullable=False),
    Column("key_digest", Text, nullable=False, unique=True),
    Column("created_at", Double, nullable=False),
)

# Texts of these pools are gone, and their traces are yet to be removed.
erasures = Table(
    "erasures",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("pool_id", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    sqlite_autoincrement=True,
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
    Column("training_model_id", Text),
    Column("annotator", Text),  # whose job it is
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
    Column("served_at", Double),
)

# What a job and its subjobs leave for each other, until the job ends.
shared_arrays = _job_table(
    "shared_arrays",
    Column("key", Text, primary_key=True),
    Column("arrays", LargeBinary, nullable=False),
)

reservations = _job_table(
    "reservations",
    Column("position", Integer, primary_key=True),
    Column("until", Double, nullable=False),
    Column("annotator", Text),
    Column("purpose", Text),
    Column("is_overlap", Boolean, nullable=False),
    Column("rank", Integer, nullable=False),
    Column("desk", Text),
)

# What a selection took, and what it could have taken. A position outlasts its item, because a deleted check counts.
draws = Table(
    "draws",
    metadata,
    Column("key", Integer, primary_key=True),
    Column("job_key", ForeignKey("jobs.key", ondelete="CASCADE"), nullable=False, unique=True),
    _pool_key(),
    Column("pool_version", Integer, nullable=False),
    Column("purpose", Text, nullable=False),
    Column("target", Integer),  # the number of the class that purpose find looked for
    Column("annotator", Text),
    Column("eligible", LargeBinary, nullable=False),  # compressed, one bit for each position
    Column("positions", LargeBinary, nullable=False),
    sqlite_autoincrement=True,
)

text_edits = _pool_table(
    "text_edits",
    Column("position", Integer, primary_key=True),
    Column("version", Integer, nullable=False),
)

# Who edited a text, or deleted some. The numbers go on with those of the label records.
text_changes = _pool_table(
    "text_changes",
    Column("number", Integer, primary_key=True),
    Column("position", Integer),  # A deletion has none.
    Column("item_count", Integer, nullable=False),
    Column("annotator", Text),
    Column("version", Integer, nullable=False),
    Column("at", Double, nullable=False),
    Index("ix_text_changes_position", "pool_key", "position"),
)

completion_blocks = _job_table(
    "completion_blocks",
    Column("start", Integer, primary_key=True),
    Column("verdicts", LargeBinary, nullable=False),  # one completions.VERDICTS record for each position
)

# What the numbers in a completion's verdicts stand for.
completion_labels = _job_table(
    "completion_labels",
    Column("labels", JSON, nullable=False),
    # Only a loop's selection has these. It works on the latest version, and not on the one that it was requested at.
    Column("pool_version", Integer),
    Column("parts", LargeBinary),
    Column("first_position", Integer),
    Column("is_draft", Boolean),  # Nobody may see its guesses yet.
)

topic_numbers = _job_table(
    "topic_numbers",
    Column("numbers", LargeBinary, nullable=False),  # two bytes for each position: the topic that a job put it in
)

llm_accounts = _job_table(
    "llm_accounts",
    Column("lease", Text, nullable=False),  # of the run that last had the turn to ask about the pool
    Column("account", JSON, nullable=False),  # `store/work/llm_accounts.py` has the shape.
)

# The items on which the LLM gave no usable answer, each with the last job that asked.
llm_failures = _pool_table(
    "llm_failures",
    Column("position", Integer, primary_key=True),
    Column("job_id", Text, nullable=False),
)

# Where a pool's loop stands. `store/labeling/loops.py` has the shapes.
loops = _pool_table(
    "loops",
    Column("revision", Integer, nullable=False),
    Column("state", JSON, nullable=False),
    Column("picks", LargeBinary, nullable=False),
)

# The items that a loop gave to one more person, at random or because of a disagreement.
second_opinions = _pool_table(
    "second_opinions",
    Column("position", Integer, primary_key=True),
    Column("is_random", Boolean, primary_key=True),
    Column("pool_version", Integer, nullable=False),
)

# Which item each task of a labeling tool is. It holds no labels.
tool_tasks = _pool_table(
    "tool_tasks",
    Column("id", BigInteger, primary_key=True),
    Column("item_id", Text, nullable=False),
    Column("created_at", Double, nullable=False),
    Column("updated_at", Double, nullable=False),
    Column("deleted", Boolean, nullable=False),
    Index("ix_tool_tasks_item", "pool_key", "item_id"),
)

stage_times = Table(
    "stage_times",
    metadata,
    Column("kind", Text, primary_key=True),
    Column("stage", Text, primary_key=True),
    Column("runs", Integer, nullable=False),
    Column("seconds", Double, nullable=False),
)

rounds = _pool_table(
    "rounds",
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
