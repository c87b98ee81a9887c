"""Make a strategy's picks as a user would get them, through the selector, with the candidates' labels hidden."""

from dataclasses import dataclass

import numpy as np

from entropick.services.evaluation.design import Splits
from entropick.services.options import EvaluationOptions, ModelOptions, Purpose, SelectionOptions
from entropick.services.selection.plan import Plan, can_learn, make_plan
from entropick.services.selection.selector import choose
from entropick.services.selection.strategies import STRATEGIES
from entropick.services.store.snapshots import Snapshot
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
        return make_plan(self.snapshot.recast(**vars(self.splits)), request)

    def select_once(self, strategy: str, size: int, repeat: int) -> np.ndarray:
        """Every repeat gets a strategy's same picks, as in the paper, and new random ones."""
        seed = derived_seed(self.options.seed, repeat) if strategy == "random" else self.options.seed
        request = self.request(strategy, size, seed, self.options.model)
        plan = self.plan(request)
        return plan.rows[choose(self.bench, plan, request).picks]

    def label_up_to(self, strategy: str, size: int, repeat: int, picks: np.ndarray, round_size: int) -> np.ndarray:
        """Go on with a labeling loop that has made `picks`."""
        seed = derived_seed(self.options.seed, repeat, strategy)
        model = (self.options.model or ModelOptions()).model_copy(update={"seed": seed})
        while len(picks) < size:
            train = np.r_[self.splits.train, picks]
            # The loop does not get the validation items, so nothing in it can adapt to them.
            state = self.snapshot.recast(train, train[:0], np.setdiff1d(self.splits.candidates, picks))
            stuck = (
                strategy != "auto"
                and (STRATEGIES[strategy].needs_model or self.options.balance)
                and not can_learn(state, train)
            )
            request = self.request("random" if stuck else strategy, min(round_size, size - len(picks)), seed, model)
            plan = make_plan(state, request)
            batch = plan.rows[choose(self.bench.scratch(), plan, request).picks]
            if not len(batch):
                break
            picks = np.r_[picks, batch]
        return picks
