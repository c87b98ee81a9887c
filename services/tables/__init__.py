"""Files in and out.

In: `reader.py` finds an upload's format in `formats/`. That hands rows of cells to `grids/`, or records to
`json_items.py`. `columns.py` decides what each column is for, and `validation.py` makes the items.

Out: `export_formats.py` lists the formats, and `writing.py` writes the records.
"""
