"""Read Argilla's records, as its SDK exports them and as its API lists them."""

from collections.abc import Iterator
from typing import Any

from pydantic import BaseModel

from ...errors import InvalidError, listed, quoted
from ..answer_columns import NOT_SUBMITTED
from ..options import TableOptions
from .tool_rows import Record, Records, ToolRow, Vote, joined_text, parse_record, require_key, text_keys_in


class _Value(BaseModel):
    value: Any = None


class _Response(_Value):
    """The SDK lists these by question. The API has one for each person, with `values` by question."""

    user_id: Any = None
    status: str | None = None
    values: dict[str, _Value] | None = None


class _Record(BaseModel):
    id: Any = None
    external_id: Any = None
    fields: dict[str, Any]
    metadata: dict[str, Any] | None = None
    suggestions: Any = None
    responses: dict[str, list[_Response] | None] | list[_Response] | None = None

    def answers(self) -> Iterator[tuple[str, Any, Any]]:
        """Yield the question, the user and the value of each response that was submitted."""
        by_question = self.responses if isinstance(self.responses, dict) else {"": self.responses}
        for question, responses in by_question.items():
            for response in responses or []:
                if response.status not in NOT_SUBMITTED:
                    for name, given in (response.values or {question: response}).items():
                        if given.value is not None:
                            yield name, response.user_id, given.value


def is_argillas(record: Record, options: TableOptions) -> bool:
    """A record of another kind may have `fields` too, and its text beside them."""
    has_own_text = not record.keys().isdisjoint(options.text_column or ["text"])
    has_marks = isinstance(record.get("fields"), dict) and not record.keys().isdisjoint({"responses", "external_id"})
    return has_marks and not has_own_text


def argilla_rows(records: Records, options: TableOptions) -> Iterator[ToolRow]:
    parsed = [(place, source, parse_record(_Record, source, place, "Argilla record")) for place, source in records]
    questions = list({question: None for _, _, record in parsed for question, _, _ in record.answers()})
    question = _label_question(questions, options.only_label_column())
    for place, source, record in parsed:
        text_keys = text_keys_in(record.fields, options, place)
        meta = (record.metadata or {}) | {name: value for name, value in record.fields.items() if name not in text_keys}
        item_id = record.id if record.external_id is None else record.external_id
        if options.id_column:
            known = {"id": record.id, "external_id": record.external_id} | meta
            item_id = known[require_key(known, "id", options.id_column, place)]
        meta["suggestions"] = record.suggestions or None
        votes = [Vote(user, value) for asked, user, value in record.answers() if asked == question]
        yield ToolRow(place, source, item_id, joined_text(record.fields, text_keys), meta, votes)


def _label_question(questions: list[str], wanted: str | None) -> str | None:
    if wanted and questions and wanted not in questions:
        detail = f"label_column: nobody has answered a question {quoted(wanted)}, only {listed(questions)}."
        raise InvalidError("column_not_found", detail, column=wanted, columns=questions, option="label_column")
    if not wanted and len(questions) > 1:
        detail = f"Any of the questions {listed(questions)} may hold the labels. Set label_column."
        raise InvalidError("ambiguous_column", detail, columns=questions, option="label_column")
    return wanted or next(iter(questions), None)
