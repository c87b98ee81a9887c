"""The loop with people who slip, and with a class that is rare. Every answer is counted."""

from collections import Counter, defaultdict
from collections.abc import Callable
from itertools import cycle
from pathlib import Path
from typing import Any
from unittest.mock import patch

import numpy as np

from benchmarks.datasets import load
from benchmarks.pools import open_store
from benchmarks.quality import NamedRuns
from benchmarks.quality.finishing import ROUND, Finishing, Project
from benchmarks.quality.own_model import with_names
from entropick.services.jobs.finishing import small_classes
from entropick.services.jobs.selection.job import SelectionJob

PEOPLE, SLIP = ("first", "second", "third"), 0.1
THINNED_POOL, THINNED_COUNT = 3000, 30
# From an item's id and how many have answered it, to the next person's answer
Answering = Callable[[str, int], str]


def finish_as_team(project: Project, answer: Answering) -> dict:
    """People take turns. A reviewer settles what all three have answered in different ways."""
    answers: dict[str, list[str]] = defaultdict(list)

    def save(ids: list[str], name: str, **fields: Any) -> None:
        for item_id in ids:
            answers[item_id].append(answer(item_id, len(answers[item_id])))
        project.save({item_id: answers[item_id][-1] for item_id in ids}, name, **fields)

    for name in cycle(PEOPLE):
        _, batch = project.run(SelectionJob, size=ROUND, purpose="finish", annotator=name, seed=project.seed)
        if (progress := batch.progress).done:
            break
        save(batch.ids, name)
        all_differ = [item_id for item_id, given in answers.items() if len(set(given)) == len(given) == len(PEOPLE)]
        save(all_differ, "reviewer", final=True)

    labels = project.delivered(progress.completion)
    wrong, total = np.mean([label != project.truth[item_id] for item_id, label in labels.items()]), progress.total_error
    return {
        "answers": 100 * sum(map(len, answers.values())) / len(labels),
        "all wrong": 100 * wrong,
        "total_error": 100 * total.estimate,
        "covered": 100 * (total.low <= wrong <= total.high),
        "people_error": 100 * progress.people_error.estimate,
    }


class Teams(Finishing):
    def with_slips(self, seed: int, slip: float) -> dict:
        project, generator = self._project(seed), np.random.default_rng([seed, len(self.items[0]["text"])])
        classes = sorted(set(project.truth.values()))

        def answer(item_id: str, _earlier: int) -> str:
            truth = project.truth[item_id]
            return generator.choice([name for name in classes if name != truth]) if generator.random() < slip else truth

        return finish_as_team(project, answer)

    def runs(self, seed: int) -> NamedRuns:
        yield "three who slip", lambda: self.with_slips(seed, SLIP)


class FlawlessTeams(Teams):
    def runs(self, seed: int) -> NamedRuns:
        yield "three flawless", lambda: self.with_slips(seed, 0)


class RealAnnotators(Finishing):
    """Each person who is asked gives the next of a text's real answers. The truth is the majority of them all."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.store, items = open_store(work, encoder=False), load(data, name)
        self.answers = {item["id"]: [own["label"] for own in item["annotations"]] for item in items}
        self.items = [item | {"label": Counter(self.answers[item["id"]]).most_common(1)[0][0]} for item in items]

    def replayed(self, seed: int) -> dict:
        generator = np.random.default_rng(seed)
        shuffled = {item_id: generator.permutation(given).tolist() for item_id, given in self.answers.items()}
        return finish_as_team(self._project(seed), lambda key, earlier: shuffled[key][earlier % len(shuffled[key])])

    def runs(self, seed: int) -> NamedRuns:
        yield "replayed", lambda: self.replayed(seed)


class RareClass(Finishing):
    """Each seed thins another class, but for sms_spam, where it is spam."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.store, self.all_items = open_store(work, encoder=False), with_names(load(data, name))

    def thinned(self, seed: int) -> dict:
        generator = np.random.default_rng(seed)
        classes = sorted({item["label"] for item in self.all_items})
        rare = "spam" if "spam" in classes else classes[seed % len(classes)]
        shuffled = [self.all_items[row] for row in generator.permutation(len(self.all_items))]
        kept = [item for item in shuffled if item["label"] == rare][:THINNED_COUNT]
        self.items = kept + [item for item in shuffled if item["label"] != rare][: THINNED_POOL - THINNED_COUNT]

        project = self._project(seed)
        progress = project.run_loop()[-1]
        labels = project.delivered(progress.completion)
        missed = sum(labels[item["id"]] != rare for item in kept)
        [reported] = [own.missed for own in progress.classes if own.name == rare]
        return {
            "read": 100 * progress.answers / len(labels),
            "recall": 100 - 100 * missed / len(kept),
            "missed": missed,
            "missed, estimated": reported.estimate,
            "covered": 100 * (reported.low <= missed <= reported.high),
        }

    def runs(self, seed: int) -> NamedRuns:
        yield "loop", lambda: self.thinned(seed)
        with patch.object(small_classes, "SMALL_OF_POOL", 0):
            yield "with no search", lambda: self.thinned(seed)
