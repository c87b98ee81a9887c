"""The results of jobs, with what the client adds to them."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from . import answers
from .transport import Transport


class Pick(answers.Pick):
    text: str
    label: str | list[str] | None = None
    meta: dict[str, Any] | None


class Evaluation(answers.EvaluationResult):
    job_id: str


class Completion(answers.CompletionResult):
    job_id: str


class Topics(answers.TopicsResult):
    job_id: str


class Suggestions(answers.SuggestionsResult):
    job_id: str


class Completed(answers.SourceCounts):
    error_bound: float | None = None  # An older service does not send it.


@dataclass(frozen=True)
class Selection:
    """Iterate over it for the picks with their texts, the best first."""

    client: Transport
    job_id: str
    result: answers.SelectionResult

    @property
    def ids(self) -> list[str]:
        return self.result.ids

    @cached_property
    def picks(self) -> list[Pick]:
        return [Pick.model_validate_json(line) for line in self.client.export(self.job_id, "jsonl").splitlines()]

    def release(self) -> None:
        """End the hold, so that others can get the picks that have no answer yet."""
        self.client.release(self.job_id)

    def __iter__(self) -> Iterator[Pick]:
        return iter(self.picks)

    def __len__(self) -> int:
        return len(self.ids)
