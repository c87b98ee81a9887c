"""The suggestions job, from its request to its result."""

from sqlalchemy import Connection

from ...dataset.snapshot import Snapshot
from ...errors import InvalidError
from ...llm.server import require_llm
from ...settings import Settings
from ...store.work.jobs import JobRecord, Priority
from ..kind import JobKind, Outcome, Route
from .asking import Asking, wait_for_turn
from .backlog import lacking_rows
from .estimate import estimate
from .order import asking_order
from .prompting import require_classes, with_example_texts
from .request import SuggestionsOptions
from .result import SuggestionsResult

LIMITS = ["max_items", "max_tokens", "max_cost"]


class SuggestionsJob(JobKind[SuggestionsOptions, SuggestionsResult]):
    name = "suggestions"
    request_type = SuggestionsOptions
    result_type = SuggestionsResult
    waits_on_network = True
    route = Route(
        path="suggestions",
        operation_id="ask_llm",
        description="Ask the operator's LLM about the texts that have neither a label nor a suggestion, and are not "
        "blank or skipped. A candidate's hidden label does not count as one. The pool needs two classes, or one if "
        "it is multi-label. While the job runs, its result holds the figures so far.",
        example={},  # No request works on every service, because the LLM is optional.
    )

    @classmethod
    def check(cls, request: SuggestionsOptions, snapshot: Snapshot, settings: Settings) -> Priority | None:
        require_llm(settings)
        if not request.estimate and not any(getattr(request, limit) for limit in LIMITS):
            detail = "Give at least one of max_items, max_tokens and max_cost, or see first what estimate: true says."
            raise InvalidError("no_limit", detail, limits=LIMITS)
        if request.max_cost and not settings.llm_prices:
            detail = "max_cost needs the LLM's prices. Set ENTROPICK_LLM_PRICES, as in 2.5,10, or give max_tokens."
            raise InvalidError("no_prices", detail, setting="ENTROPICK_LLM_PRICES")
        require_classes(snapshot)
        return Priority.INTERACTIVE if request.estimate else None

    def run(self) -> Outcome[SuggestionsResult]:
        context = self.context
        self.check(self.request, context.snapshot, context.settings)  # A worker has settings of its own.
        if self.request.estimate:
            with context.progress.stage("estimating", 1):
                return Outcome(estimate(context, self.request))
        with context.progress.stage("ordering", 0.02):
            rows = lacking_rows(context.snapshot)
            ordered_rows = asking_order(context, rows) if len(rows) else rows
        context.free_worker()
        with context.progress.stage("waiting", 0):
            account = wait_for_turn(context)
        with context.progress.stage("asking", 1):
            return Outcome(Asking(context, self.request, account).run(ordered_rows))

    @classmethod
    def with_texts(cls, result: SuggestionsResult, connection: Connection, job: JobRecord) -> SuggestionsResult:
        return result.model_copy(update={"prompt": with_example_texts(connection, job.pool_key, result.prompt)})
