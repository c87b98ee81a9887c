"""The topics job, from its request to its result."""

from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np
from pydantic import Field

from ...dataset.snapshot import NO_LABEL, Snapshot
from ...errors import InvalidError, Notice
from ...items import Strict
from ...models.encoder.reference import EncoderOptions
from ...models.estimator import Confirmed
from ...models.hybrid.estimator import Hybrid
from ...settings import Settings
from ...store.work import jobs, topic_numbers
from ...tables.export_formats import ExportOptions
from ...tables.writing import Download
from ...topics.clustering import MOST_TOPICS, Topics, find_topics
from ...topics.keywords import words_of_groups
from ..exports import JobItems
from ..kind import JobKind, Outcome, Route
from ..spreading import spread_embedding
from .export import export_topics
from .result import Topic, TopicsResult

WORDS_PER_TOPIC = 8


class TopicsOptions(Strict):
    count: int | None = Field(
        default=None,
        ge=1,
        le=MOST_TOPICS,
        description="How many topics. By default, 100 different texts get 5, 1,000 get 16, and no pool gets over 30.",
    )


class TopicsJob(JobKind[TopicsOptions, TopicsResult]):
    name = topic_numbers.KIND
    request_type = TopicsOptions
    result_type = TopicsResult
    result_has_words = True
    route = Route(
        path="topics",
        operation_id="find_topics",
        description=(
            "Put every text into a topic, and give each topic's words, size and typical examples. The job has a "
            "report, and its export gives every item with its `topic`, or `entropick_topic` with `original=true`. "
            "Listing items with `topic=3` gives the texts of one."
        ),
        example={"count": 2},
    )

    @classmethod
    def check(cls, request: TopicsOptions, snapshot: Snapshot, settings: Settings) -> None:
        if snapshot.blank.all():
            raise InvalidError("no_texts", "The pool has no text to find topics in. Add some that are not blank.")

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.context.snapshot.without_candidate_labels()

    @cached_property
    def rows(self) -> np.ndarray:
        return np.flatnonzero(~self.snapshot.blank)

    @cached_property
    def default_model(self) -> Confirmed:
        """It is never trained. It only decides between an encoder and the built-in vectors."""
        hybrid = Hybrid(EncoderOptions()).checked(self.snapshot, self.rows, self.context.settings)
        return hybrid.confirmed(self.context.corpus, self.rows)

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        return [lambda: spread_embedding(self.context, [self.default_model.estimator])]

    def run(self) -> Outcome[TopicsResult]:
        context, estimator = self.context, self.default_model.estimator
        with context.progress.stage("grouping", 0.85):
            vectors_of = estimator.embed(context.corpus)
            assert vectors_of is not None
            found = find_topics(context.corpus, self.rows, vectors_of, self.request.count)
        with context.progress.stage("naming", 0.8):
            topics = self._describe(found)
        self._save(found)
        return Outcome(
            TopicsResult(
                topics=topics,
                encoder=estimator.options.encoder,
                pool_version=self.snapshot.version,
                warnings=[*self.default_model.warnings, *self._warnings(len(topics))],
                timings=context.progress.timings,
            )
        )

    def _describe(self, found: Topics) -> list[Topic]:
        groups = [self.rows[found.numbers == number] for number in range(len(found.typical_rows))]
        words = words_of_groups(self.context.corpus, groups, self.rows, WORDS_PER_TOPIC)
        topics = []
        for number, rows in enumerate(groups):
            labeled = rows[self.snapshot.labels[rows] != NO_LABEL]
            counts = self.snapshot.class_counts(labeled)  # (classes,)
            commonest = np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)]
            topics.append(
                Topic(
                    topic=number,
                    words=words[number],
                    size=len(rows),
                    examples=self.context.ids_of(found.typical_rows[number]),
                    labeled=len(labeled),
                    classes={self.snapshot.classes[position]: int(counts[position]) for position in commonest},
                )
            )
        return topics

    def _save(self, found: Topics) -> None:
        numbers = np.full(len(self.snapshot.blank), topic_numbers.NO_TOPIC)
        numbers[self.rows] = found.numbers
        with self.context.store.write() as connection:
            if jobs.is_still_leased(connection, self.context.job):
                topic_numbers.save(connection, self.context.job, numbers)

    def _warnings(self, found_count: int) -> list[Notice]:
        count = self.request.count
        if count is None or found_count == count:
            return []
        detail = f"The pool has too few different texts for {count} topics, so it got {found_count}."
        return [Notice("fewer_topics", detail, count=count, found=found_count)]

    @classmethod
    def export(cls, result: TopicsResult, items: JobItems, options: ExportOptions) -> Download:
        return export_topics(items, options)

    @classmethod
    def report(cls, result: TopicsResult, items: JobItems) -> str:
        from .report import render_report  # Matplotlib takes a second to import, which only a report should pay.

        return render_report(result, items)

    @classmethod
    def without_erased_words(cls, result: TopicsResult, is_erased: Callable[[str], bool]) -> TopicsResult:
        topics = [
            topic.model_copy(update={"words": [word for word in topic.words if not is_erased(word)]})
            for topic in result.topics
        ]
        return result.model_copy(update={"topics": topics})
