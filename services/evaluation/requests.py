"""Accept an evaluation request, or refuse it at once."""

from sqlalchemy import Connection

from entropick.services.errors import InvalidError
from entropick.services.evaluation.design import make_design
from entropick.services.footprint import RANKING_CELL_BYTES, check_network_size, check_score_size, network_bytes
from entropick.services.options import EvaluationOptions, ModelOptions, SelectionOptions
from entropick.services.selection.plan import make_plan
from entropick.services.settings import Settings
from entropick.services.store import jobs, snapshots
from entropick.services.store.pools import Pool
from entropick.services.text import encoders, vector_files


def check_trials(settings: Settings, options: EvaluationOptions | SelectionOptions, points: int, classes: int) -> None:
    """That the successor exists and fits, and is not trained too often."""
    if (trials := points * options.repeats) > settings.max_trials:
        what = f"This evaluation would train {trials} successors"
        raise settings.refusal("max_trials", what, "Ask for fewer strategies, sizes or repeats.")
    successor = options.successor
    if successor.embedding != "learned" and successor.kind != "cnn":
        raise InvalidError("invalid_request", "successor.embedding applies only to successor.kind cnn.")
    if successor.embedding not in vector_files.BUILT_IN:
        vector_files.find(settings, successor.embedding)
        successor = successor.model_copy(update={"embedding_dim": vector_files.MAX_DIMENSIONS})
    if successor.kind == "cnn":
        tokens = (options.model or ModelOptions()).vocabulary_size
        check_network_size(settings, "successor", network_bytes(successor, tokens, classes))
    if successor.kind == "encoder":
        encoders.resolve(settings, successor.encoder)


def request_evaluation(connection: Connection, settings: Settings, pool: Pool, options: EvaluationOptions) -> str:
    """The id of a job on the pool's current version."""
    snapshot = snapshots.load(connection, pool, pool.version)
    design = make_design(snapshot, options, settings)
    check_trials(settings, options, len(design.strategies) * len(design.sizes), len(snapshot.classes))
    check_score_size(settings, len(snapshot.labels), len(snapshot.classes), cell_bytes=RANKING_CELL_BYTES)
    if design.purpose == "train":
        for strategy in design.strategies:
            request = SelectionOptions(
                size=1, strategy=strategy, purpose="train", model=options.model, balance=options.balance
            )
            make_plan(snapshot.recast(**vars(design.splits)), request, settings)
    return jobs.create(connection, pool, "evaluation", {"options": options.model_dump()}, jobs.EVALUATION)
