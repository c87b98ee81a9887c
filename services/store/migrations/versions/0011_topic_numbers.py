"""Keep which topic a job put each item in."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.create_table(
        "topic_numbers",
        sa.Column("job_key", sa.Integer, sa.ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("numbers", sa.LargeBinary, nullable=False),
    )
