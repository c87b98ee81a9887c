"""Decide which scorer a request gets. This is the only place where `auto` weighs one kind against another."""

from dataclasses import dataclass, field, replace

import numpy as np

from ..dataset.snapshot import Snapshot
from ..errors import Notice, UnavailableError
from ..items import Split
from ..settings import Settings
from ..text.corpus import Corpus
from .encoder.allowed import allowed_encoders
from .encoder.estimator import Encoder, EncoderOptions
from .estimator import Estimator
from .linear import Linear
from .paper.estimator import Cnn
from .provided import Provided, ProvidedOptions, rows_in_use
from .registry import MODEL_KINDS, ModelOptions

# An encoder is worth its time while labels are few, and while the pool takes minutes and not hours to embed.
ENCODER_LABELS, ENCODER_ITEMS = 2000, 50_000


@dataclass(frozen=True)
class Scorer:
    """The estimator that scores the candidates, and why it was chosen."""

    estimator: Estimator
    reason: str
    # Takes over if the estimator, which nobody asked for, cannot be loaded or cannot read the texts.
    fallback: Estimator | None = None
    warnings: list[Notice] = field(default_factory=list)


def choose_scorer(
    snapshot: Snapshot, rows: np.ndarray, options: ModelOptions, settings: Settings, *, as_in_paper: bool
) -> Scorer:
    """Choose a scorer for `rows`, or refuse the request. This looks at no text, so the API does it too."""

    def make(kind: type[Estimator]) -> Estimator:
        return kind.from_request(options, options.seed).checked(snapshot, rows, settings)

    names_an_encoder = options.kind == "auto" and options.only(EncoderOptions).encoder
    if names_an_encoder or options.kind != "auto":
        named = Encoder if names_an_encoder else MODEL_KINDS[options.kind]
        return Scorer(make(named), f"The request named the {named.kind} scorer.")
    if as_in_paper:
        return Scorer(make(Cnn), "Its scorer is CNN-1, as in the paper.")
    if column := Provided(ProvidedOptions()).with_columns_of(snapshot, rows).scoring_column:
        return Scorer(make(Provided), f"The items' own {column} score them.")
    has_few_labels = len(snapshot.rows(Split.TRAIN)) < ENCODER_LABELS
    if allowed_encoders(settings) and has_few_labels and len(rows_in_use(snapshot, rows)) <= ENCODER_ITEMS:
        return Scorer(make(Encoder), "The encoder scores, because it needs the fewest labels.", fallback=make(Linear))
    return Scorer(make(Linear), "The linear scorer is quick, and needs no pretrained model.")


def unused_vectors(scorer: Scorer, snapshot: Snapshot, rows: np.ndarray) -> list[Notice]:
    """Warn where `auto` passed over the items' own vectors, because only some items have them."""
    if isinstance(scorer.estimator, Provided):
        return []
    columns = {"embedding": snapshot.provided.has_embedding, "probabilities": snapshot.provided.has_probabilities}
    return [
        Notice("vectors_unused", f"Not every item has its {column}, so none was used.")
        for column, has_it in columns.items()
        if has_it[rows].any()
    ]


def confirm_scorer(scorer: Scorer, corpus: Corpus, rows: np.ndarray) -> Scorer:
    """In a worker, keep the scorer or change to its fallback."""
    if scorer.fallback is None:
        return scorer
    kind, fallback_kind = scorer.estimator.kind, scorer.fallback.kind
    try:
        can_read = scorer.estimator.can_read(corpus, rows)
    except UnavailableError as error:
        reason = f"The {fallback_kind} scorer stands in for the {kind}, which cannot be loaded."
        return Scorer(scorer.fallback, reason, warnings=[Notice(error.code, error.detail)])
    if can_read:
        return replace(scorer, fallback=None)
    return Scorer(scorer.fallback, f"The {fallback_kind} scorer is used, because the {kind} cannot read these texts.")
