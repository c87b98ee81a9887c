"""One file for each format that an upload may have. `registry.py` lists them."""
