"""A running server's database, for the tests that reach past its API."""

from contextlib import contextmanager

from entropick.services.settings import Settings
from entropick.services.store.engine.database import Store


@contextmanager
def store_of(server):
    url = server.environment.get("ENTROPICK_DATABASE_URL") or None
    store = Store(Settings(data_dir=server.data_dir, database_url=url))
    try:
        yield store
    finally:
        store.engine.dispose()
