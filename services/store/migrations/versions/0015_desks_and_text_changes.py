"""Keep the desk that a batch is held at, who edited or deleted texts, and how often jobs changed a pool's progress."""

import sqlalchemy as sa
from alembic import op

revision = "0015"
down_revision = "0014"


def upgrade() -> None:
    op.add_column("reservations", sa.Column("desk", sa.Text))
    op.add_column("pools", sa.Column("progress_changes", sa.Integer, nullable=False, server_default="0"))
    op.create_table(
        "text_changes",
        sa.Column("pool_key", sa.Integer, sa.ForeignKey("pools.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("number", sa.Integer, primary_key=True),
        sa.Column("position", sa.Integer),
        sa.Column("item_count", sa.Integer, nullable=False),
        sa.Column("annotator", sa.Text),
        sa.Column("version", sa.Integer, nullable=False),
        sa.Column("at", sa.Double, nullable=False),
    )
    op.create_index("ix_text_changes_position", "text_changes", ["pool_key", "position"])
