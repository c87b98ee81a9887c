"""A conversation as one text."""

from typing import Any


def conversation_as_text(cell: Any) -> Any:
    """Join messages such as `{role, content}` or `{from, value}`. Anything else is left as it is.

    A system prompt is left out, because most records share it, and would pass for near-duplicates.
    """
    if not isinstance(cell, list) or not all(map(_is_message, cell)):
        return cell
    spoken = [turn for turn in cell if turn.get("role", turn.get("from")) not in ("system", "developer")] or cell
    return "\n".join(filter(None, (_text_of(turn.get("content", turn.get("value"))) for turn in spoken)))


def _is_message(turn: Any) -> bool:
    return isinstance(turn, dict) and ("role" in turn or "from" in turn)


def _text_of(content: Any) -> str:
    """Content is a text, or a list of parts, of which pictures and tool calls have none."""
    if isinstance(content, list):
        parts = (part.get("text") if isinstance(part, dict) else part for part in content)
        return "\n".join(filter(None, map(_text_of, parts)))
    return content if isinstance(content, str) else ""
