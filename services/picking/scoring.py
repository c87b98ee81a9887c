"""Work out what a plan's strategy needs to know about the candidates: scores, votes, vectors and likeness."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..dataset.snapshot import Snapshot
from ..dataset.training_sets import TrainingSet, cross_validation_folds, default_training_set, make_training_set
from ..finding.ranker import Examples, Ranker
from ..items import Split, normalized_label
from ..models.choice import Scorer
from ..models.encoder.reference import EncoderOptions
from ..models.estimator import Estimator
from ..models.hybrid.pool_shape import name_phrases
from ..models.hybrid.vectors import pretrained
from ..models.trained import Scores, TrainedModel, UsedModel
from ..models.trainer import Trainer, judging_folds, with_validation
from ..tasks.task import Task
from ..text.corpus import Corpus
from ..text.embeddings import unit_rows
from ..text.geometry import Vectors
from ..text.tfidf import tfidf_space
from .plan import Plan

COMMITTEE_SIZE = 5
SPACE_SAMPLE, CENTRE_SAMPLE = 5000, 500
# So many unread texts stand in as texts of other classes, which nearly all of them are.
BACKGROUND_SIZE = 100


@dataclass(frozen=True)
class Scored:
    """The scores of a plan's rows, and the model behind them. With no model, the logits have no columns."""

    scores: Scores
    classes: list[str]
    task: Task
    model: UsedModel | None
    trained: TrainedModel | None = None  # where one model gave all the scores

    @property
    def temperature(self) -> float:
        return (self.model and self.model.temperature) or 1.0


def score_plan(trainer: Trainer, plan: Plan) -> Scored:
    snapshot, estimator = plan.snapshot, _scoring_estimator(plan)
    if estimator is None:
        return Scored(Scores.all_known(np.empty((len(plan.rows), 0))), snapshot.classes, snapshot.task, None)
    if not (plan.pruning and estimator.learns):
        model = trainer.model(estimator, training_set_of(plan, estimator))
        scores = trainer.item_scores(estimator, model, plan.rows)
        return Scored(scores, model.classes, model.task, trainer.describe(model), model)

    # Each item is scored by a model that did not train on it. The first of those is described, with the quality of all.
    scores, models = trainer.out_of_fold(estimator, pruning_folds(plan.snapshot, estimator))
    metrics = with_validation(models[0], scores.logits, snapshot.memberships(plan.rows))
    described = trainer.describe(replace(models[0], metrics=metrics))
    described.folds = len(models)
    return Scored(scores, snapshot.classes, models[0].task, described)


def train_for_plan(trainer: Trainer, plan: Plan) -> list[tuple[TrainedModel, np.ndarray]]:
    """Train and store the models that `score_plan` will use. Give each with the rows that it will score."""
    estimator = _scoring_estimator(plan)
    if estimator is None or not estimator.learns:
        return []
    if plan.pruning:
        folds = pruning_folds(plan.snapshot, estimator)
        return [(trainer.model(estimator, fold), fold.validation_rows) for fold in folds]
    return [(trainer.model(estimator, training_set_of(plan, estimator)), plan.rows)]


def training_set_of(plan: Plan, estimator: Estimator) -> TrainingSet:
    return default_training_set(plan.snapshot, estimator.seed, estimator.traits.least_labels_to_hold_out)


def _scoring_estimator(plan: Plan) -> Estimator | None:
    if plan.scorer is None or not plan.uses_scores:
        return None
    estimator = plan.scorer.estimator
    # With nothing to pick, a quick model is still worth training, because it predicts for labeling tools.
    serves_tools = estimator.traits.reads_texts and not estimator.traits.slow_to_fit
    return estimator if len(plan.rows) or serves_tools else None


def pruning_folds(snapshot: Snapshot, estimator: Estimator) -> list[TrainingSet]:
    return cross_validation_folds(snapshot, snapshot.rows(Split.TRAIN), judging_folds(estimator), estimator.seed)


def committee_votes(trainer: Trainer, plan: Plan, estimator: Estimator, rows: np.ndarray) -> np.ndarray:
    """Return logits of (rows, members, classes). Each member learns from its own bootstrap sample of each class."""
    training_set = training_set_of(plan, estimator)
    strata = training_set.task.strata(training_set.labels)
    by_class = [np.flatnonzero(strata == number) for number in np.unique(strata)]
    trainer = trainer.without_storing()
    votes = []
    for member in range(COMMITTEE_SIZE):
        generator = np.random.default_rng([estimator.seed, member])
        drawn = np.concatenate([generator.choice(positions, len(positions)) for positions in by_class])
        resampled = replace(training_set, rows=training_set.rows[drawn], labels=training_set.labels[drawn])
        model = trainer.model(replace(estimator, seed=int(generator.integers(2**31))), resampled)
        votes.append(trainer.scores(model, rows).logits)
    return np.stack(votes, axis=1)


def vector_space(corpus: Corpus, plan: Plan, *, dense: bool) -> Callable[[np.ndarray], Vectors]:
    """Return a function from rows to the scorer's dense vectors if it has any, or to TF-IDF. It works when called."""

    @cache
    def space() -> Callable[[np.ndarray], Vectors]:
        rows = plan.rows if plan.pruning else np.r_[plan.rows, plan.snapshot.rows(Split.TRAIN)]
        sample = corpus.sample(rows, SPACE_SAMPLE)
        embeddings = plan.scorer.estimator.embed(corpus) if dense and plan.scorer else None
        if embeddings is None:
            return tfidf_space(corpus, sample)
        # What all of a pool's embeddings have in common says nothing about how its texts differ.
        centre = embeddings(sample if plan.uses_embeddings else sample[:CENTRE_SAMPLE]).mean(axis=0)
        return lambda wanted: unit_rows(embeddings(wanted) - centre)

    return lambda rows: space()(rows)


def likeness_to_target(corpus: Corpus, plan: Plan, scored: Scored) -> np.ndarray:
    """For purpose find, score how like the target each of the plan's rows is."""
    target, columns = plan.target or "", [normalized_label(name) for name in scored.classes]
    if plan.finds_by_scorer and len(plan.rows):
        column = np.full(len(plan.rows), columns.index(normalized_label(target)))
        return scored.task.log_probability_of(scored.scores.logits, column)

    return likeness_to_class(corpus, plan.snapshot, target, plan.rows, plan.scorer, plan.options.seed)


def likeness_to_class(
    corpus: Corpus, snapshot: Snapshot, name: str, rows: np.ndarray, scorer: Scorer | None, seed: int
) -> np.ndarray:
    """Score rising rows with the finder's own ranker. It takes the scorer's encoder, if that has one."""
    options = scorer.estimator.options if scorer else None
    encoder = options.encoder if isinstance(options, EncoderOptions) else None
    ranker = corpus.derived(f"ranker {encoder}", lambda: Ranker(corpus, pretrained(encoder, corpus.settings)))
    return ranker.scores(_examples(snapshot, name, rows, seed), rows)


def _examples(snapshot: Snapshot, target: str, unread_rows: np.ndarray, seed: int) -> Examples:
    position = snapshot.classes.index(target)
    labeled = make_training_set(snapshot, snapshot.rows(Split.TRAIN)).rows
    is_target = snapshot.has_class(target)[labeled]

    # In a small pool, many of the class would be taught as the opposite.
    background_size = min(BACKGROUND_SIZE, len(unread_rows) // 10 + 1) if is_target.any() else 0
    background = snapshot.shuffled(unread_rows, seed, len(labeled))[:background_size]

    # A name such as "include" misleads, so it only counts until there is something better.
    description = snapshot.named_classes.get(target)
    phrase = description or ("" if is_target.any() else name_phrases(snapshot.classes)[position])
    return Examples(np.r_[labeled, background], np.r_[is_target, np.zeros(len(background), bool)], phrase)
