"""Keep each record as it was uploaded. Earlier items have none."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.add_column("items", sa.Column("original", sa.LargeBinary))
