"""Make files as people save them, and read them as an upload would."""

import csv
import io
import json

import pyarrow
from openpyxl import Workbook
from pyarrow import parquet

from entropick.services.labels.uploaded import leading_label
from entropick.services.settings import Settings
from entropick.services.tables.options import TableOptions
from entropick.services.tables.reader import Upload, open_table

CSV = 'id,text,label\n007,"Crème, brûlée",NA\n8,"two\nlines",\n'


JSONL = '{"id": "007", "text": "Crème, brûlée", "label": "NA"}\n{"id": 8, "text": "two\\nlines", "label": null}\n'


EXPECTED = [("007", "Crème, brûlée", "NA"), ("8", "two\nlines", None)]


def read(data, name="", **options):
    file = io.BytesIO(data.encode() if isinstance(data, str) else data)
    with open_table(Upload(file, name), TableOptions(**options), Settings()) as table:
        return [item for _, item in table.items], [notice.code for notice in table.summary.warnings]


def rows(data, name="", **options):
    return [(item.id, item.text, leading_label(item)) for item in read(data, name, **options)[0]]


HEADER = ("id", "text", "label")


def workbook(edit=None, **sheets):
    book, file = Workbook(), io.BytesIO()
    book.remove(book.active)
    for title, lines in sheets.items():
        sheet = book.create_sheet(title)
        for line in lines:
            sheet.append(line)
    if edit:
        edit(book)
    book.save(file)
    return file.getvalue()


def as_csv(lines, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(lines)
    return text.getvalue()


def as_parquet(lines, names=HEADER):
    file = io.BytesIO()
    parquet.write_table(pyarrow.table(dict(zip(names, zip(*lines, strict=True), strict=True))), file)
    return file.getvalue()


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def merged(rows_of_cells, *ranges):
    def merge(book):
        for cells in ranges:
            book["Sheet"].merged_cells.add(cells)

    return workbook(merge, Sheet=rows_of_cells)


def from_the_hub(labels, feature):
    metadata = {"huggingface": json.dumps({"info": {"features": {"label": feature}}})}
    table = pyarrow.table({"text": [f"text {number}" for number in range(len(labels))], "label": labels})
    file = io.BytesIO()
    parquet.write_table(table.replace_schema_metadata(metadata), file)
    return file.getvalue()
