"""Steps that spread the embedding and the scoring of a large pool over the workers.

Each subjob leaves its arrays under their cache keys. So the job's later steps are the same with or without these: they
just find that the work is done.
"""

import base64
from collections.abc import Callable, Iterable, Sequence

import numpy as np
from pydantic import BaseModel

from ..models.estimator import Estimator
from ..models.registry import MODEL_KINDS, ModelOptions
from ..models.scoring import Block, blocks_of
from ..models.trained import TrainedModel
from ..picking.plan import Plan
from ..picking.scoring import train_for_plan
from ..runtime.cache import Arrays
from ..store import models
from ..store.jobs import Priority
from ..text.embeddings import ComputedEmbeddings
from .context import JobContext
from .kind import JobKind, Outcome

SCORING_SUBJOBS_PER_WORKER = 2


class NoResult(BaseModel):
    pass


class EmbeddingRequest(BaseModel):
    model: ModelOptions
    segment: int


class EmbeddingJob(JobKind[EmbeddingRequest, NoResult]):
    name = "embedding"
    request_type = EmbeddingRequest
    result_type = NoResult
    priority = Priority.INTERACTIVE

    def steps(self) -> Sequence[Callable[[], Outcome]]:
        return [self.embed]

    def embed(self) -> Outcome:
        corpus, options = self.context.corpus, self.request.model
        embeddings = MODEL_KINDS[options.kind].from_request(options).embed(corpus)
        segment = corpus.segments[self.request.segment]
        if isinstance(embeddings, ComputedEmbeddings):
            self.context.arrays.save({embeddings.key_of(segment): embeddings.arrays_of(segment)})
        return Outcome()


def spread_embedding(context: JobContext, estimators: Iterable[Estimator]) -> Outcome:
    """Give a subjob for each segment that is yet to be embedded, if there are several, and several workers."""
    requests = {}  # by cache key, because two estimators may use the same embeddings
    for estimator in estimators:
        if not estimator.uses_encoder or context.worker_count == 1:
            continue
        embeddings = estimator.embed(context.corpus)
        if isinstance(embeddings, ComputedEmbeddings):
            options = ModelOptions(kind=estimator.kind, **estimator.options.model_dump())
            for number in embeddings.missing_segments():
                key = embeddings.key_of(context.corpus.segments[number])
                requests[key] = EmbeddingRequest(model=options, segment=number)
    if len(requests) < 2:
        return Outcome()
    return Outcome(
        subjobs=[EmbeddingJob.as_subjob(request) for request in requests.values()], waiting_stage="embedding"
    )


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

    def steps(self) -> Sequence[Callable[[], Outcome]]:
        return [self.score]

    def score(self) -> Outcome:
        corpus, blocks = self.context.corpus, self.request.blocks
        with self.context.store.read() as connection:
            model = models.get(connection, self.request.model_id)

        def score_block(block: PackedBlock) -> Arrays:
            # With a corpus of one segment, this worker need not tokenize the others.
            predict = MODEL_KINDS[model.kind].predictor(model, corpus.only(corpus.segments[block.segment]))
            mask = np.unpackbits(np.frombuffer(base64.b64decode(block.row_mask), np.uint8))
            return vars(predict(np.flatnonzero(mask)))

        with corpus.progress.stage("scoring", 0.9):
            scores = list(corpus.in_threads(score_block, blocks))
        self.context.arrays.save({block.cache_key: arrays for block, arrays in zip(blocks, scores, strict=True)})
        return Outcome()


def spread_scoring(context: JobContext, plans: Iterable[Plan]) -> Outcome:
    """Train the plans' models. Give scoring subjobs for each model that has at least `split_items` unscored rows."""
    requests = {}  # by model id
    for plan in plans:
        if len(plan.rows) < context.settings.split_items or context.worker_count == 1:
            continue
        for model, rows in train_for_plan(context.trainer, plan):
            requests[model.id] = _scoring_requests(context, model, rows)
    subjobs = [ScoringJob.as_subjob(request) for of_model in requests.values() for request in of_model]
    return Outcome(subjobs=subjobs, waiting_stage="scoring")


def _scoring_requests(context: JobContext, model: TrainedModel, rows: np.ndarray) -> list[ScoringRequest]:
    corpus = context.corpus
    missing = [block for block in blocks_of(model, corpus, rows) if not corpus.cache.has(block.cache_key)]
    is_large = sum(len(block.rows) for block in missing) >= context.settings.split_items
    if model.id is None or model.uses_encoder or not is_large:
        return []

    def packed(block: Block) -> PackedBlock:
        mask = np.bincount(block.rows - corpus.segments[block.segment].start).astype(bool)
        row_mask = base64.b64encode(np.packbits(mask).tobytes()).decode()
        return PackedBlock(segment=block.segment, row_mask=row_mask, cache_key=block.cache_key)

    blocks = [packed(block) for block in missing]
    count = min(len(blocks), SCORING_SUBJOBS_PER_WORKER * context.worker_count)
    return [ScoringRequest(model_id=model.id, blocks=blocks[first::count]) for first in range(count)]
