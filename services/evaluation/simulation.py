"""Make a strategy's picks as a user would get them, through the selector, with the candidates' labels hidden."""

from dataclasses import dataclass

import numpy as np

from entropick.services.errors import InvalidError
from entropick.services.evaluation.splits import Splits
from entropick.services.options import EvaluationOptions, ModelOptions, Purpose, SelectionOptions
from entropick.services.selection.plan import Plan, can_learn, make_plan
from entropick.services.selection.scoring import Scored, score_plan, settle
from entropick.services.selection.selector import choose
from entropick.services.store.snapshots import Snapshot
from entropick.services.strategies.registry import STRATEGIES
from entropick.services.training.workbench import Workbench


def derived_seed(*parts: int | str) -> int:
    numbers = [part if isinstance(part, int) else int.from_bytes(part.encode()) for part in parts]
    return int(np.random.SeedSequence(numbers).generate_state(1)[0])


@dataclass(frozen=True)
class Simulation:
    bench: Workbench
    snapshot: Snapshot
    splits: Splits
    purpose: Purpose
    options: EvaluationOptions

    def request(self, strategy: str, size: int, seed: int, model: ModelOptions | None) -> SelectionOptions:
        baseline = strategy == "random"
        return SelectionOptions(
            size=size,
            strategy=strategy,
            purpose=self.purpose,
            model=None if baseline else model,
            seed=seed,
            balance=None if baseline else self.options.balance,
            duplicates=self.options.duplicates,
            max_share=self.options.max_share,
        )

    def plan(self, request: SelectionOptions) -> Plan:
        return settle(
            self.bench, make_plan(self.snapshot.recast(**vars(self.splits)), request, self.bench.corpus.settings)
        )

    def reference(self, strategies: list[str]) -> tuple[Plan, Scored] | None:
        """The scores by which the report describes candidates and picks: CNN-1's, if a paper's strategy is tried."""
        scoring = [name for name in strategies if name == "auto" or STRATEGIES[name].needs_model]
        if not scoring or not can_learn(self.snapshot, self.splits.train):
            return None
        strategy = min(scoring, key=lambda name: "entropy" not in name)
        plan = self.plan(self.request(strategy, 1, self.options.seed, self.options.model))
        return plan, score_plan(self.bench, plan)

    def select_once(self, strategy: str, size: int, repeat: int) -> tuple[np.ndarray, str]:
        """Every repeat gets a strategy's same picks, as in the paper, and new random ones. With them, what ran."""
        seed = derived_seed(self.options.seed, repeat) if strategy == "random" else self.options.seed
        request = self.request(strategy, size, seed, self.options.model)
        plan = self.plan(request)
        return choose(self.bench, plan, request, fill=True).rows, plan.strategy

    def label_round(self, strategy: str, size: int, repeat: int, picks: np.ndarray) -> tuple[np.ndarray, str]:
        """The next batch of a labeling loop that has made `picks`, and the strategy that ran."""
        seed = derived_seed(self.options.seed, repeat, strategy)
        model = (self.options.model or ModelOptions()).model_copy(update={"seed": seed})
        train = np.r_[self.splits.train, picks]
        # The loop does not get the validation items, so nothing in it can adapt to them.
        state = self.snapshot.recast(train, train[:0], np.setdiff1d(self.splits.candidates, picks))
        request = self.request(strategy, size, seed, model)
        try:
            plan = make_plan(state, request, self.bench.corpus.settings)
        except InvalidError as error:
            if error.code != "two_classes_needed":
                raise
            request = self.request("random", size, seed, None)
            plan = make_plan(state, request, self.bench.corpus.settings)
        return choose(self.bench.scratch(), plan, request, fill=True).rows, plan.strategy
