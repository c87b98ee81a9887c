"""Decide which scorer a request gets. This is the only place where `auto` weighs one kind against another."""

from dataclasses import dataclass, field

import numpy as np

from entropick.prediction.links import TaskName

from ..dataset.snapshot import Snapshot
from ..errors import InvalidError, Notice
from ..items import Strict
from ..settings import Settings
from ..text.corpus import Corpus
from .encoder.reference import EncoderOptions
from .estimator import Estimator
from .hybrid.estimator import Hybrid
from .paper.estimator import Cnn
from .provided import Provided
from .registry import MODEL_KINDS, ModelOptions


@dataclass(frozen=True)
class Scorer:
    """The estimator that scores the candidates, and why it was chosen."""

    estimator: Estimator
    reason: str
    is_confirmed: bool = False
    warnings: list[Notice] = field(default_factory=list)


def choose_scorer(
    snapshot: Snapshot, rows: np.ndarray, options: ModelOptions, settings: Settings, *, as_in_paper: bool
) -> Scorer:
    """Choose a scorer for `rows`, or refuse the request. This looks at no text, so the API does it too."""

    def make(kind: type[Estimator]) -> Estimator:
        require_task(kind, snapshot.task.name, "model")
        return kind.from_request(options, options.seed).checked(snapshot, rows, settings)

    if options.kind != "auto":
        return Scorer(make(MODEL_KINDS[options.kind]), f"The request named the {options.kind} scorer.")
    if options.only(EncoderOptions).encoder:
        return Scorer(make(Hybrid), "The hybrid scorer uses the encoder that the request named.")
    if as_in_paper and snapshot.task.name in Cnn.traits.tasks:
        return Scorer(make(Cnn), "Its scorer is CNN-1, as in the paper.")
    if column := Provided(Strict()).with_columns_of(snapshot, rows).scoring_column:
        return Scorer(make(Provided), f"The items' own {column} score them.")
    return Scorer(make(Hybrid), "The hybrid scorer joins the words, pretrained vectors and the classes' names.")


def require_task(kind: type[Estimator], task: TaskName, field_name: str) -> None:
    if task not in kind.traits.tasks:
        detail = f"A {field_name} of kind {kind.kind} cannot serve a {task.replace('_', '-')} pool."
        remedy = "Use kind hybrid or linear."
        raise InvalidError("not_for_this_task", f"{detail} {remedy}", field=field_name, kind=kind.kind, task=task)


def unused_vectors(scorer: Scorer, snapshot: Snapshot, rows: np.ndarray) -> list[Notice]:
    """Warn where `auto` passed over the items' own vectors, because only some items have them."""
    if isinstance(scorer.estimator, Provided):
        return []
    columns = {"embedding": snapshot.provided.has_embedding, "probabilities": snapshot.provided.has_probabilities}
    return [
        Notice("vectors_unused", f"Not every item has its {column}, so none was used.", column=column)
        for column, has_it in columns.items()
        if has_it[rows].any()
    ]


def confirm_scorer(scorer: Scorer, corpus: Corpus, rows: np.ndarray) -> Scorer:
    """In a worker, which can look at the texts, let the estimator make its last choices."""
    confirmed = scorer.estimator.confirmed(corpus, rows)
    return Scorer(confirmed.estimator, f"{scorer.reason} {confirmed.note}".strip(), True, confirmed.warnings)
