"""Rows that are checked a column at a time must be stored, or refused, exactly as those that are checked alone."""

import csv
import io
import json
from functools import partial

import pytest

from entropick.services.errors import EntropickError
from entropick.services.items import PlainItems
from entropick.services.pools.uploads import PoolFields
from entropick.services.settings import Settings
from entropick.services.store.contents import pools
from entropick.services.store.uploading import segment
from entropick.services.store.uploading.packing import Packer
from entropick.services.tables import runs
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload, open_table
from tests.files import lines, read

ROWS, ODD_ROW = 60, 30
ODDITIES = [
    {},
    *({"id": odd} for odd in (None, "", " ", 7.10, 10**30, True, "a\0", "x" * 501, "\ud800", ["a"])),
    *({"text": odd} for odd in (None, "", " \n", 5, "\ud800", "long " * 30, [{"role": "user", "content": "hi"}])),
    *({"label": odd} for odd in (1, 1.0, True, " ", "A ", "-1", "a|b", ["a", "b"], "x" * 501)),
    *({"split": odd} for odd in ("Dev", "skipped", "nonsense", "train")),
    *({"note": odd} for odd in ("", None, 0, 1.5, 10**30, "\ud800", {"deep": [1]})),
]


def as_csv(*records):
    file = io.StringIO()
    csv.writer(file).writerows([records[0], *(record.values() for record in records)])
    return file.getvalue()


def upload_of(write, oddity):
    records = [{"id": row, "text": f"tëxt {row}", "label": [None, "a", 1][row % 3]} for row in range(ROWS)]
    records = [dict.fromkeys(oddity) | record for record in records]
    records[ODD_ROW] |= oddity
    return Upload(io.BytesIO(write(*records).encode(errors="replace")))


def outcome(upload, options, **limits):
    settings = Settings(max_text_chars=100, **limits)
    try:
        with open_table(upload, options, settings) as table:
            packer = Packer(pools.new_pool(classes=classes_for(options, settings)), settings)
            packed = [
                (own.start, own.columns._replace(originals=list(map(json.loads, own.columns.originals))))
                for own in packer.segments(table.arrivals)
            ]
            pool = packer.next_version(table.summary.warnings)
    except EntropickError as error:
        return error.as_notice()
    return packed, pool.classes, pool.warnings


def classes_for(options, settings):
    return PoolFields(multi_label=bool(options.multi_label)).as_pool(settings).classes


@pytest.fixture
def both_ways(monkeypatch):
    monkeypatch.setattr(segment, "SEGMENT_ITEMS", 25)
    monkeypatch.setattr(segment, "SEGMENT_BYTES", 190)

    def outcomes(make_upload, options, **limits):
        for rows_alone in (1, 2 * ROWS):
            monkeypatch.setattr(runs, "FIRST_ROWS_ALONE", rows_alone)
            yield outcome(make_upload(), options, **limits)

    return outcomes


@pytest.mark.parametrize("write", [lines, as_csv])
@pytest.mark.parametrize("options", [{}, {"unlabeled": ["-1"], "label_separator": "|", "ignore_column": ["id"]}])
def test_runs_are_stored_or_refused_as_single_rows_are(both_ways, write, options):
    for oddity in ODDITIES:
        in_runs, alone = both_ways(partial(upload_of, write, oddity), TableOptions(**options))
        assert in_runs == alone, oddity


def test_a_run_names_the_item_that_is_one_too_many(both_ways):
    in_runs, alone = both_ways(partial(upload_of, lines, {}), TableOptions(), max_items=40)
    assert in_runs == alone
    assert "Line 41" in alone.detail


def test_an_earlier_fault_is_reported_before_a_line_that_cannot_be_parsed():
    body = lines(*[{"text": "t", "split": None}] * 600, {"text": "t", "split": "nonsense"}) + "{"
    with pytest.raises(EntropickError, match="Line 601: split"):
        read(body)


@pytest.mark.parametrize("write", [lines, as_csv])
def test_most_of_a_large_plain_file_arrives_in_runs(write):
    body = write(*({"text": f"text {row}", "label": "a"} for row in range(2000))).encode()
    with open_table(Upload(io.BytesIO(body)), TableOptions(), Settings()) as table:
        in_runs = sum(len(arrival.texts) for arrival in table.arrivals if isinstance(arrival, PlainItems))
    assert in_runs == 2000 - runs.FIRST_ROWS_ALONE


def test_one_late_letter_decides_the_encoding_of_a_large_file():
    body = ("text\n" + ("plain words " * 1000 + "\n") * 100 + "Crème brûlée à côté, déjà très sucrée\n").encode(
        "cp1252"
    )
    items, warnings = read(body, "large.csv")
    assert items[-1].text.startswith("Crème brûlée")
    assert "encoding_assumed" in warnings
