"""Make a strategy's picks as a user would get them: through a plan, with the labels hidden unless it prunes."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np

from ...dataset.snapshot import NO_ROWS, Snapshot
from ...errors import InvalidError
from ...models.registry import ModelOptions
from ...models.trained import TrainedModel
from ...models.trainer import Trainer
from ...picking.options import PickOptions
from ...picking.picker import Picks, pick
from ...picking.plan import Aim, Plan, confirm_plan, make_plan
from ...strategies.registry import STRATEGIES
from .request import EvaluationOptions
from .splits import Splits


def derived_seed(*inputs: int | str) -> int:
    numbers = [value if isinstance(value, int) else int.from_bytes(value.encode()) for value in inputs]
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])


@dataclass
class ModelsInMemory:
    """A store for scorers that one job reuses. In the pool's store, so many would push the user's own models out."""

    scope: str
    models: dict[str, TrainedModel] = field(default_factory=dict)

    def get_or_train(self, model_id: str, train: Callable[[], TrainedModel]) -> TrainedModel:
        if model_id not in self.models:
            self.models[model_id] = train()
        return self.models[model_id]


@dataclass(frozen=True)
class Simulation:
    trainer: Trainer
    snapshot: Snapshot
    splits: Splits
    aim: Aim
    options: EvaluationOptions

    def plan(self, strategy: str) -> Plan:
        """Plan one selection from the evaluation's own splits."""
        return self._plan(self.splits, strategy, 1, self.options.seed, self.options.model)

    def reference_plan(self, strategies: list[str]) -> Plan | None:
        """Plan the scores by which the report describes picks. They are CNN-1's if a strategy of the paper is tried."""
        scoring = [name for name in strategies if name == "auto" or STRATEGIES[name].needs_model]
        if not scoring or not self.snapshot.can_learn_from(self.splits.train):
            return None
        from_paper = [name for name in scoring if name != "auto" and STRATEGIES[name].from_paper]
        return self.plan((from_paper or scoring)[0])

    def select_once(self, strategy: str, size: int, repeat: int) -> Picks:
        """As in the paper, a strategy makes the same picks from the same splits, and only random draws anew."""
        seed = derived_seed(self.options.seed, repeat) if strategy == "random" else self.options.seed
        return pick(self.trainer, self._plan(self.splits, strategy, size, seed, self.options.model), fill=True)

    def select_each_size(self, strategy: str, sizes: list[int], repeat: int) -> list[Picks]:
        """The scorers are trained once for all sizes, and then dropped."""
        scope = self.trainer.model_store.scope if self.trainer.model_store else ""
        simulation = replace(self, trainer=Trainer(self.trainer.corpus, ModelsInMemory(scope)))
        return [simulation.select_once(strategy, size, repeat) for size in sizes]

    def label_round(self, strategy: str, size: int, repeat: int, picked_rows: np.ndarray) -> Picks:
        """Pick the next batch of a labeling loop. A strategy that cannot start yet picks at random."""
        seed = derived_seed(self.options.seed, repeat, strategy)
        model = self.options.model_or_default.model_copy(update={"seed": seed})
        # The loop does not get the validation items, so nothing in it can adapt to them.
        splits = Splits(
            np.r_[self.splits.train, picked_rows], NO_ROWS, np.setdiff1d(self.splits.candidates, picked_rows)
        )
        try:
            plan = self._plan(splits, strategy, size, seed, model)
        except InvalidError as error:
            if error.code != "two_classes_needed":
                raise
            plan = self._plan(splits, "random", size, seed, None)
        return pick(self.trainer.without_storing(), plan, fill=True)

    def _plan(self, splits: Splits, strategy: str, size: int, seed: int, model: ModelOptions | None) -> Plan:
        is_baseline, corpus = strategy == "random", self.trainer.corpus
        options = PickOptions(
            size=size,
            strategy=strategy,
            model=None if is_baseline else model,
            seed=seed,
            balance=None if is_baseline else self.options.balance,
            duplicates=self.options.duplicates,
            max_share=self.options.max_share,
            prune=bool(self.options.prune),
        )
        snapshot = splits.for_picking(self.snapshot, self.options)
        return confirm_plan(make_plan(snapshot, options, self.aim, corpus.settings), corpus)
