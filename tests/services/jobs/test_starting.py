import pytest

from entropick.services.jobs.selection.job import SelectionJob
from entropick.services.jobs.selection.request import SelectionOptions
from entropick.services.jobs.starting import start_job
from entropick.services.settings import Settings
from entropick.services.store.engine.database import Store
from entropick.workers.queues import LocalQueue
from tests.samples import reviews


@pytest.mark.parametrize("label", ["pos", "a new class"])
def test_a_label_is_saved_while_a_request_is_checked_and_does_not_reach_the_job(server, label):
    pool_id = server.pool(reviews(10) + reviews(3, labeled=False))
    store = Store(Settings(data_dir=server.data_dir, database_url=None))

    class SlowlyChecked(SelectionJob):
        @classmethod
        def check(cls, request, snapshot, settings):
            server.label(pool_id, {"u0": label})

    result = server.result(
        start_job(store, LocalQueue(store.settings), SlowlyChecked, pool_id, SelectionOptions(size=3))
    )
    assert (result["pool_version"], len(result["ids"]), result["model"]["classes"]) == (1, 3, ["neg", "pos"])
