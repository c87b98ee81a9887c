"""JSON and JSON Lines, among them a pool's own export."""

import re
from itertools import chain

from ...errors import validate_request
from ..json_items import read_json, record_items
from ..options import COLUMN_OPTIONS, TableOptions
from ..own_exports.pool_file import POOL_KEY, exported_items, take_pool_fields
from .format import TABLE_TYPES, TEXT_TYPES, Format, Source, Table

JSON_OPENING = re.compile(r'\{|\[\s*[\]{"]')
PLACEHOLDER_OPENING = re.compile(r"\{\{?[\w .-]+\}|\[[^\W\d][\w .-]*\]")  # such as {name} or [sic]


def _recognises(source: Source) -> bool:
    upload, opening = source.upload, source.opening
    if upload.has_type(TABLE_TYPES) or source.options.delimiter == "none":
        return False
    if "json" in upload.suffix or "json" in upload.media_type:
        return True
    if PLACEHOLDER_OPENING.match(opening):
        return False
    return bool(JSON_OPENING.match(opening)) if upload.has_type(TEXT_TYPES) else opening[0] in "{["


def _read(source: Source) -> Table:
    options, summary = source.options, source.summary
    fields, records = read_json(source.text, source.limits)
    if not isinstance(records, list):
        first = next(records := iter(records))
        records = chain([first], records)
        if POOL_KEY in first[1]:
            summary.pool_fields = take_pool_fields(first[1])
            summary.warnings.extend(options.warnings_of_unused("a pool's export", *COLUMN_OPTIONS))
            if summary.pool_fields.get("multi_label"):
                options = options.for_pool(multi_label=True)
            return Table(exported_items(records, options.labels), summary)
    if "multi_label" in fields:
        requested = validate_request(TableOptions, {"multi_label": fields["multi_label"]})
        options = options.for_pool(multi_label=bool(requested.multi_label))
    return Table(record_items(records, options, summary), summary, body_fields=fields)


JSON = Format("JSON", _recognises, _read, unused_options=("delimiter", "quote", "header"))
