"""The files of Label Studio, doccano, Argilla and Prodigy. Start at `tool_imports.py` or `tool_exports.py`."""
