"""Keep the draws of purposes check and find in one table."""

import struct
import zlib

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    draws = op.create_table(
        "draws",
        sa.Column("key", sa.Integer, primary_key=True),
        sa.Column("job_key", sa.Integer, sa.ForeignKey("jobs.key", ondelete="CASCADE"), nullable=False, unique=True),
        sa.Column("pool_key", sa.Integer, sa.ForeignKey("pools.key", ondelete="CASCADE"), nullable=False, index=True),
        sa.Column("pool_version", sa.Integer, nullable=False),
        sa.Column("purpose", sa.Text, nullable=False),
        sa.Column("target", sa.Integer),
        sa.Column("annotator", sa.Text),
        sa.Column("eligible", sa.LargeBinary, nullable=False),
        sa.Column("positions", sa.LargeBinary, nullable=False),
        sqlite_autoincrement=True,
    )
    connection = op.get_bind()
    checks = sa.text(
        "SELECT job_key, pool_key, check_draws.pool_version, annotator, eligible "
        "FROM check_draws JOIN jobs ON jobs.key = job_key ORDER BY check_draws.key"
    )
    items = sa.text("SELECT position FROM check_items WHERE job_key = :job_key ORDER BY rank")
    for draw in connection.execute(checks).mappings().all():
        rows = connection.execute(items, {"job_key": draw["job_key"]}).scalars().all()
        arrays = {"eligible": zlib.compress(draw["eligible"]), "positions": struct.pack(f"<{len(rows)}i", *rows)}
        connection.execute(draws.insert().values({**draw, **arrays, "purpose": "check"}))
    op.execute(
        "INSERT INTO draws (job_key, pool_key, pool_version, purpose, target, eligible, positions) "
        "SELECT job_key, pool_key, pool_version, 'find', target, eligible, positions "
        "FROM find_batches JOIN jobs ON jobs.key = job_key ORDER BY job_key"
    )
    for table in ("check_items", "check_draws", "find_batches"):
        op.drop_table(table)
