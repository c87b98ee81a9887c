"""One module for each stored format version."""
