"""Give jobs a checkpoint, and store their requests as clients send them.

A job that was spread over workers starts again.
"""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

PLAIN_COLUMNS = ("key", "parent_key", "status", "stage", "fraction", "lease", "result")
jobs = sa.table("jobs", *map(sa.column, PLAIN_COLUMNS), sa.column("request", sa.JSON), sa.column("checkpoint", sa.JSON))


def upgrade() -> None:
    op.add_column("jobs", sa.Column("checkpoint", sa.JSON(none_as_null=True)))
    op.execute(jobs.delete().where(jobs.c.parent_key.is_not(None)))
    waiting = jobs.update().where(jobs.c.status == "waiting")
    op.execute(waiting.values(status="queued", stage="queued", fraction=0, lease=None, result=None))
    op.execute("DELETE FROM models WHERE kind = 'vectors'")  # These now go with their evaluation.

    connection = op.get_bind()
    for key in connection.execute(sa.select(jobs.c.key)).scalars().all():
        request = connection.execute(sa.select(jobs.c.request).where(jobs.c.key == key)).scalar_one()
        checkpoint = {"upload_warnings": request.get("warnings", [])}
        this_job = jobs.update().where(jobs.c.key == key)
        connection.execute(this_job.values(request=request["options"], checkpoint=checkpoint))
