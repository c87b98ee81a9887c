"""Accept an evaluation request, or refuse it at once."""

from sqlalchemy import Connection

from entropick.services.errors import InvalidError
from entropick.services.evaluation.design import make_design
from entropick.services.options import EvaluationOptions, SelectionOptions, SuccessorOptions
from entropick.services.selection.plan import make_plan
from entropick.services.settings import Settings
from entropick.services.store import jobs, snapshots
from entropick.services.store.pools import Pool
from entropick.services.text import encoders, vector_files


def check_successor(settings: Settings, successor: SuccessorOptions) -> None:
    if successor.embedding != "learned" and successor.kind != "cnn":
        raise InvalidError("invalid_request", "successor.embedding applies only to successor.kind cnn.")
    if successor.embedding not in vector_files.BUILT_IN:
        vector_files.find(settings, successor.embedding)
    if successor.kind == "encoder":
        encoders.resolve(settings, successor.encoder)


def request_evaluation(connection: Connection, settings: Settings, pool: Pool, options: EvaluationOptions) -> str:
    """The id of a job on the pool's current version."""
    check_successor(settings, options.successor)
    snapshot = snapshots.load(connection, pool, pool.version)
    design = make_design(snapshot, options, settings)
    if design.purpose == "train":
        for strategy in design.strategies:
            request = SelectionOptions(
                size=1, strategy=strategy, purpose="train", model=options.model, balance=options.balance
            )
            make_plan(snapshot.recast(**vars(design.splits)), request, settings)
    return jobs.create(connection, pool, "evaluation", {"options": options.model_dump()}, jobs.EVALUATION)
