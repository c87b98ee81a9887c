"""What a kind of job is: a request, a result, the steps from one to the other, and the result's files.

A job spreads over the workers in one way. A step returns subjobs, and the job waits without holding a worker. When they
have all ended, it goes on with its next step, or succeeds if there is none.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel
from sqlalchemy import Connection

from ..dataset.snapshot import Snapshot
from ..errors import InvalidError, NotFoundError
from ..settings import Settings
from ..store.contents.pools import PoolRecord
from ..store.work.jobs import JobRecord, Priority
from ..store.work.subjobs import Subjob
from ..tables.export_formats import ExportOptions
from ..tables.writing import Download
from .context import JobContext
from .exports import JobItems

Request = TypeVar("Request", bound=BaseModel)
Result = TypeVar("Result", bound=BaseModel)


@dataclass(frozen=True)
class Outcome(Generic[Result]):
    """What a step gives. The last step's result is the job's, and subjobs may then add to it."""

    result: Result | None = None
    subjobs: Sequence[Subjob] = ()
    waiting_stage: str = "waiting"  # what the job's progress shows while the subjobs run


@dataclass(frozen=True)
class Route:
    """How clients start a kind of job: with `POST /v1/pools/{id}/PATH`."""

    path: str
    operation_id: str
    description: str
    example: dict[str, Any]


class JobKind(ABC, Generic[Request, Result]):
    """An instance runs one job in one worker. What it computes for a step is lost if it then waits for subjobs."""

    name: ClassVar[str]
    request_type: ClassVar[type[BaseModel]]
    result_type: ClassVar[type[BaseModel]]
    priority: ClassVar[Priority] = Priority.NORMAL
    route: ClassVar[Route | None] = None  # A kind without a route is only ever a subjob.
    result_has_words: ClassVar[bool] = False  # of the pool's texts, which `without_erased_words` must take out
    waits_on_network: ClassVar[bool] = False  # It then takes no share of its machine's cores.
    changes_progress: ClassVar[bool] = False  # Its success then moves the pool's revision on.

    def __init__(self, context: JobContext, request: Request) -> None:
        self.context = context
        self.request = request

    # In the API, before the job is queued

    @classmethod
    def check(cls, request: Request, snapshot: Snapshot, settings: Settings) -> Priority | None:
        """Refuse a request that cannot work, and give its priority if that is not the kind's.

        This must not read the texts, because the client is waiting.
        """
        return None

    @classmethod
    def check_references(cls, request: Request, connection: Connection, pool: PoolRecord) -> None:
        """Refuse a request that names something which the store does not have."""

    # In a worker

    def preparations(self) -> Sequence[Callable[[], Outcome]]:
        """Return the steps that come before `run`."""
        return []

    @abstractmethod
    def run(self) -> Outcome[Result]: ...

    @property
    def own_fraction(self) -> float:
        """How much of the job's progress its steps make up. The subjobs of its last step make up the rest."""
        return 1.0

    @classmethod
    def as_subjob(cls, request: Request) -> Subjob:
        """A subjob has one step. It may itself return subjobs, which join those of its parent.

        Only the last step's subjobs give results, all of one type, for `merge`. Earlier ones save to `context.arrays`.
        """
        return Subjob(cls.name, request, cls.priority)

    @classmethod
    def merge(cls, result: Result, subjob_results: Sequence[Any]) -> tuple[Result, float]:
        """Bring the result up to date with the last step's subjobs so far, and give the fraction that is done."""
        return result, 0.0

    # In the API, once there is a result

    @classmethod
    def with_texts(cls, result: Result, connection: Connection, job: JobRecord) -> Result:
        """Fill in the items' texts that a result shows. They are never stored in it, because they may be deleted."""
        return result

    @classmethod
    def release(cls, result: Result, connection: Connection, job: JobRecord) -> None:
        """Take back what the job recorded, besides its holds. The pool is locked."""

    @classmethod
    def export(cls, result: Result, items: JobItems, options: ExportOptions) -> Download:
        raise InvalidError("invalid_request", f"A job of kind {cls.name} has no export.", kind=cls.name)

    @classmethod
    def report(cls, result: Result, items: JobItems) -> str:
        """Return one self-contained HTML page."""
        raise NotFoundError("no_report", f"A job of kind {cls.name} has no report.", kind=cls.name)

    @classmethod
    def without_erased_words(cls, result: Result, is_erased: Callable[[str], bool]) -> Result:
        """Return the result without the words that only deleted or replaced texts held."""
        return result
