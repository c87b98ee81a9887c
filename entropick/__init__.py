"""Entropick picks the texts that are worth labeling or training on."""

import os
from importlib.metadata import version

# ONNX Runtime reads this when it is first imported, and reports usage without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

__version__ = version("entropick")
