"""A finished pool that gets more texts every week, and sometimes a class that it has not seen."""

import io
from pathlib import Path

import numpy as np

from benchmarks.datasets import Items, as_jsonl, load
from benchmarks.pools import open_store
from benchmarks.quality import NamedRuns
from benchmarks.quality.finishing import ROUND, Finishing, Project
from benchmarks.quality.own_model import with_names
from entropick.services.jobs.finishing.progress import PoolProgress
from entropick.services.models.hybrid.vectors import pretrained
from entropick.services.pools import editing
from entropick.services.pools.uploads import add_items
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload
from entropick.services.text.corpus import Corpus
from entropick.services.topics.novelty import new_group

FIRST, WEEKLY, WEEKS, NEW_FRACTION = 3000, 1000, 4, 0.04


def add(project: Project, items: Items) -> None:
    project.truth |= {item["id"]: item["label"] for item in items}
    upload = Upload(io.BytesIO(as_jsonl([{"id": item["id"], "text": item["text"]} for item in items])))
    add_items(project.store, project.pool_id, upload, TableOptions(), None)


def has_warned(progress: PoolProgress) -> bool:
    return any(warning.code == "new_topic" for warning in progress.warnings)


class Weeks(Finishing):
    """A set that is too small for all the weeks starts with fewer texts."""

    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.store, self.all_items = open_store(work, encoder=False), with_names(load(data, name))

    def shuffled(self, seed: int) -> Items:
        return [self.all_items[row] for row in np.random.default_rng(seed).permutation(len(self.all_items))]

    def four_weeks(self, seed: int) -> dict:
        items = self.shuffled(seed)
        first = min(FIRST, len(items) - WEEKS * WEEKLY)
        self.items = items[:first]
        project = self._project(seed)
        labels, read, changed, alarms = project.delivered(project.run_loop()[-1].completion), [], 0, 0
        for start in range(first, first + WEEKS * WEEKLY, WEEKLY):
            add(project, items[start : start + WEEKLY])
            progress, before = project.run_loop()[-1], labels
            labels = project.delivered(progress.completion)
            read.append(100 * progress.answers / WEEKLY)
            changed += sum(labels[item_id] != label for item_id, label in before.items())
            alarms += has_warned(progress)
        wrong = np.mean([label != project.truth[item_id] for item_id, label in labels.items()])
        figures = {"read from week 2": np.mean(read[1:]), "week 1": read[0], "changed": changed, "alarms": alarms}
        return figures | {"wrong": 100 * wrong, "bound": 100 * progress.error_bound}

    def runs(self, seed: int) -> NamedRuns:
        yield "loop", lambda: self.four_weeks(seed)


class NewClass(Weeks):
    """Each seed holds another class back, until it is 4% of a week."""

    def split(self, seed: int) -> tuple[str, Items, Items, Items]:
        """Return the class, the first texts, a week that has it, and one that has not."""
        items, count = self.shuffled(seed), round(NEW_FRACTION * WEEKLY)
        unseen = np.random.default_rng(seed).choice(sorted({item["label"] for item in items}))
        new = [item for item in items if item["label"] == unseen][:count]
        others = [item for item in items if item["label"] != unseen]
        week = others[FIRST : FIRST + WEEKLY]
        return str(unseen), others[:FIRST], new + week[count:], week

    def noticed(self, seed: int) -> dict:
        """The test alone, which is quick enough for many seeds."""
        _, first, *weeks = self.split(seed)
        warned = []
        for week in weeks:
            corpus = Corpus.from_texts([item["text"] for item in first + week])
            earlier, added = np.split(np.arange(len(corpus)), [len(first)])
            warned.append(new_group(corpus, earlier, added, pretrained(None, corpus.settings).of_rows(corpus))[1] > 0)
        return {"warned": 100 * warned[0], "warned of nothing": 100 * warned[1]}

    def runs(self, seed: int) -> NamedRuns:
        yield "test", lambda: self.noticed(seed)


class NewClassFinished(NewClass):
    def finished(self, seed: int) -> dict:
        unseen, self.items, week, _ = self.split(seed)
        project = self._project(seed)
        project.run_loop()
        add(project, week)
        editing.change_pool(self.store, project.pool_id, editing.PoolChanges(add_classes=[unseen]), None)
        progress = project.run_loop()[-1]
        labels = project.delivered(progress.completion)
        recall = np.mean([labels[item["id"]] == unseen for item in week if item["label"] == unseen])
        return {"recall": 100 * recall, "warned": 100 * has_warned(progress), "read": 100 * progress.answers / WEEKLY}

    def runs(self, seed: int) -> NamedRuns:
        yield "loop", lambda: self.finished(seed)


class NoClasses(Finishing):
    """How many classes people have met after each of the first batches, in a pool that declares none."""

    def met(self, seed: int) -> dict:
        project = Project(self.store, self.items, seed, {}, named=False)
        picked = [item_id for _ in range(3) for item_id in project.label(ROUND, purpose="finish").ids]
        orders = {"loop": picked, "random": np.random.default_rng(seed).permutation(list(project.truth))}
        return {
            f"{name}, {count}": len({project.truth[item_id] for item_id in ids[:count]})
            for count in (ROUND, 3 * ROUND)
            for name, ids in orders.items()
        }

    def runs(self, seed: int) -> NamedRuns:
        yield "classes met", lambda: self.met(seed)
