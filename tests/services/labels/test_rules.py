"""Random work by three people, through the API, against a plain model of the rules in docs/reference/labels.md."""

import random
from collections import Counter

import pytest

PEOPLE = ["ann", "bob", "cat"]


class ModelItem:
    def __init__(self, text, label, split):
        self.text, self.is_validation = text, split == "validation"
        self.answers = {None: (label, False)} if label else {}  # by annotator, the latest last
        self.skips, self.unnamed_decides, self.suggestion = set(), False, None

    def answer(self, who, label, final):
        self.answers.pop(who, None)
        self.answers[who] = (label, final)
        self.skips -= {who, None}
        self.unnamed_decides = who is None

    def withdraw(self, who):
        if who is None:
            self.unnamed_decides = True
            self.skips.clear()
        self.answers.pop(who, None)
        self.skips.discard(who)

    def skip(self, who):
        self.skips.add(who)
        if who is None:
            self.answers.pop(None, None)
            self.unnamed_decides = False

    def rename(self, old, new):
        self.answers = {who: (new if label == old else label, final) for who, (label, final) in self.answers.items()}
        self.suggestion = new if self.suggestion == old else self.suggestion

    @property
    def label(self):
        if None in self.skips:
            return None
        if self.unnamed_decides:
            return self.answers.get(None, [None])[0]
        votes = [label for label, _ in self.answers.values()]
        finals = [label for label, final in self.answers.values() if final]
        winners = [label for label in votes if votes.count(label) == max(Counter(votes).values())]
        return (finals or winners or [None])[-1]

    @property
    def split(self):
        if self.label is None and self.skips:
            return "skipped"
        return "validation" if self.is_validation else "train" if self.label else "candidate"

    @property
    def is_disputed(self):
        return (
            len({label for label, _ in self.answers.values()}) > 1 and (self.label, True) not in self.answers.values()
        )

    def as_listed(self):
        return self.text, self.label, self.split, self.suggestion, [(who, *said) for who, said in self.answers.items()]


def as_listed(item):
    answers = [(answer["annotator"], answer["label"], answer["final"]) for answer in item["annotations"]]
    return item["text"], item["label"], item["split"], item["suggestion"], answers


@pytest.mark.parametrize("seed", range(2))
def test_random_work_follows_the_rules(each_server, seed):
    server, generator, classes = each_server, random.Random(seed), list("abcdef")
    starts = [(None, None), (None, None), ("a", None), ("b", "validation"), (None, None), ("c", "train")]
    uploaded = [
        {"id": str(n), "text": f"text {n}", "label": label, "split": split} for n, (label, split) in enumerate(starts)
    ]
    pool_id = server.pool(uploaded, classes=classes if seed else None)
    model = {item["id"]: ModelItem(item["text"], item["label"], item["split"]) for item in uploaded}

    for step in range(150):
        item_id, who = generator.choice(list(model)), generator.choice([*PEOPLE, *PEOPLE, None])
        item, label, chance = model[item_id], generator.choice(classes), generator.random()
        if chance < 0.55:
            server.label(pool_id, {item_id: label}, final=chance < 0.05, annotator=who)
            item.answer(who, label, chance < 0.05)
        elif chance < 0.72:
            server.label(pool_id, {item_id: None}, annotator=who)
            item.withdraw(who)
        elif chance < 0.82:
            server.skip(pool_id, item_id, annotator=who)
            item.skip(who)
        elif chance < 0.86:
            server.label(pool_id, {item_id: label}, source="model")
            item.suggestion = label
        elif chance < 0.89 and item.label and len(classes) > 2:
            old = item.label
            new = generator.choice([name for name in (*classes, f"new {step}") if name != old])
            server.change(pool_id, rename_classes={old: new})
            classes = sorted({*classes, new} - {old})
            for each in model.values():
                each.rename(old, new)
        elif chance < 0.92:
            item.text = f"edit {step}"
            server.edit(pool_id, {"id": item_id, "text": item.text})
        elif chance < 0.94 and len(model) > 3:
            server.delete(pool_id, item_id)
            del model[item_id]
        else:
            pool_id = server.copy_of(pool_id)

        listed = {item["id"]: as_listed(item) for item in server.items(pool_id)}
        assert listed == {item_id: item.as_listed() for item_id, item in model.items()}, step
        pool = server.call("GET", f"/v1/pools/{pool_id}")
        assert Counter(pool["class_counts"]) == Counter(item.label for item in model.values() if item.label)
        disputed = [item_id for item_id, item in model.items() if item.is_disputed]
        assert ([item["id"] for item in server.items(pool_id, disputed=True)], pool["disputed"]) == (
            disputed,
            len(disputed),
        )
