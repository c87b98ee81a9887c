"""Keep which items a loop gave to one more person, and why."""

import sqlalchemy as sa
from alembic import op

revision = "0010"
down_revision = "0009"


def upgrade() -> None:
    op.create_table(
        "second_opinions",
        sa.Column("pool_key", sa.Integer, sa.ForeignKey("pools.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("is_random", sa.Boolean, primary_key=True),
        sa.Column("pool_version", sa.Integer, nullable=False),
    )
