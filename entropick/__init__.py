"""Entropick picks the texts that are worth labeling or training on."""

import os
from importlib import import_module
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from entropick.client import Client, ServiceError

__all__ = ["Client", "ServiceError", "__version__"]

# These libraries read this when they are first imported, and report usage without it.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"

__version__ = version("entropick")


def __getattr__(name: str) -> Any:
    """The client is imported on first use, so that the service's own processes do not load it."""
    if name in __all__:
        return getattr(import_module("entropick.client"), name)
    raise AttributeError(f"module 'entropick' has no attribute {name!r}")
