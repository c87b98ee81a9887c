"""Steps that spread a large pool's embedding, its slow training and its scoring over the workers.

Each subjob leaves its arrays under their cache keys, or its model under its id. So the job's later steps are the same
with or without these: they just find that the work is done.
"""

import base64
from collections.abc import Iterable

import numpy as np
from pydantic import BaseModel

from ..items import Split
from ..models.choice import confirm_scorer
from ..models.estimator import Estimator
from ..models.registry import MODEL_KINDS, ModelOptions
from ..models.scoring import Block, blocks_of
from ..models.trained import TrainedModel
from ..picking.options import PickOptions
from ..picking.plan import Plan, scorer_for
from ..picking.scoring import pruning_folds, train_for_plan
from ..runtime.cache import Arrays
from ..store.work import models
from ..store.work.jobs import Priority
from ..text.embeddings import ComputedEmbeddings
from .context import JobContext
from .kind import JobKind, Outcome

LEAST_TEXTS_TO_HAND_ON = 1500


class NoResult(BaseModel):
    pass


class EmbeddingRequest(BaseModel):
    model: ModelOptions
    segment: int


class EmbeddingJob(JobKind[EmbeddingRequest, NoResult]):
    name = "embedding"
    request_type = EmbeddingRequest
    result_type = NoResult

    def run(self) -> Outcome:
        corpus, options = self.context.corpus, self.request.model
        embeddings = MODEL_KINDS[options.kind].from_request(options).embed(corpus)
        segment = corpus.segments[self.request.segment]
        if isinstance(embeddings, ComputedEmbeddings):
            self.context.arrays.save({embeddings.key_of(segment): embeddings.arrays_of(segment)})
        return Outcome()


def spread_embedding(context: JobContext, estimators: Iterable[Estimator]) -> Outcome:
    """Return a subjob for each segment that is yet to be embedded, if that is much work and others can take it.

    A quick worker hands it even to a single other worker, because embedding can take minutes.
    """
    is_quick_worker = context.settings.quick_only
    is_alone = context.worker_count == 1 and not is_quick_worker
    requests = {}  # by cache key, because two estimators may use the same embeddings
    for estimator in estimators:
        if not estimator.inputs.uses_encoder or is_alone:
            continue
        embeddings = estimator.embed(context.corpus)
        if isinstance(embeddings, ComputedEmbeddings):
            options = ModelOptions(kind=estimator.kind, **estimator.options.model_dump())
            for number in embeddings.missing_segments():
                key = embeddings.key_of(context.corpus.segments[number])
                requests[key] = EmbeddingRequest(model=options, segment=number)
    text_count = sum(len(context.corpus.segments[request.segment]) for request in requests.values())
    if text_count < LEAST_TEXTS_TO_HAND_ON or (len(requests) == 1 and not is_quick_worker):
        return Outcome()
    subjobs = [EmbeddingJob.as_subjob(request) for request in requests.values()]
    return Outcome(subjobs=subjobs, waiting_stage="embedding")


class FoldRequest(BaseModel):
    options: PickOptions
    fold: int


class FoldJob(JobKind[FoldRequest, NoResult]):
    name = "fold"
    request_type = FoldRequest
    result_type = NoResult

    def run(self) -> Outcome:
        context = self.context
        snapshot = context.snapshot.without_candidate_labels()
        rows = snapshot.rows(Split.TRAIN)
        scorer = scorer_for(snapshot, rows, self.request.options, context.settings)
        estimator = confirm_scorer(scorer, context.corpus, rows).estimator
        context.trainer.model(estimator, pruning_folds(snapshot, estimator)[self.request.fold])
        return Outcome()


def spread_folds(context: JobContext, plan: Plan) -> Outcome:
    """Return a subjob for each slow model that pruning needs. One model's steps cannot be divided."""
    estimator = plan.scorer and plan.scorer.estimator
    trains_folds = plan.pruning and plan.uses_scores
    if not (estimator and estimator.traits.slow_to_fit and trains_folds) or context.worker_count == 1:
        return Outcome()
    with context.store.read() as connection:
        stored_ids = models.ids_of_pool(connection, context.pool.key)
    subjobs = []
    for number, fold in enumerate(pruning_folds(plan.snapshot, estimator)):
        if (model_id := context.trainer.model_id(estimator, fold)) not in stored_ids:
            context.trainer.trained_ids.append(model_id)
            subjobs.append(FoldJob.as_subjob(FoldRequest(options=plan.options, fold=number)))
    return Outcome(subjobs=subjobs, waiting_stage="training")


class PackedBlock(BaseModel):
    segment: int
    row_mask: str  # one bit for each row of the segment, in Base64
    cache_key: str


class ScoringRequest(BaseModel):
    model_id: str
    blocks: list[PackedBlock]


class ScoringJob(JobKind[ScoringRequest, NoResult]):
    name = "scoring"
    request_type = ScoringRequest
    result_type = NoResult
    priority = Priority.INTERACTIVE

    def run(self) -> Outcome:
        corpus, blocks = self.context.corpus, self.request.blocks
        with self.context.store.read() as connection:
            model = models.get(connection, self.request.model_id)

        # With a corpus of its own segments, this worker need not read the words of the others.
        segments = corpus.segments[blocks[0].segment : blocks[-1].segment + 1]
        predict = MODEL_KINDS[model.kind].predictor(model, corpus.only(*segments))

        def score_block(block: PackedBlock) -> Arrays:
            mask = np.unpackbits(np.frombuffer(base64.b64decode(block.row_mask), np.uint8))
            return vars(predict(np.flatnonzero(mask) + corpus.segments[block.segment].start - segments[0].start))

        with corpus.progress.stage("scoring", 0.9):
            scores = list((map if model.uses_encoder else corpus.in_threads)(score_block, blocks))
        self.context.arrays.save({block.cache_key: arrays for block, arrays in zip(blocks, scores, strict=True)})
        return Outcome()


def is_worth_spreading(context: JobContext, estimator: Estimator, row_count: int) -> bool:
    """Tell whether other workers should help to score so many rows."""
    if context.worker_count == 1 or not estimator.learns:
        return False
    if estimator.inputs.uses_encoder:  # The embeddings are made by now, unless the encoder was trained.
        return estimator.traits.slow_to_fit
    return row_count >= context.settings.split_items


def spread_scoring(context: JobContext, plans: Iterable[Plan]) -> Outcome:
    """Train the plans' models, and give subjobs that score their rows."""
    work: dict[str | None, tuple[TrainedModel, np.ndarray]] = {}  # by model id, because plans may share one
    for plan in plans:
        if plan.scorer and is_worth_spreading(context, plan.scorer.estimator, len(plan.rows)):
            work |= {model.id: (model, rows) for model, rows in train_for_plan(context.trainer, plan)}
    return scoring_subjobs(context, work.values())


def scoring_subjobs(context: JobContext, work: Iterable[tuple[TrainedModel, np.ndarray]]) -> Outcome:
    requests = [request for model, rows in work for request in _scoring_requests(context, model, rows)]
    return Outcome(subjobs=[ScoringJob.as_subjob(request) for request in requests], waiting_stage="scoring")


def _scoring_requests(context: JobContext, model: TrainedModel, rows: np.ndarray) -> list[ScoringRequest]:
    corpus = context.corpus
    missing = [block for block in blocks_of(model, corpus, rows) if not corpus.cache.has(block.cache_key)]
    is_large = model.uses_encoder or sum(len(block.rows) for block in missing) >= context.settings.split_items
    if model.id is None or len(missing) < 2 or not is_large:
        return []

    def packed(block: Block) -> PackedBlock:
        mask = np.bincount(block.rows - corpus.segments[block.segment].start).astype(bool)
        row_mask = base64.b64encode(np.packbits(mask).tobytes()).decode()
        return PackedBlock(segment=block.segment, row_mask=row_mask, cache_key=block.cache_key)

    blocks = [packed(block) for block in missing]
    shares = np.array_split(np.arange(len(blocks)), min(len(blocks), context.worker_count))
    return [ScoringRequest(model_id=model.id, blocks=blocks[share[0] : share[-1] + 1]) for share in shares]
