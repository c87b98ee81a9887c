"""A typed client for a running service. It needs only httpx2, pydantic and tqdm."""

from .pool import Pool
from .pools import Client
from .results import Selection
from .transport import ServiceError

__all__ = ["Client", "Pool", "Selection", "ServiceError"]
