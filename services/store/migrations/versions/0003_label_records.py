"""Make labels records, give classes a history, and prepare for erasing texts.

Every earlier change becomes the record of someone who gave no name. Label Studio's annotations become named records.
"""

import secrets
import unicodedata
from collections import Counter, defaultdict
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"

TRAIN, VALIDATION, SKIPPED = 1, 2, 3


def _zero(name: str, kind: Any = sa.Integer) -> sa.Column:
    return sa.Column(name, kind, nullable=False, server_default=sa.false() if kind is sa.Boolean else "0")


def _pool_key() -> sa.Column:
    return sa.Column("pool_key", sa.Integer, sa.ForeignKey("pools.key", ondelete="CASCADE"), primary_key=True)


def _add_columns() -> None:
    new_columns = {
        "pools": [
            sa.Column("guidelines", sa.Text),
            sa.Column("class_details", sa.JSON, nullable=False, server_default="[]"),
            *map(_zero, ("deleted_count", "disputed_count", "record_count", "text_revision")),
        ],
        "segments": [sa.Column("stamp", sa.Text, nullable=False, server_default="")],
        "item_states": [
            sa.Column("suggestion", sa.Integer),
            *(_zero(name, sa.Boolean) for name in ("disputed", "settled", "overridden")),
            sa.Column("placed_split", sa.SmallInteger, nullable=False, server_default=str(TRAIN)),
            _zero("placed_version"),
        ],
        "jobs": [sa.Column("training_model_id", sa.Text)],
        "models": [sa.Column("served_at", sa.Double)],
        "reservations": [
            sa.Column("annotator", sa.Text),
            sa.Column("purpose", sa.Text),
            _zero("is_overlap", sa.Boolean),
            _zero("rank"),
        ],
    }
    for table, columns in new_columns.items():
        for column in columns:
            op.add_column(table, column)
    op.create_index("ix_item_states_version", "item_states", ["pool_key", "version"])


def _add_tables() -> sa.Table:
    op.create_table(
        "former_classes",
        _pool_key(),
        sa.Column("until_version", sa.Integer, primary_key=True),
        sa.Column("classes", sa.JSON, nullable=False),
    )
    op.create_table(
        "erasures",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("pool_id", sa.Text, nullable=False),
        sa.Column("created_at", sa.Double, nullable=False),
        sqlite_autoincrement=True,
    )
    records = op.create_table(
        "label_records",
        _pool_key(),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer),
        sa.Column("annotator", sa.Text),
        sa.Column("source", sa.Text, nullable=False),
        sa.Column("action", sa.Text, nullable=False),
        sa.Column("label", sa.Text),
        sa.Column("final", sa.Boolean, nullable=False),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("at", sa.Double),
        sa.Column("origin", sa.Text, nullable=False),
        sa.Column("is_current", sa.Boolean, nullable=False),
        sa.Column("annotation_id", sa.BigInteger),
        sa.Column("task_id", sa.BigInteger),
        sa.Column("annotation_created_at", sa.Double),
        sa.Column("annotation_deleted", sa.Boolean),
    )
    for name in ("position", "annotation_id", "task_id"):
        op.create_index(f"ix_label_records_{name}", "label_records", ["pool_key", name])
    op.create_index("ix_label_records_annotator", "label_records", ["pool_key", "annotator", "position"])
    return records


def _run(statement: str, **values: Any) -> Any:
    return op.get_bind().execute(sa.text(statement), values)


def _normalized(label: str) -> str:
    return " ".join(unicodedata.normalize("NFC", label).casefold().split())


def _record(position: int | None, label: int | None, split: int, version: int, **fields: Any) -> dict[str, Any]:
    action = "skip" if split == SKIPPED else "withdraw" if label is None else "label"
    spelled = None if label is None else f"[{label}]"
    said = {"position": position, "action": action, "label": spelled, "version": version}
    defaults = {"source": "human", "final": False, "origin": "api", "is_current": action != "withdraw"}
    unknown = ("annotator", "at", "annotation_id", "task_id", "annotation_created_at", "annotation_deleted")
    return dict.fromkeys(unknown) | said | defaults | fields


def _convert_pool(pool: sa.Row, pools: sa.TableClause, records_table: sa.Table) -> None:
    names, counts = list(pool.classes), list(pool.class_counts)
    numbers = {_normalized(name): number for number, name in enumerate(names)}
    mirrored, votes = [], defaultdict(list)
    annotations = _run(
        "SELECT a.*, i.position FROM tool_annotations a"
        " LEFT JOIN items i ON i.pool_key = a.pool_key AND i.id = a.item_id"
        " WHERE a.pool_key = :pool ORDER BY a.updated_at, a.id",
        pool=pool.key,
    )
    for row in annotations.all():
        position = label = None
        if row.label and not row.deleted and row.position is not None:
            position, label = row.position, numbers.setdefault(_normalized(row.label), len(names))
            if label == len(names):  # Only a minority ever chose it.
                names.append(row.label)
                counts.append(0)
            votes[position].append(label)
        # The annotators were not stored. The next sync names them.
        who = {"annotator": f"label-studio annotation {row.id}", "origin": "label-studio", "at": row.updated_at}
        which = {"annotation_id": row.id, "task_id": row.task_id, "annotation_created_at": row.created_at}
        mirrored.append(
            _record(position, label, TRAIN, pool.version, **who, **which, annotation_deleted=bool(row.deleted))
        )

    changes = defaultdict(list)
    states = "SELECT position, label, split, version FROM item_states WHERE pool_key = :pool ORDER BY version, position"
    for position, *state in _run(states, pool=pool.key):
        changes[position].append(state)
    records, disputed_count = mirrored, 0
    for position, labels in votes.items():
        disputed_count += len(set(labels)) > 1
        records += _settle_mirrored_item(pool, position, labels, changes.pop(position, [None])[-1])
    unnamed = [
        _record(position, *state) | ({} if state is history[-1] else {"is_current": False})
        for position, history in changes.items()
        for state in history
    ]
    records += sorted(unnamed, key=lambda record: record["version"])
    if records:
        rows = [record | {"pool_key": pool.key, "number": number} for number, record in enumerate(records)]
        op.bulk_insert(records_table, rows)
    values = {"classes": names, "class_counts": counts, "record_count": len(records), "disputed_count": disputed_count}
    op.get_bind().execute(pools.update().where(pools.c.key == pool.key).values(values))


def _settle_mirrored_item(pool: sa.Row, position: int, labels: list[int], state: Any) -> list[dict[str, Any]]:
    """Store the state of an item that has annotations. If they do not explain it, give the record that does."""
    item = {"pool": pool.key, "position": position}
    if state is None:
        state = _run("SELECT label, split, 0 FROM items WHERE pool_key = :pool AND position = :position", **item).one()
    label, split, _ = state
    is_explained = label == max(reversed(labels), key=Counter(labels).__getitem__)
    _run(
        "INSERT INTO item_states (pool_key, position, version, label, split, disputed, overridden)"
        " VALUES (:pool, :position, :version, :label, :split, :disputed, :overridden)"
        " ON CONFLICT (pool_key, position, version) DO UPDATE SET disputed = :disputed, overridden = :overridden",
        **item,
        version=pool.version,
        label=label,
        split=split,
        disputed=len(set(labels)) > 1,
        overridden=not is_explained and split != SKIPPED,
    )
    return [] if is_explained else [_record(position, label, split, pool.version)]


def upgrade() -> None:
    op.rename_table("label_changes", "item_states")
    _add_columns()
    records = _add_tables()
    op.execute("UPDATE models SET served_at = used_at")
    for pool_key, start in _run("SELECT pool_key, start FROM segments").all():
        segment = {"pool": pool_key, "start": start, "stamp": secrets.token_hex(8)}
        _run("UPDATE segments SET stamp = :stamp WHERE pool_key = :pool AND start = :start", **segment)

    json_columns = (sa.column(name, sa.JSON) for name in ("classes", "class_counts"))
    pools = sa.table("pools", *map(sa.column, ("key", "version", "record_count", "disputed_count")), *json_columns)
    for pool in op.get_bind().execute(sa.select(pools)).all():
        _convert_pool(pool, pools, records)
    op.execute(
        f"UPDATE item_states SET placed_split = {VALIDATION} WHERE split = {VALIDATION} "
        f" OR (split = {SKIPPED} AND EXISTS"
        " (SELECT 1 FROM items i WHERE i.pool_key = item_states.pool_key AND i.position = item_states.position"
        f" AND i.split = {VALIDATION}))"
    )
    op.drop_table("tool_annotations")
    # The texts of pools that were deleted earlier may still be in the file.
    op.execute("INSERT INTO erasures (pool_id, created_at) SELECT '', 0 WHERE EXISTS (SELECT 1 FROM pools)")
