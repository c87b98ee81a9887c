"""How new items are checked, packed and written."""
