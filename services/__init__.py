"""The logic. Folders follow the data: tables, store, text, training, scoring, selection."""
