"""Entropick picks the texts that are worth labeling or training on."""

from importlib import import_module
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from entropick.client import Client, ServiceError
    from entropick.local_model import load_model as load_model

__all__ = ["Client", "ServiceError", "__version__"]  # `load_model` is not here, because the client alone lacks it.

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Import the client on first use, so that the service's own processes do not load it."""
    if name == "load_model":
        if find_spec("entropick.local_model") is None:
            raise AttributeError("load_model needs the full entropick package, and this is the client alone.")
        return import_module("entropick.local_model").load_model
    if name in __all__:
        return getattr(import_module("entropick.client"), name)
    raise AttributeError(f"module 'entropick' has no attribute {name!r}")
