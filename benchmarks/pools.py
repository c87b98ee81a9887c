"""Benchmark pools in a store of their own, opened in this process as a worker opens them."""

from pathlib import Path

from benchmarks.datasets import Items
from entropick.services.items import Item
from entropick.services.progress import Progress
from entropick.services.settings import Settings
from entropick.services.store import pools, snapshots
from entropick.services.store.database import Store
from entropick.services.store.idempotency import Attempt, write_once
from entropick.services.store.ingest import add_items
from entropick.services.store.snapshots import Snapshot
from entropick.services.store.upgrade import upgrade
from entropick.services.text.corpus import Corpus
from entropick.services.training.workbench import Workbench

ENCODER = "Xenova/all-MiniLM-L6-v2"


def open_pool(work: Path, name: str, items: Items, *, encoder: bool = True) -> tuple[Workbench, Snapshot]:
    """A pool of this name from an earlier run is reused, with its embeddings and models."""
    store = Store(Settings(data_dir=work, database_url=None, encoders=ENCODER if encoder else "", threads=1))
    upgrade(store)
    arrivals = ((item["id"], Item(**item)) for item in items)
    pool_id = write_once(
        store,
        Attempt(name, str(len(items))),
        lambda connection: add_items(connection, pools.create(connection, name, None), arrivals).id,
    )
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
        snapshot = snapshots.load(connection, pool, pool.version)
    return Workbench(store, pool, Corpus.from_pool(store, snapshot, Progress())), snapshot
