"""Screening decisions, as ASReview, Rayyan and Entropick keep them in a reference's notes.

Our RIS holds no decision but the pool's. So where another tool's stands beside ours, it is the later one.
"""

import html
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from ...errors import InvalidError, counted
from ...items import as_list
from ..file_summary import FileSummary
from ..label_cells import LabelReader

Row = tuple[str, list[str]]  # its place, for messages, and its cells

ASREVIEW_NOTE = re.compile(r"\bASReview_(relevant|irrelevant|not_seen)\b")
RAYYAN_WORDS = {"relevant": "Included", "irrelevant": "Excluded"}  # by ASReview's word for the same
# Rayyan writes a Ruby hash, such as RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Maybe"}.
RAYYAN_VOTE = re.compile(r'"((?:[^"\\]|\\.){1,500})"\s*=>\s*"(\w+)"(?:,\s*)?')
RAYYAN_NOTE = re.compile(rf"RAYYAN-INCLUSION:\s*\{{(?P<votes>(?:{RAYYAN_VOTE.pattern})*)\}}(?: \| )?")
RAYYAN_MARK = "RAYYAN-INCLUSION"
OUR_NOTE = "Entropick decision: "
OUR_FIELDS = ("label", "annotations", "suggestion")
PERSON_KEYWORD, MODEL_KEYWORD = "Entropick: ", "Entropick model: "
# A note must stay one line, and Zotero treats it as HTML.
ESCAPED_IN_OUR_NOTE = re.compile("[<>&\x85\u2028\u2029]")


class DecisionReader:
    """Reads the decisions of one file."""

    def __init__(self, labels: LabelReader) -> None:
        self._labels = labels
        self._undecided_count = 0
        self._unread_places: list[str] = []
        self._words: set[str] = set()

    def item_fields(self, notes: Sequence[str], place: str) -> dict[str, Any]:
        """Return an item's `label`, `annotations` and `suggestion`, as far as the notes give them."""
        ours, other_notes = _take_ours(html.unescape(" ".join(notes)), place)
        our_label, our_answers = ours.get("label"), ours.pop("annotations", [])
        rayyan_votes = self._rayyan_votes(other_notes)
        if RAYYAN_MARK in RAYYAN_NOTE.sub("", other_notes):
            self._unread_places.append(place)
        asreview_label = self._asreview_label(other_notes, our_label, has_rayyan_votes=bool(rayyan_votes))

        if not our_answers and not rayyan_votes:
            return ours | {"label": asreview_label} if asreview_label else ours

        answers = list(our_answers)
        if not our_answers and our_label is not None:
            answers.append({"annotator": None, "label": our_label})
        answers += rayyan_votes
        if asreview_label:  # It is the latest decision, so it must not be outvoted by those that we wrote.
            answers.append({"annotator": None, "label": asreview_label, "final": bool(our_answers)})
        read = (answer | {"label": self._labels.of_cell(answer["label"], place)} for answer in answers)
        # The answers give the label. Beside them, it would count as one more.
        return ours | {"label": None, "annotations": [answer for answer in read if answer["label"] is not None]}

    def _asreview_label(self, notes: str, our_label: Any, *, has_rayyan_votes: bool) -> str | None:
        """Return ASReview's decision, in Rayyan's words if the reference's other decisions are in those."""
        word = next((word for word in ASREVIEW_NOTE.findall(notes) if word != "not_seen"), None)
        if word is None or word == our_label:  # The same word is the one that we wrote for ASReview.
            return None
        if has_rayyan_votes or our_label in RAYYAN_WORDS.values():
            word = RAYYAN_WORDS[word]
        self._words.add(word)
        return word

    def _rayyan_votes(self, notes: str) -> list[dict[str, Any]]:
        votes = [vote for note in RAYYAN_NOTE.finditer(notes) for vote in RAYYAN_VOTE.findall(note["votes"])]
        decided = [(re.sub(r"\\(.)", r"\1", name), word) for name, word in votes if word in RAYYAN_WORDS.values()]
        self._undecided_count += len(votes) - len(decided)
        self._words.update(word for _, word in decided)
        return [{"annotator": name.strip() or None, "label": word} for name, word in decided]

    def warn(self, summary: FileSummary) -> None:
        _warn_of_unread(self._unread_places, 'Only notes such as {"Ann"=>"Included"} are understood.', summary)
        if count := self._undecided_count:
            detail = f"{count} of Rayyan's decisions are 'Maybe', which is no label. They stay in the notes, in meta."
            summary.warn("undecided_answers", detail, count=count)
        if self._words & RAYYAN_WORDS.keys() and self._words & set(RAYYAN_WORDS.values()):
            detail = "The decisions are partly ASReview's and partly Rayyan's, which name their classes differently."
            remedy = "Merge 'relevant' with 'Included', and 'irrelevant' with 'Excluded'."
            summary.warn("mixed_decisions", f"{detail} {remedy}", classes=sorted(self._words))


def watched_for_decisions(rows: Iterable[Row], names: Sequence[str], summary: FileSummary) -> Iterator[Row]:
    """Pass a table's rows on, and warn if its notes hold decisions, as those of Rayyan's and Zotero's CSV do."""
    positions = [index for index, name in enumerate(names) if name.strip().casefold() == "notes"]
    if not positions:
        yield from rows
        return
    places = []
    for place, cells in rows:
        notes = " ".join(cells[index] for index in positions if index < len(cells))
        if RAYYAN_MARK in notes or OUR_NOTE in notes or ASREVIEW_NOTE.search(notes):
            places.append(place)
        yield place, cells
    _warn_of_unread(places, "To get them as labels, export the references as RIS, and upload that.", summary)


def _warn_of_unread(places: Sequence[str], remedy: str, summary: FileSummary) -> None:
    if places:
        detail = (
            f"From {places[0].lower()} on, the screening decisions in {counted(len(places), 'note')} were not read."
        )
        summary.warn("decisions_not_read", f"{detail} {remedy}", place=places[0], count=len(places))


def _take_ours(notes: str, place: str) -> tuple[dict[str, Any], str]:
    """Return what our note says, and the rest of the notes."""
    before, mark, after = notes.partition(OUR_NOTE + "{")
    if not mark:
        return {}, notes
    try:
        said, length = json.JSONDecoder().raw_decode("{" + after)
        fields = {name: said[name] for name in OUR_FIELDS if name in said}
        if "annotations" in fields:
            fields["annotations"] = [{**answer, "label": answer["label"]} for answer in fields["annotations"]]
    except (ValueError, TypeError, KeyError, RecursionError):
        detail = f"{place}: the note '{OUR_NOTE}' is damaged. Delete the note, or export the pool again."
        raise InvalidError("invalid_item", detail, place=place) from None
    return fields, before + after[length - 1 :]


def without_decisions(note: str) -> str:
    """Rayyan's labels, its reasons and its undecided votes stay."""

    def undecided(rayyan_note: re.Match[str]) -> str:
        votes = RAYYAN_VOTE.findall(rayyan_note["votes"])
        kept = ", ".join(f'"{name}"=>"{word}"' for name, word in votes if word not in RAYYAN_WORDS.values())
        return rayyan_note[0].replace(rayyan_note["votes"], kept) if kept else ""

    plain = html.unescape(note)
    if not (OUR_NOTE in plain or RAYYAN_NOTE.search(plain) or ASREVIEW_NOTE.search(plain)):
        return note
    try:
        while OUR_NOTE + "{" in plain:
            _, plain = _take_ours(plain, "")
    except InvalidError:  # Someone has typed this into meta. Without its heading, it is a note like any other.
        plain = plain.replace(OUR_NOTE, "")
    plain = ASREVIEW_NOTE.sub("", RAYYAN_NOTE.sub(undecided, plain))
    return plain.replace("<p></p>", "").strip(" |")


def written_decision(record: Mapping[str, Any]) -> tuple[list[str], list[str]]:
    """Return the keywords, which a reference manager shows and filters by, and the notes, which are read back."""
    is_models = record.get("source") == "model"
    label = record.get("label")
    if is_models:
        said = {"suggestion": label}
    elif label is None:  # A skip or a withdrawal may hide answers, which would come back as a label.
        said = {"suggestion": record.get("suggestion")}
    else:
        said = {"label": label, "annotations": _answers(record) or None, "suggestion": record.get("suggestion")}
    said = {name: value for name, value in said.items() if value is not None}

    prefix = MODEL_KEYWORD if is_models else PERSON_KEYWORD
    keywords = [] if label is None else [prefix + name for name in as_list(label)]
    as_json = ESCAPED_IN_OUR_NOTE.sub(lambda found: f"\\u{ord(found[0]):04x}", json.dumps(said, ensure_ascii=False))
    notes = [OUR_NOTE + as_json] if said else []
    if not is_models and isinstance(label, str) and label in RAYYAN_WORDS:
        notes.append(f"ASReview_{label}")
    return keywords, notes


def _answers(record: Mapping[str, Any]) -> list[dict[str, Any]]:
    """An answer without a name that overrides the others comes back as final, which gives the same label."""
    answers = record.get("annotations") or []
    if record.get("labeling", {}).get("overridden"):
        answers = [answer | {"final": answer["annotator"] is None} for answer in answers]
    optional = ("at", "final")
    return [{name: value for name, value in answer.items() if value or name not in optional} for answer in answers]
