"""Give each pool a goal and a loop."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("pools", sa.Column("goal", sa.JSON(none_as_null=True)))
    op.add_column("completion_labels", sa.Column("pool_version", sa.Integer))
    op.add_column("completion_labels", sa.Column("parts", sa.LargeBinary))
    op.add_column("completion_labels", sa.Column("first_position", sa.Integer))
    op.add_column("completion_labels", sa.Column("is_draft", sa.Boolean))
    op.create_table(
        "loops",
        sa.Column("pool_key", sa.Integer, sa.ForeignKey("pools.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("revision", sa.Integer, nullable=False),
        sa.Column("state", sa.JSON, nullable=False),
        sa.Column("picks", sa.LargeBinary, nullable=False),
    )
