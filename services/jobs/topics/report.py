"""The report of a pool's topics."""

from collections import Counter

from ...reports.charts import COLOURS
from ...reports.page import render_page
from ...store.contents import items
from ...store.work import topic_numbers
from ..exports import JobItems
from .result import TopicsResult

EXAMPLES_SHOWN = 3


def render_report(result: TopicsResult, job_items: JobItems) -> str:
    class_counts: Counter[str] = Counter()
    for topic in result.topics:
        class_counts.update(topic.classes)
    commonest = [name for name, _ in class_counts.most_common(len(COLOURS))]
    return render_page(
        "jobs/topics/report.html",
        job_items.job,
        job_items.pool,
        result=result,
        figures=[],
        warnings=result.warnings,
        colours=dict(zip(commonest, COLOURS, strict=False)),
        examples=_example_texts(result, job_items),
    )


def _example_texts(result: TopicsResult, job_items: JobItems) -> list[list[str]]:
    """Return a few texts for each topic. One that has been deleted or replaced is left out."""
    pool, ids = job_items.pool, [item_id for topic in result.topics for item_id in topic.examples]
    with job_items.store.read_consistently() as connection:
        numbers = topic_numbers.load(connection, job_items.job)
        positions = items.positions_of(connection, pool.key, ids).values()
        kept = [row for row in positions if row < len(numbers) and numbers[row] != topic_numbers.NO_TOPIC]
        text_of = {item.id: item.text for item in items.read(connection, pool, kept).values()}
    return [
        [text_of[item_id] for item_id in topic.examples if item_id in text_of][:EXAMPLES_SHOWN]
        for topic in result.topics
    ]
