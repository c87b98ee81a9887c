"""Entropick picks the texts that are worth labeling or training on."""

import os
from importlib.metadata import version

# These libraries read this when they are first imported, and report usage without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = version("entropick")
