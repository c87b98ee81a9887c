"""Suggestions jobs that run in the test's own process, against a fake LLM."""

import io
import json
import subprocess

import pytest

from entropick.services.jobs import running
from entropick.services.jobs.following import get_job
from entropick.services.jobs.starting import start_job
from entropick.services.jobs.suggestions.job import SuggestionsJob
from entropick.services.jobs.suggestions.request import SuggestionsOptions
from entropick.services.llm import pace
from entropick.services.pools.uploads import NewPoolOptions, create_pool
from entropick.services.runtime.progress import Progress
from entropick.services.settings import Settings
from entropick.services.store.contents import items, pools
from entropick.services.store.engine.database import Store
from entropick.services.store.engine.upgrade import upgrade
from entropick.services.store.labeling.item_states import states_at
from entropick.services.tables.reader import Upload
from entropick.workers.queues import open_queue
from tests.fake_llm import FakeLlm
from tests.servers import HANG_SECONDS


class Service:
    def __init__(self, store):
        self.store, self.settings, self.queue = store, store.settings, open_queue(store.settings)

    def pool(self, records, classes=("pos", "neg"), **options):
        upload = Upload(io.BytesIO("\n".join(map(json.dumps, records)).encode()), "pool.jsonl")
        options |= {"classes": list(classes)} if classes else {}
        return create_pool(self.store, upload, NewPoolOptions(**options), None).id

    def start(self, pool_id, **request):
        return start_job(self.store, self.queue, SuggestionsJob, pool_id, SuggestionsOptions(**request))

    def run(self, job_id):
        """Do what a worker does, and return the job."""
        job, _ = running.claim(self.store, job_id, "test", "test")
        try:
            outcome, checkpoint = running.run_steps(self.store, self.queue, job, Progress())
            running.record_outcome(self.store, self.queue, job, outcome, checkpoint)
        except Exception as error:
            running.record_error(self.store, job, error)
        return get_job(self.store, job_id)

    def job(self, pool_id, **request):
        return self.run(self.start(pool_id, **request or {"max_items": 1000}))

    def result(self, pool_id, **request):
        job = self.job(pool_id, **request)
        assert job.status == "succeeded", job.error
        return job.result

    def has_stored(self, words):
        """Another process searches, because closing a SQLite file here would drop this process's locks on it."""
        return subprocess.run(["grep", "-rqF", words, self.settings.data_dir]).returncode == 0

    def suggestions(self, pool_id):
        """Return each suggestion and its confidence, by the item's id."""
        with self.store.read() as connection:
            pool = pools.get(connection, pool_id)
            states = states_at(connection, pool.key, None, range(pool.item_count))
            ids = items.column_at(connection, pool.key, "id", list(states))
        return {
            item_id: (pool.classes.name_of(state.suggestion), state.suggestion_confidence)
            for item_id, state in zip(ids, states.values(), strict=True)
            if state.suggestion is not None
        }


@pytest.fixture
def llm():
    with FakeLlm() as fake:
        yield fake


@pytest.fixture(scope="package")
def shared_store(tmp_path_factory):
    store = Store(
        Settings(data_dir=tmp_path_factory.mktemp("suggestions"), database_url=None, threads=1), long_wait=True
    )
    upgrade(store)
    yield store
    store.engine.dispose()


@pytest.fixture
def service(shared_store, llm, monkeypatch):
    settings = {"llm_url": llm.url, "llm_model": "small", "llm_key": None, "llm_prices": "2.5,10", "llm_parallel": 4}
    for name, value in (settings | {"llm_timeout_seconds": HANG_SECONDS}).items():
        monkeypatch.setattr(shared_store.settings, name, value)
    monkeypatch.setattr(pace, "FIRST_PAUSE_SECONDS", 0)
    monkeypatch.setattr(pace, "SCOUT_SECONDS", HANG_SECONDS)
    return Service(shared_store)
