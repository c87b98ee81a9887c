"""Accept an evaluation request, or refuse it at once."""

from sqlalchemy import Connection

from entropick.services.evaluation.design import make_design
from entropick.services.options import EvaluationOptions
from entropick.services.settings import Settings
from entropick.services.store import jobs, snapshots
from entropick.services.store.pools import Pool
from entropick.services.text.vector_files import check_embedding


def request_evaluation(connection: Connection, settings: Settings, pool: Pool, options: EvaluationOptions) -> str:
    """The id of a job on the pool's current version."""
    check_embedding(settings, options.successor)
    make_design(snapshots.load(connection, pool, pool.version), options)
    return jobs.create(connection, pool, "evaluation", {"options": options.model_dump()}, jobs.EVALUATION)
