"""Arrays that a job and its subjobs leave for each other, on whichever machines they run. They go when the job ends."""

from collections.abc import Iterator, Mapping
from functools import cached_property

from sqlalchemy import Connection, delete, select

from ...runtime.cache import Arrays, pack, unpack
from ..engine.database import Store
from ..engine.statements import insert_if_absent
from ..schema import jobs, shared_arrays
from .jobs import UNFINISHED, JobRecord, is_still_leased


class JobArrays(Mapping[str, Arrays]):
    """The arrays by cache key. The keys are those that were saved when the present step began."""

    def __init__(self, store: Store, job: JobRecord) -> None:
        self._store = store
        self._job = job
        self._job_key = job.parent_key or job.key

    @cached_property
    def _keys(self) -> frozenset[str]:
        query = select(shared_arrays.c.key).where(shared_arrays.c.job_key == self._job_key)
        with self._store.read() as connection:
            return frozenset(connection.execute(query).scalars())

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)

    def __getitem__(self, key: str) -> Arrays:
        query = select(shared_arrays.c.arrays).filter_by(job_key=self._job_key, key=key)
        with self._store.read() as connection:
            packed = connection.execute(query).scalar()
        if packed is None:
            raise KeyError(key)
        return unpack(packed)

    def save(self, arrays_by_key: Mapping[str, Arrays]) -> None:
        with self._store.write() as connection:
            if not is_still_leased(connection, self._job):  # The arrays may come from texts that are gone.
                return
            for key, arrays in arrays_by_key.items():
                insert_if_absent(connection, shared_arrays, job_key=self._job_key, key=key, arrays=pack(arrays))


def forget_those_of_ended_jobs(connection: Connection) -> None:
    ended = select(jobs.c.key).where(jobs.c.key == shared_arrays.c.job_key, ~UNFINISHED)
    connection.execute(delete(shared_arrays).where(ended.exists()))
