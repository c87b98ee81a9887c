"""Notice a new topic among the texts that were added since the pool was last done, or since its first batch."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...errors import Notice, listed
from ...finishing.model.guessing import Guesser
from ...store.labeling.loops import NewTopic
from ...topics.keywords import distinctive_words
from ...topics.novelty import new_group
from ..context import JobContext
from .pool_loop import PoolLoop

READ_FIRST, WORDS, EXAMPLES = 10, 8, 5
GROWTH_TO_TEST_AGAIN = 1.5  # Each test is another chance of a false alarm.


def with_added_texts_tested(context: JobContext, loop: PoolLoop, guesser: Guesser) -> PoolLoop:
    state, item_count = loop.record.state, len(loop.snapshot.labels)
    added, tested = item_count - state.known_items, state.tested_items - state.known_items
    if not state.known_items:
        state = state.model_copy(update={"known_items": item_count, "tested_items": item_count})
    elif added > GROWTH_TO_TEST_AGAIN * tested and not loop.is_done:
        found = _new_topic(context, loop, guesser) or state.new_topic
        state = state.model_copy(update={"tested_items": item_count, "new_topic": found})
    else:
        return loop
    return replace(loop, tested=state)


def _new_topic(context: JobContext, loop: PoolLoop, guesser: Guesser) -> NewTopic | None:
    rows = np.flatnonzero(loop.draft_answers.is_counted)
    earlier, added = np.split(rows, [np.searchsorted(rows, loop.record.state.known_items)])
    group, size = new_group(context.corpus, earlier, added, guesser.vectors_of)
    if not size:
        return None
    words, examples = distinctive_words(context.corpus, group, earlier, WORDS), context.ids_of(group[:EXAMPLES])
    clearest, class_count = group[:READ_FIRST].tolist(), len(loop.pool.classes.entries)
    return NewTopic(rows=clearest, size=size, words=words, examples=examples, classes_before=class_count)


def new_topic_warnings(loop: PoolLoop) -> list[Notice]:
    topic = loop.record.state.new_topic
    return [_warning(topic.words, topic.size, topic.examples)] if topic and not _is_dealt_with(topic, loop) else []


def _is_dealt_with(topic: NewTopic, loop: PoolLoop) -> bool:
    """Tell whether its clearest texts have been deleted, or someone has added a class since it was noticed."""
    later_classes = () if topic.classes_before is None else loop.pool.classes.entries[topic.classes_before :]
    has_class = any(entry.added and entry.merged_into is None for entry in later_classes)
    return has_class or bool(loop.snapshot.blank[topic.rows].all())


def _warning(words: list[str], size: int, examples: list[str]) -> Notice:
    with_words = f", with words such as {listed(words)}" if words else ""
    detail = (
        f"About {size:,} of the added texts are unlike the earlier ones{with_words}. People get some of them "
        "first. If they are a new class, add it. The loop then looks for the rest. Once it is done, a search can."
    )
    return Notice("new_topic", detail, words=words, size=size, examples=examples)


def without_words(warning: Notice, is_erased: Callable[[str], bool]) -> Notice:
    if warning.code != "new_topic":
        return warning
    params = warning.params
    return _warning([word for word in params["words"] if not is_erased(word)], params["size"], params["examples"])
