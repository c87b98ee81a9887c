"""What each job that asks the LLM has spent and got. Unlike a checkpoint, this outlasts any restart of the job."""

from collections.abc import Sequence

from pydantic import BaseModel
from sqlalchemy import Connection, exists, select

from ...llm.budget import Spending
from ..engine.statements import insert_for
from ..schema import jobs, llm_accounts, llm_failures
from .jobs import JobRecord, as_json, is_still_leased

# A condition on jobs. A turn belongs to a lease, so it ends however the run ends.
HAS_ITS_TURN = exists().where(llm_accounts.c.job_key == jobs.c.key, llm_accounts.c.lease == jobs.c.lease)


class Account(BaseModel):
    spending: Spending = Spending()
    suggested: int = 0
    failures: dict[str, int] = {}  # the items, by the name of a `Cause`
    open_rows: list[int] = []  # one for each text that is being asked about
    is_out_of_budget: bool = False

    @property
    def failed(self) -> int:
        return sum(self.failures.values())

    @property
    def items(self) -> int:
        return self.suggested + self.failed


def take_turn(connection: Connection, job: JobRecord) -> Account | None:
    """Return the job's account, or None while another job is asking about its pool, which must be locked."""
    if connection.execute(select(jobs.c.key).where(jobs.c.pool_key == job.pool_key, HAS_ITS_TURN)).first():
        return None
    stored = connection.execute(select(llm_accounts.c.account).filter_by(job_key=job.key)).scalar()
    account = Account.model_validate(stored or {})
    if is_still_leased(connection, job):
        save(connection, job, account)
    return account


def save(connection: Connection, job: JobRecord, account: Account) -> None:
    values = {"lease": job.lease, "account": as_json(account)}
    statement = insert_for(connection, llm_accounts).values(job_key=job.key, **values)
    connection.execute(statement.on_conflict_do_update(index_elements=["job_key"], set_=values))


def note_failures(connection: Connection, job: JobRecord, rows: Sequence[int]) -> None:
    statement = insert_for(connection, llm_failures)
    statement = statement.on_conflict_do_update(index_elements=["pool_key", "position"], set_={"job_id": job.id})
    connection.execute(statement, [{"pool_key": job.pool_key, "position": row, "job_id": job.id} for row in rows])


def failed_rows(connection: Connection, job: JobRecord) -> tuple[set[int], set[int]]:
    """Return the items that this job has failed on, and those that others have."""
    query = select(llm_failures.c.position, llm_failures.c.job_id).filter_by(pool_key=job.pool_key)
    job_of = dict(connection.execute(query).all())
    own = {row for row, job_id in job_of.items() if job_id == job.id}
    return own, job_of.keys() - own
