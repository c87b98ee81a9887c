"""Score rows of a corpus with any model, a segment at a time. A stored model's scores are cached."""

from dataclasses import dataclass

import numpy as np

from ..text.corpus import Corpus
from .registry import MODEL_KINDS
from .trained import Scores, TrainedModel


@dataclass(frozen=True)
class Block:
    """The rows to be scored in one segment."""

    segment: int
    rows: np.ndarray  # sorted
    cache_key: str


def blocks_of(model: TrainedModel, corpus: Corpus, rows: np.ndarray) -> list[Block]:
    return [
        Block(segment, block_rows, corpus.segment_key(corpus.segments[segment], "scores", model.id or "", block_rows))
        for segment, block_rows in enumerate(corpus.by_segment(np.sort(rows)))
        if len(block_rows)
    ]


def score(model: TrainedModel, corpus: Corpus, rows: np.ndarray) -> Scores:
    if not len(rows):
        return Scores.all_known(np.empty((0, len(model.classes)), np.float32))
    blocks = blocks_of(model, corpus, rows)
    scores = {}
    for block in blocks:
        if model.id and (cached := corpus.cache.get(block.cache_key)):
            scores[block.segment] = Scores(**cached)

    if missing := [block for block in blocks if block.segment not in scores]:
        predict = MODEL_KINDS[model.kind].predictor(model, corpus)
        run_each = map if model.uses_encoder else corpus.in_threads
        for block, block_scores in zip(missing, run_each(predict, [block.rows for block in missing]), strict=True):
            scores[block.segment] = block_scores
            if model.id:
                corpus.cache.put(block.cache_key, vars(block_scores))

    in_row_order = Scores.joined([scores[block.segment] for block in blocks])
    ranks = np.empty(len(rows), int)
    ranks[np.argsort(rows)] = np.arange(len(rows))
    return in_row_order.take(ranks)
