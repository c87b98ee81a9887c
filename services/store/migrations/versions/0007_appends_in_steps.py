"""Let a draft stand for a large append to another pool."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    op.add_column("pools", sa.Column("extends_key", sa.Integer))
    op.create_index("ix_pools_extends_key", "pools", ["extends_key"])
