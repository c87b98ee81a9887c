"""Entropick picks the texts that are worth labeling or training on."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from entropick.client import Client, ServiceError
    from entropick.local_model import load_model as load_model

__all__ = ["Client", "ServiceError", "__version__"]  # `load_model` is not here, because it needs an extra.

__version__ = "0.1.0"


def __getattr__(name: str) -> Any:
    """Import the client on first use, so that the service's own processes do not load it."""
    if name == "load_model":
        try:
            return import_module("entropick.local_model").load_model
        except ModuleNotFoundError as error:
            remedy = "Install the client's predict extra: pip install './client[predict]'"
            raise AttributeError(f"load_model needs {error.name}. {remedy}") from error
    if name in __all__:
        return getattr(import_module("entropick.client"), name)
    raise AttributeError(f"module 'entropick' has no attribute {name!r}")
