"""Add the batches of purpose find, and the label sets of multi-label pools."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.create_table(
        "find_batches",
        sa.Column("job_key", sa.Integer, sa.ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("target", sa.Integer, nullable=False),
        sa.Column("eligible", sa.LargeBinary, nullable=False),
        sa.Column("positions", sa.LargeBinary, nullable=False),
    )
    op.create_table(
        "completion_labels",
        sa.Column("job_key", sa.Integer, sa.ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("labels", sa.JSON, nullable=False),
    )
    op.add_column("pools", sa.Column("label_sets", sa.JSON(none_as_null=True)))
