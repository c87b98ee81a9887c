"""Entropick picks the texts that are worth labeling or training on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from entropick.client import Client, ServiceError

__all__ = ["Client", "ServiceError", "__version__"]

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Import the client on first use, so that the service's own processes do not load it."""
    if name in __all__:
        return getattr(import_module("entropick.client"), name)
    raise AttributeError(f"module 'entropick' has no attribute {name!r}")
