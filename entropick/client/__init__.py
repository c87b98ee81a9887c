"""A typed client for a running service. It imports no torch."""

from entropick.client.pools import Client, Pool, Selection
from entropick.client.transport import ServiceError

__all__ = ["Client", "Pool", "Selection", "ServiceError"]
