"""Keep what each job has spent on the LLM, and the items that it failed on."""

import sqlalchemy as sa
from alembic import op

revision = "0013"
down_revision = "0012"


def upgrade() -> None:
    op.create_table(
        "llm_accounts",
        sa.Column("job_key", sa.Integer, sa.ForeignKey("jobs.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("lease", sa.Text, nullable=False),
        sa.Column("account", sa.JSON, nullable=False),
    )
    op.create_table(
        "llm_failures",
        sa.Column("pool_key", sa.Integer, sa.ForeignKey("pools.key", ondelete="CASCADE"), primary_key=True),
        sa.Column("position", sa.Integer, primary_key=True),
        sa.Column("job_id", sa.Text, nullable=False),
    )
