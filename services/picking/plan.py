"""Decide what a request means for a pool. This reads no text, so the API does it too, and refuses what cannot work."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ..dataset.snapshot import NO_LABEL, NO_ROWS, Snapshot
from ..errors import InvalidError, Notice, listed, quoted
from ..finding.batches import LIKELIEST
from ..items import Split, label_key, normalized_label
from ..models.choice import Scorer, choose_scorer, confirm_scorer, unused_vectors
from ..models.estimator import Estimator
from ..models.memory_limits import BYTES_TO_JUDGE, BYTES_TO_RANK, check_score_size
from ..models.registry import ModelOptions
from ..settings import Settings
from ..strategies.registry import STRATEGIES, Strategy
from ..tasks.task import Task
from ..text.corpus import Corpus
from .options import PickOptions

# The one that finds is no choice in a request.
ALL_STRATEGIES = STRATEGIES | {"likeliest": LIKELIEST}


Choice = tuple[str, str]  # a strategy's name, and the reason for it


@dataclass(frozen=True)
class Situation:
    """What strategy auto goes by."""

    scorer: Estimator
    can_score: bool
    size: int
    candidate_count: int


@dataclass(frozen=True)
class Aim:
    """What picking needs to know of a purpose."""

    purpose: str
    auto_strategy: Callable[[Situation], Choice]
    joins_labels: bool = True  # Otherwise the picks are all that a model will learn from.
    prunes_once_used_up: Callable[[Snapshot], bool] = lambda _snapshot: False

    def is_pruning(self, snapshot: Snapshot, options: PickOptions) -> bool:
        """Tell whether the picks come from the labeled items."""
        return options.prune or (not len(snapshot.rows(Split.CANDIDATE)) and self.prunes_once_used_up(snapshot))


@dataclass(frozen=True)
class Plan:
    options: PickOptions
    snapshot: Snapshot  # without the candidates' labels
    rows: np.ndarray  # the rows that may be picked, in rising order
    pruning: bool  # whether those rows are the labeled ones
    aim: Aim
    strategy_name: str
    strategy_reason: str
    balance: bool
    scorer: Scorer | None  # None where the strategy needs neither scores nor vectors
    uses_scores: bool
    warnings: list[Notice]
    # These two are for purpose find.
    target: str | None = None  # as the pool spells it
    reads_since_find: int = 0  # the texts that were read since the last find

    @property
    def strategy(self) -> Strategy:
        return ALL_STRATEGIES[self.strategy_name]

    @property
    def finds_by_scorer(self) -> bool:
        """Otherwise, finding has a ranker of its own, and the scorer only describes the picks."""
        if not (self.uses_scores and self.scorer and self.target):
            return False
        estimator = self.scorer.estimator
        classes = estimator.inputs.predicted_classes(self.snapshot.classes)
        predicts_target = normalized_label(self.target) in label_key(classes)
        is_named = self.options.model is not None and self.options.model.kind != "auto"
        return predicts_target and (is_named or not estimator.traits.reads_texts)

    @property
    def uses_embeddings(self) -> bool:
        return self.scorer is not None and self.scorer.estimator.inputs.has_embeddings

    @property
    def reason(self) -> str:
        if self.scorer is None or (self.target and not self.finds_by_scorer):
            return self.strategy_reason
        if self.uses_scores:
            return f"{self.strategy_reason} {self.scorer.reason}"
        estimator = self.scorer.estimator
        vectors = f"the {estimator.kind} scorer's embeddings" if estimator.inputs.has_embeddings else "TF-IDF"
        if self.strategy_name == "blend" and estimator.traits.strategy_for_labeling == "blend":
            vectors = "their words and their pretrained vectors"
        return f"{self.strategy_reason} Texts are compared by {vectors}."

    def with_size(self, size: int) -> "Plan":
        return replace(self, options=self.options.model_copy(update={"size": size}))

    def eligible_rows(self, excluded: np.ndarray = NO_ROWS) -> np.ndarray:
        """Return the rows that may be picked, in the seeded order that breaks ties."""
        snapshot = self.snapshot
        rows = snapshot.shuffled(self.rows[~np.isin(self.rows, excluded)], self.options.seed)
        if self.options.duplicates == "keep":
            return rows
        hashes = snapshot.text_hashes[rows]
        _, firsts = np.unique(hashes, return_index=True)  # (distinct texts,) positions in `rows`
        if not self.pruning:
            labeled_hashes = snapshot.text_hashes[snapshot.rows(Split.TRAIN)]
            firsts = firsts[~np.isin(hashes[firsts], labeled_hashes)]
        return rows[np.sort(firsts)]


def make_plan(snapshot: Snapshot, options: PickOptions, aim: Aim, settings: Settings) -> Plan:
    candidates, pruning = snapshot.rows(Split.CANDIDATE), aim.is_pruning(snapshot, options)
    snapshot, target = with_named_target(snapshot, options.target) if options.target else (snapshot, None)
    snapshot = snapshot.without_candidate_labels()  # Nothing from here on may see them.
    train_rows = snapshot.rows(Split.TRAIN)
    rows = train_rows if pruning else candidates
    named = STRATEGIES.get(options.strategy)
    require_task(options.strategy, snapshot.task)
    scorer = scorer_for(snapshot, rows, options, settings)
    estimator = scorer.estimator
    can_guess = not estimator.inputs.needs_labels and not (pruning and estimator.learns)
    can_score = can_guess or snapshot.can_learn_from(train_rows)

    name, reason = options.strategy, "The request named this strategy."
    if named is None:
        name, reason = _auto_strategy(aim, Situation(estimator, can_score, options.size, len(rows)), snapshot.task)
    strategy = ALL_STRATEGIES[name]
    balance = strategy.balanced_by_default if options.balance is None else options.balance
    if named is None and not can_score:
        balance = False
    if (strategy.needs_model or balance) and not can_score:
        raise _two_classes_needed(snapshot, f"{name} with balance" if options.balance else name)
    if "committee" in strategy.needs:
        _require_committee(name, snapshot, estimator, pruning=pruning)
    wants_scores = strategy.needs_model or strategy.uses_model_if_any or balance or options.model is not None
    uses_scores = can_score and wants_scores

    plan = Plan(
        options=options,
        snapshot=snapshot,
        rows=rows,
        pruning=pruning,
        aim=aim,
        strategy_name=name,
        strategy_reason=reason,
        balance=balance,
        scorer=scorer if uses_scores or "vectors" in strategy.needs else None,
        uses_scores=uses_scores,
        warnings=[],
        target=target,
    )
    _check_memory(plan, estimator, settings)
    return replace(plan, warnings=_warnings(plan, scorer, can_score=can_score))


def _warnings(plan: Plan, scorer: Scorer, *, can_score: bool) -> list[Notice]:
    snapshot, name, purpose = plan.snapshot, plan.strategy_name, plan.aim.purpose
    named = STRATEGIES.get(plan.options.strategy)
    warnings = []
    if named is None and not can_score and len(plan.rows) and not plan.target:
        warnings.append(Notice("cold_start", plan.strategy_reason))
    if not (named and named.from_paper) and not plan.options.model:
        warnings += unused_vectors(scorer, snapshot, plan.rows)
    if named and purpose not in named.good_for:
        detail = f"{name} tends to do worse than random for purpose {purpose}. Strategy auto follows the purpose."
        warnings.append(Notice("strategy_poor_for_purpose", detail, strategy=name, purpose=purpose))
    if plan.uses_scores and scorer.estimator.learns and not plan.target:
        warnings += classes_without_examples(snapshot, snapshot.rows(Split.TRAIN), scorer.estimator)
    return warnings


def with_named_target(snapshot: Snapshot, target: str) -> tuple[Snapshot, str]:
    """Return the pool and the target's name there. The request has named that class, so it is no secret."""
    [position] = snapshot.positions_of_classes([target])
    if position == NO_LABEL:
        known = listed(snapshot.classes) or "it has none"
        detail = f"The target {quoted(target)} is not one of the pool's classes: {known}."
        remedy = "Add it to the classes, best with a description."
        raise InvalidError("unknown_class", f"{detail} {remedy}", label=target, classes=snapshot.classes)
    name = snapshot.classes[position]
    return replace(snapshot, named_classes={name: None} | snapshot.named_classes), name


def scorer_for(snapshot: Snapshot, rows: np.ndarray, options: PickOptions, settings: Settings) -> Scorer:
    as_in_paper = options.strategy in STRATEGIES and STRATEGIES[options.strategy].from_paper
    return choose_scorer(snapshot, rows, options.model or ModelOptions(), settings, as_in_paper=as_in_paper)


def _require_committee(name: str, snapshot: Snapshot, estimator: Estimator, *, pruning: bool) -> None:
    if estimator.learns and not snapshot.can_learn_from(snapshot.rows(Split.TRAIN)):
        raise _two_classes_needed(snapshot, name)
    if pruning or not estimator.learns:
        detail = f"{name} trains a committee on the train items, so it can neither prune them nor use the items' own"
        raise InvalidError(
            "committee_impossible", f"{detail} probabilities. Use margin, or another model.", strategy=name
        )


def confirm_plan(plan: Plan, corpus: Corpus) -> Plan:
    """In a worker, which can look at the texts, settle the scorer."""
    if plan.scorer is None or plan.scorer.is_confirmed:
        return plan
    scorer = confirm_scorer(plan.scorer, corpus, plan.rows)
    return replace(plan, scorer=scorer, warnings=[*plan.warnings, *scorer.warnings])


def _auto_strategy(aim: Aim, situation: Situation, task: Task) -> Choice:
    name, reason = aim.auto_strategy(situation)
    if task.name in ALL_STRATEGIES[name].tasks:
        return name, reason
    seeking = "Half of the picks seek the classes with the fewest labels, and half are spread over the other texts."
    return "scarce_classes", seeking if situation.can_score else reason


def spreading_strategy(situation: Situation) -> Choice:
    """Choose the strategy that spreads the picks over the unsure items, or over all while there is no model."""
    # Similar embeddings mean similar texts, whereas with TF-IDF each word's weight must be learned.
    usual = "coverage" if situation.scorer.inputs.has_embeddings else "variance_reduction"
    name = situation.scorer.traits.strategy_for_labeling or usual
    if not situation.can_score:
        return name, "Cold start: a model needs labels of two classes, so this batch covers the pool's topics."
    return name, "The picks will join your labels, so they are varied texts that the model should learn most from."


def classes_without_examples(snapshot: Snapshot, train_rows: np.ndarray, estimator: Estimator) -> list[Notice]:
    missing = [snapshot.classes[number] for number in np.flatnonzero(snapshot.class_counts(train_rows) == 0)]
    detail = f"The model has no example of {listed(missing)} to learn from, so it never guesses that."
    if estimator.traits.predicts_classes_without_examples:
        detail = f"The model has no example of {listed(missing)} yet, so it goes by names and any suggestions."
    return [Notice("class_without_examples", detail, classes=missing)] if missing else []


def _check_memory(plan: Plan, estimator: Estimator, settings: Settings) -> None:
    judges_labels = plan.pruning or "committee" in plan.strategy.needs
    check_score_size(
        settings,
        items=int((plan.snapshot.splits != Split.SKIPPED).sum()),
        classes=len(estimator.inputs.predicted_classes(plan.snapshot.classes)) if plan.uses_scores else 0,
        picks=min(plan.options.size, len(plan.rows)),
        bytes_per_score=BYTES_TO_JUDGE if judges_labels else BYTES_TO_RANK,
    )


def require_task(name: str, task: Task) -> None:
    if name == "auto" or task.name in STRATEGIES[name].tasks:
        return
    alternative = "least_confidence" if "label" in STRATEGIES[name].good_for else "confident"
    detail = f"{name} cannot serve a {task.name.replace('_', '-')} pool."
    raise InvalidError(
        "not_for_this_task", f"{detail} Use strategy auto, or {alternative}.", strategy=name, task=task.name
    )


def _two_classes_needed(snapshot: Snapshot, what: str) -> InvalidError:
    present = [snapshot.classes[number] for number in np.flatnonzero(snapshot.class_counts(snapshot.rows(Split.TRAIN)))]
    found = "no labels"
    if present:
        found = f"only {listed(present)}" if len(present) == 1 else "one text"
    detail = (
        f"{what} needs examples of at least two classes, and this pool has {found}. Label more texts, or use "
        "strategy auto, which can start without labels."
    )
    if snapshot.provided.has_probabilities.any():
        detail += " To use the items' own probabilities, choose the model of kind provided."
    return InvalidError("two_classes_needed", detail, strategy=what, classes=present)
