"""A pool's prompt: its classes, its guidelines, and a few of people's labels as examples."""

from collections import Counter
from itertools import compress

import numpy as np
from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...errors import InvalidError, counted
from ...items import Split, normalized_label
from ...llm.prompt import EXAMPLE_BYTES, Example, Message, Prompt, PromptClass, cut
from ...store.contents import items
from ...store.contents.pools import PoolRecord
from ...store.labeling import draws

MOST_EXAMPLES, EXAMPLES_COMPARED = 6, 200
IN_PLACE_OF_DELETED = "(a deleted text)"


def require_classes(snapshot: Snapshot) -> None:
    classes = snapshot.without_candidate_labels().classes
    needed = 1 if snapshot.task.name == "multi_label" else 2
    if len(classes) < needed:
        fewest = counted(needed, "class", "classes")
        detail = f"The LLM needs at least {fewest} to choose from, and the pool has {len(classes)}."
        raise InvalidError("too_few_classes", f"{detail} Add some with add_classes.", classes=classes)


def prompt_of(connection: Connection, pool: PoolRecord, snapshot: Snapshot) -> Prompt:
    require_classes(snapshot)
    visible = snapshot.without_candidate_labels()
    numbers = [pool.classes.numbers[normalized_label(name)] for name in visible.classes]
    entries = pool.classes.entries
    classes = [PromptClass(number, entries[number].name, entries[number].description) for number in numbers]
    return Prompt(classes, pool.multi_label, pool.guidelines, _examples(connection, pool, visible))


def basis_of_prompt(pool: PoolRecord) -> object:
    """Return a value that changes with the texts, the guidelines and the classes, and not with the labels."""
    classes = [(entry.name, entry.description, entry.merged_into, entry.added) for entry in pool.classes.entries]
    return pool.text_revision, pool.guidelines, classes


def _examples(connection: Connection, pool: PoolRecord, snapshot: Snapshot) -> list[Example]:
    """The labels take turns, and texts that need no cut go first."""
    rows = snapshot.shuffled(_teaching_rows(connection, pool, snapshot), 0)[:EXAMPLES_COMPARED].tolist()
    texts = dict(zip(rows, items.column_at(connection, pool.key, "text", rows), strict=True))
    turns: dict[int, int] = {}
    seen: Counter[int] = Counter()
    for row in sorted(rows, key=lambda row: len(texts[row]) > EXAMPLE_BYTES):
        turns[row] = seen[snapshot.labels[row]]
        seen[snapshot.labels[row]] += 1
    chosen = sorted(turns, key=turns.__getitem__)[:MOST_EXAMPLES]

    examples = []
    for row, item_id in zip(chosen, items.column_at(connection, pool.key, "id", chosen), strict=True):
        names = list(compress(snapshot.classes, snapshot.label_sets[snapshot.labels[row]]))
        examples.append(Example(item_id, texts[row].decode(), names if pool.multi_label else names[0]))
    return examples


def _teaching_rows(connection: Connection, pool: PoolRecord, snapshot: Snapshot) -> np.ndarray:
    """A check's answer must not reach the model that it checks, not even through a copy of its text."""
    is_held_out = snapshot.splits == Split.VALIDATION
    is_held_out[draws.check_rows(connection, pool.key)] = True
    rows = snapshot.rows(Split.TRAIN)
    rows = rows[~np.isin(snapshot.text_hashes[rows], snapshot.text_hashes[is_held_out])]
    _, firsts = np.unique(snapshot.text_hashes[rows], return_index=True)
    return rows[firsts]


def with_example_texts(connection: Connection, pool_key: int, messages: list[Message]) -> list[Message]:
    """Fill in what a stored prompt leaves out, from the items as they are now."""
    positions = items.positions_of(connection, pool_key, [message.item_id for message in messages if message.item_id])
    texts = dict(zip(positions, items.column_at(connection, pool_key, "text", list(positions.values())), strict=True))

    def filled(message: Message) -> Message:
        if message.item_id is None:
            return message
        text = texts[message.item_id].decode() if message.item_id in texts else IN_PLACE_OF_DELETED
        return message.model_copy(update={"content": cut(text, EXAMPLE_BYTES)})

    return [filled(message) for message in messages]
