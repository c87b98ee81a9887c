"""Change a pool's labels, or delete it."""

from collections.abc import Sequence

from ..items import Label
from ..store import pools
from ..store.database import Store
from ..store.labels import put_labels
from .description import Pool, describe


def set_labels(store: Store, pool_id: str, labels: Sequence[Label]) -> Pool:
    with pools.editing(store, pool_id) as edit:
        put_labels(edit, labels)
    return describe(edit.pool)


def delete_pool(store: Store, pool_id: str) -> None:
    """Workers on other machines drop their own caches of it when they next tidy up."""
    with pools.editing(store, pool_id) as edit:
        pools.remove(edit)
    store.cache(edit.pool.id).clear()
