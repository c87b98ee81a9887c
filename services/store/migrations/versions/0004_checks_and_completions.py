"""Add the tables for check samples and completions."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def _reference(name: str, target: str, **options: bool) -> sa.Column:
    return sa.Column(name, sa.Integer, sa.ForeignKey(target, ondelete="CASCADE"), nullable=False, **options)  # type: ignore[arg-type]


def upgrade() -> None:
    op.create_table(
        "check_draws",
        sa.Column("key", sa.Integer, primary_key=True),
        _reference("job_key", "jobs.key", unique=True),
        sa.Column("pool_version", sa.Integer, nullable=False),
        sa.Column("eligible", sa.LargeBinary, nullable=False),
        sa.Column("annotator", sa.Text),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "check_items",
        _reference("job_key", "check_draws.job_key", primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("rank", sa.Integer, nullable=False),
    )
    op.create_table(
        "text_edits",
        _reference("pool_key", "pools.key", primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("version", sa.Integer, nullable=False),
    )
    op.create_table(
        "completion_blocks",
        _reference("job_key", "jobs.key", primary_key=True),
        sa.Column("start", sa.Integer, primary_key=True),
        sa.Column("verdicts", sa.LargeBinary, nullable=False),
    )
