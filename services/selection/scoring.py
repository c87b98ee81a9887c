"""Everything that a plan's strategy needs to know about the candidates."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np

from entropick.services.errors import Notice, UnavailableError
from entropick.services.items import Split
from entropick.services.lessons import fold_lessons, standard_lesson
from entropick.services.scoring.linear import embeddings_for, provided_logits
from entropick.services.scoring.scores import Scores
from entropick.services.selection.plan import Plan, auto_strategy
from entropick.services.selection.scorer_choice import ScorerChoice
from entropick.services.store import items
from entropick.services.strategies.candidates import Vectors
from entropick.services.text import encoders
from entropick.services.text.tfidf import tfidf_space
from entropick.services.training.workbench import Workbench, audit_folds, held_out_metrics

COMMITTEE = 5
SPACE_SAMPLE = 5000
UNREADABLE_SHARE, READING_SAMPLE = 0.1, 200


@dataclass(frozen=True)
class Scored:
    """Scores for a plan's rows, and the model behind them."""

    scores: Scores
    classes: list[str]
    model: dict[str, Any] | None

    @property
    def temperature(self) -> float:
        return (self.model or {}).get("temperature") or 1.0


def usable_scorer(bench: Workbench, choice: ScorerChoice, rows: np.ndarray) -> tuple[ScorerChoice, list[Notice]]:
    """The choice, or linear in place of an encoder that nobody asked for and that will not do."""
    if not choice.optional_encoder:
        return choice, []
    linear = choice.options.model_copy(update={"kind": "linear", "encoder": None})
    try:
        encoder = encoders.load(bench.corpus.settings, choice.options.encoder)
    except UnavailableError as error:
        reason = "The linear scorer stands in for the encoder, which cannot be loaded."
        return ScorerChoice(linear, reason), [Notice(error.code, error.detail)]
    sample = bench.corpus.sample(rows, READING_SAMPLE)
    with bench.store.read() as connection:
        texts = [text.decode() for text in items.column_at(connection, bench.pool.key, "text", sample.tolist())]
    if encoder.unknown_share(texts) > UNREADABLE_SHARE:
        return ScorerChoice(linear, "The linear scorer is used, because the encoder cannot read these texts."), []
    return choice, []


def settle(bench: Workbench, plan: Plan) -> Plan:
    if plan.scorer is None:
        return plan
    scorer, notices = usable_scorer(bench, plan.scorer, plan.rows)
    strategy = auto_strategy(plan.purpose, scorer, can_score=plan.scores)[0] if plan.automatic else plan.strategy
    return replace(plan, scorer=scorer, strategy=strategy, notices=[*plan.notices, *notices])


def score_plan(bench: Workbench, plan: Plan) -> Scored:
    snapshot, everyone = plan.snapshot, np.ones(len(plan.rows), bool)
    # With nothing to pick, a quick model is still worth training: it predicts for labeling tools.
    if (
        plan.scorer is None
        or not plan.scores
        or not (len(plan.rows) or plan.scorer.options.kind in ("linear", "encoder"))
    ):
        return Scored(Scores(np.empty((len(plan.rows), 0)), everyone), snapshot.classes, None)
    options = plan.scorer.options
    if plan.scorer.brought_probabilities:
        classes = snapshot.pool.vector_shapes["probabilities"]
        described = {"id": None, "kind": "provided", "classes": classes, "settings": {}, "reused": False}
        return Scored(Scores(provided_logits(bench.corpus, plan.rows), everyone), classes, described)
    if not plan.pruning:
        model, reused = bench.model(standard_lesson(snapshot, options.seed), options)
        return Scored(bench.scores(model, plan.rows), snapshot.classes, model.describe() | {"reused": reused})
    # Each item is scored by a model that did not train on it. The first of these stands for them all.
    scores, trained = bench.out_of_fold(fold_lessons(snapshot, plan.rows, audit_folds(options), options.seed), options)
    described = trained[0][0].describe() | {"reused": trained[0][1], "folds": len(trained)}
    overall = held_out_metrics("validation", scores.logits, snapshot.labels[plan.rows], snapshot.classes)
    return Scored(scores, snapshot.classes, described | overall | {"validation_items": len(plan.rows)})


def committee_votes(bench: Workbench, plan: Plan, scorer: ScorerChoice, rows: np.ndarray) -> np.ndarray:
    """(rows, members, classes). Each member learns from its own resampling of each class."""
    lesson, scratch = standard_lesson(plan.snapshot, scorer.options.seed), bench.scratch()
    votes = []
    for member in range(COMMITTEE):
        generator = np.random.default_rng([scorer.options.seed, member])
        groups = [np.flatnonzero(lesson.labels == number) for number in np.unique(lesson.labels)]
        drawn = np.concatenate([generator.choice(group, len(group)) for group in groups])
        options = scorer.options.model_copy(update={"seed": int(generator.integers(2**31))})
        model, _ = scratch.model(replace(lesson, rows=lesson.rows[drawn], labels=lesson.labels[drawn]), options)
        votes.append(scratch.scores(model, rows).logits)
    return np.stack(votes, axis=1)


def vector_space(bench: Workbench, plan: Plan) -> Callable[[np.ndarray], Vectors]:
    """The scorer's embeddings if it has any, else TF-IDF. Nothing is computed until a strategy asks."""

    @cache
    def space() -> Callable[[np.ndarray], Vectors]:
        rows = plan.rows if plan.pruning else np.r_[plan.rows, plan.snapshot.rows(Split.TRAIN)]
        sample = bench.corpus.sample(rows, SPACE_SAMPLE)
        if not (plan.scorer and plan.scorer.embeds):
            return tfidf_space(bench.corpus, sample)
        # What all of a pool's embeddings have in common says nothing about how its texts differ.
        embeddings = embeddings_for(plan.scorer.options.kind, plan.scorer.options.encoder, bench.corpus)
        centre = embeddings(sample).mean(axis=0)
        return lambda wanted: encoders.unit_rows(embeddings(wanted) - centre)

    return lambda rows: space()(rows)
