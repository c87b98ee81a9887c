"""A reference's fields, and the item's text and meta that are made of them."""

from collections.abc import Mapping
from typing import Any

from rispy.config import LIST_TYPE_TAGS, TAG_KEY_MAPPING

from .tagged_lines import Tags

Fields = dict[str, Any]
TYPE, UNKNOWN_TAGS = "type_of_reference", "unknown_tag"
FIELD_OF_TAG = {tag: name for tag, name in TAG_KEY_MAPPING.items() if tag not in ("ER", "UK")}
TITLES, ABSTRACTS = ("title", "primary_title"), ("abstract", "notes_abstract")
# A reference's ID often repeats, and its label is no class, so meta keeps them apart from the item's own.
META_KEYS = {"id": "ris_id", "label": "ris_label"}


def fields_of(ris_tags: Tags) -> Fields:
    """A field is a list if its tag is made to repeat, as an author's is, or if it does repeat."""
    fields: Fields = {}
    for tag, values in ris_tags.items():
        if not values:
            continue
        if tag in FIELD_OF_TAG:
            fields[FIELD_OF_TAG[tag]] = values if tag in LIST_TYPE_TAGS or len(values) > 1 else values[0]
        else:
            fields.setdefault(UNKNOWN_TAGS, {})[tag] = values
    return {TYPE: "GEN"} | fields


def take_as_ris(tags: Tags, sources: Mapping[str, tuple[str, ...]]) -> Tags:
    """Give each of RIS's tags the values of the first of its `sources` that is there, and take those out of `tags`."""
    return {ris_tag: next((tags.pop(tag) for tag in own if tag in tags), []) for ris_tag, own in sources.items()}


def values_of(field: Any) -> list[str]:
    """A user may have put any JSON in a field's place."""
    values = field if isinstance(field, list) else [field]
    return [str(value) for value in values if value not in (None, "")]


def _text_fields(fields: Mapping[str, Any]) -> list[Any]:
    """Return the title and the abstract, as far as there are any."""
    firsts = (next(filter(None, map(fields.get, names)), None) for names in (TITLES, ABSTRACTS))
    return list(filter(None, firsts))


def text_of(fields: Mapping[str, Any]) -> str:
    parts = (part for field in _text_fields(fields) for part in dict.fromkeys(values_of(field)))
    return " ".join(parts)


def meta_of(fields: Fields) -> Fields:
    in_text = _text_fields(fields)
    return {META_KEYS.get(name, name): value for name, value in fields.items() if name == TYPE or value not in in_text}


def fields_in_meta(meta: Mapping[str, Any]) -> Fields:
    """Undo `meta_of`, but for the title and the abstract."""
    names = {key: name for name, key in META_KEYS.items()}
    return {names.get(key, key): value for key, value in meta.items() if key not in META_KEYS}
