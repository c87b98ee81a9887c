"""Files that are rows of cells, such as CSV and XLSX. Each reader hands its rows to `grid.py`."""
