"""From what the LLM wrote to classes. Every answer is checked, whatever the server promised about its shape."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice
from typing import Any

from .prompt import Prompt

THINKING = re.compile(r"\A.*</think>|\A\s*<think>.*", re.DOTALL)
FENCE = re.compile(r"```(?:\w*\n)?(.*?)```", re.DOTALL)
OPENING_BRACE = re.compile(r"\{")
MOST_BRACES_TRIED = 20
MARKS_AROUND_NAME = "\"'`*. \n"
NOT_JSON = (ValueError, RecursionError)


@dataclass(frozen=True)
class Answer:
    classes: tuple[int, ...]  # by number
    confidence: float | None = None


def read_answer(content: str, prompt: Prompt) -> Answer | None:
    """Take a JSON object or a bare class name, with or without a code fence. The result is None for anything else."""
    content = _without_thinking(content)
    if fenced := FENCE.search(content):
        content = fenced[1].strip()
    if (number := prompt.number_of(content)) is not None:
        return Answer((number,))
    if fields := _labeled_object(content):
        classes = _classes_of(fields["label"], prompt)
        return None if classes is None else Answer(classes, _confidence_of(fields.get("confidence")))
    with suppress(*NOT_JSON):
        content = json.loads(content)
    classes = _classes_of(content, prompt)
    return None if classes is None else Answer(classes)


def is_unfinished(content: str) -> bool:
    """Tell whether more tokens may have led to an answer. They would not help a model that chats."""
    content = _without_thinking(content)
    return not content or content.startswith(("{", "```"))


def _without_thinking(content: str) -> str:
    return THINKING.sub("", content).strip()


def _labeled_object(content: str) -> dict[str, Any] | None:
    """Some models put a sentence before the object."""
    for brace in islice(OPENING_BRACE.finditer(content), MOST_BRACES_TRIED):
        with suppress(*NOT_JSON):
            # Numbers stay as they were written, because a class may be named 1.10.
            fields, _ = json.JSONDecoder(parse_float=str).raw_decode(content, brace.start())
            if "label" in fields:
                return fields
    return None


def _classes_of(label: Any, prompt: Prompt) -> tuple[int, ...] | None:
    if prompt.multi_label and isinstance(label, str) and _number_of(label, prompt) is None:
        label = label.split(",")
    numbers = set()
    for name in label if isinstance(label, list) else [label]:
        if (number := _number_of(name, prompt)) is None:
            return None
        numbers.add(number)
    return tuple(sorted(numbers)) if prompt.multi_label or len(numbers) == 1 else None


def _number_of(name: Any, prompt: Prompt) -> int | None:
    if not isinstance(name, str | int):
        return None
    number = prompt.number_of(str(name))
    return prompt.number_of(str(name).strip(MARKS_AROUND_NAME)) if number is None else number


def _confidence_of(value: Any) -> float | None:
    """A label is worth keeping without its confidence."""
    with suppress(ValueError):
        if isinstance(value, str | int) and 0 <= (confidence := float(str(value))) <= 1:
            return confidence
    return None
