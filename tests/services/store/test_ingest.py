import threading
from concurrent.futures import ThreadPoolExecutor

from entropick.services.items import Item
from entropick.services.settings import Settings
from entropick.services.store.contents import pools
from entropick.services.store.engine.database import Store
from entropick.services.store.engine.upgrade import upgrade
from entropick.services.store.uploading.ingest import draft_pool
from tests.servers import HANG_SECONDS


def test_an_upload_blocks_no_other_write_and_is_hidden_until_complete(tmp_path):
    store = Store(Settings(data_dir=tmp_path, database_url=None))
    upgrade(store)
    halfway, go_on = threading.Event(), threading.Event()

    def arrivals(count):
        for row in range(count):
            if row == 9000:
                halfway.set()
                assert go_on.wait(HANG_SECONDS)
            yield f"Row {row}", Item(text="t")

    def upload(name, count):
        with draft_pool(store, pools.new_pool(name=name), arrivals(count)) as pool, store.write() as connection:
            pools.save(connection, pool)

    def names():
        with store.read() as connection:
            return [(pool.name, pool.item_count) for pool in pools.page(connection, 9, None)]

    with ThreadPoolExecutor() as threads:
        slow = threads.submit(upload, "slow", 10_000)
        assert halfway.wait(HANG_SECONDS)
        upload("quick", 1)
        assert names() == [("quick", 1)]
        go_on.set()
        slow.result()
    assert names() == [("quick", 1), ("slow", 10_000)]
