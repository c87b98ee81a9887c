"""A pool in the loop, with people who know its true labels."""

import json

from tests.samples import FILLER, reviews, truth_of


class LoopProject:
    """Its texts are clear, but for two in every `vague`, whose class no model can tell."""

    def __init__(self, server, count=800, vague=8, items=None, truth=None, **fields):
        self.server, self.truth = server, dict(truth or {})
        self.id = server.pool(items or self.new_items(count, "u", vague), **fields)

    def new_items(self, count, prefix, vague=8):
        items = reviews(count, labeled=False, prefix=prefix)
        self.truth |= truth_of(items)
        for item in items[::vague] + items[1::vague] if vague else []:
            item["text"] = " ".join(word for word in item["text"].split() if word in FILLER)
        return items

    def add(self, count, prefix, vague=8):
        self.server.call("POST", f"/v1/pools/{self.id}/items", json={"items": self.new_items(count, prefix, vague)})

    def ask(self, size=200, **request):
        self.job_id = self.server.start(self.id, size=size, purpose="finish", **request)
        return self.server.result(self.job_id)

    def answer(self, ids, **fields):
        self.server.label(self.id, {item_id: self.truth[item_id] for item_id in sorted(ids)}, **fields)

    def mislabel(self, ids, **fields):
        wrong = {key: "neg" if self.truth[key] == "pos" else "pos" for key in sorted(ids)}
        self.server.label(self.id, wrong, **fields)

    def run_until(self, stage="done", annotator=None, **request):
        """Answer every batch, and return the first one of this stage unanswered."""
        named = {"annotator": annotator} if annotator else {}
        while (batch := self.ask(**named, **request))["progress"]["stage"] not in (stage, "done"):
            assert batch["ids"], batch["progress"]["detail"]
            self.answer(batch["ids"], **named)
        return batch

    def progress(self):
        return self.server.call("GET", f"/v1/pools/{self.id}/progress")

    def rows(self, completion=None, **query):
        query["completion"] = completion or self.progress()["completion"]
        lines = self.server.http.get(f"/v1/pools/{self.id}/export", params=query).raise_for_status().content
        return {row["id"]: row for row in map(json.loads, lines.splitlines())}

    def model_labels(self):
        return {key: row["label"] for key, row in self.rows().items() if row["source"] == "model"}

    def checks(self):
        return [item["id"] for item in self.server.items(self.id, split="validation")]
