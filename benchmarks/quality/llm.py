"""How much people read after an LLM. A local server replays what real LLMs said, so our prompt plays no part."""

import json
from pathlib import Path

import numpy as np

from benchmarks.datasets import load
from benchmarks.pools import open_store
from benchmarks.quality import NamedRuns
from benchmarks.quality.finishing import MAX_ERROR, Project
from benchmarks.quality.own_model import with_names
from entropick.services.finishing.bounds import DrawSize, most_errors_found
from entropick.services.jobs.suggestions.job import SuggestionsJob
from entropick.services.llm.prompt import TEXT_BYTES, cut
from tests.fake_llm import FakeLlm

SETS = ["banking77_gpt4", "imdb_gpt35", "stance_gpt4o", "misinfo_gpt4o"]
SMALL_BUDGET = 0.3
CHECK_SIZES, DRAWS = (100, 200, 300, 500), 200


class Replayed:
    def __init__(self, data: Path, work: Path, name: str) -> None:
        self.items = with_names(load(data, name))
        self.answers = with_names([item["llm"] for item in self.items])
        self.classes = sorted({item["label"] for item in self.items})
        self.store = open_store(work, encoder=False)

    def finished(self, seed: int, answers: list[dict], fraction_sent: float = 1) -> dict:
        self.store.settings.draw_seed = seed
        project = Project(self.store, self.items, seed, {})
        answer_to = {cut(item["text"], TEXT_BYTES): answer for item, answer in zip(self.items, answers, strict=True)}
        if fraction_sent:
            with FakeLlm(lambda call: call.says(json.dumps(answer_to[call.text]))) as llm:
                self.store.settings.llm_url, self.store.settings.llm_model = llm.url, "replayed"
                project.run(SuggestionsJob, max_items=int(fraction_sent * len(answers)))
        outcome = project.finish()
        return {figure: outcome[figure] for figure in ("read", "wrong", "broken")}

    def runs(self, seed: int) -> NamedRuns:
        yield "LLM", lambda: self.finished(seed, self.answers)
        yield "no LLM", lambda: self.finished(seed, self.answers, 0)
        yield f"{SMALL_BUDGET:.0%} sent", lambda: self.finished(seed, self.answers, SMALL_BUDGET)


class Poor(Replayed):
    def runs(self, seed: int) -> NamedRuns:
        generator = np.random.default_rng(seed)
        at_random = [{"label": generator.choice(self.classes), "confidence": generator.random()} for _ in self.items]
        mistaken = [
            {"label": self.classes[1], "confidence": 1} if item["label"] == self.classes[0] else answer
            for item, answer in zip(self.items, self.answers, strict=True)
        ]
        yield "random answers", lambda: self.finished(seed, at_random)
        yield "sure and wrong of a class", lambda: self.finished(seed, mistaken)


class ConfidenceCut(Replayed):
    """The method of PAC labels, with our exact bound: keep the LLM's answers down to a cut in its own confidence."""

    def runs(self, seed: int) -> NamedRuns:
        generator = np.random.default_rng(seed)
        means = (np.mean([self.read(size, generator) for _ in range(DRAWS)]) for size in CHECK_SIZES)
        yield "at its best sample size", lambda: {"read": min(means)}

    def read(self, check_count: int, generator: np.random.Generator) -> float:
        count = len(self.items)
        confidences = np.array([answer["confidence"] for answer in self.answers])
        is_wrong = np.array([item["label"] != item["llm"]["label"] for item in self.items])
        surest_first = np.lexsort((generator.random(count), -confidences))
        is_check = generator.permutation(count) < check_count
        allowed = most_errors_found(int(MAX_ERROR * count), [DrawSize(count, check_count)], 0.95)
        errors = np.flatnonzero(is_wrong[surest_first] & is_check)
        cut_at = errors[allowed] if allowed < len(errors) else count
        return 100 * (1 - (~is_check[:cut_at]).sum() / count)
