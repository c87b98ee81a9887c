"""Keep how sure a model was of its suggestion."""

import sqlalchemy as sa
from alembic import op

revision = "0012"
down_revision = "0011"


def upgrade() -> None:
    op.add_column("label_records", sa.Column("confidence", sa.Double))
    op.add_column("item_states", sa.Column("suggestion_confidence", sa.Double))
