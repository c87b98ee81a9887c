"""Keep requests in flight, and take each text through its retries to an answer or a failure.

The caller goes round: `add` questions, `set_aside` the cost of the next requests, store the spending, `send` them, and
`collect` what has come of them. So nothing is sent whose cost a crash could forget.
"""

import time
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from typing import Generic, Self, TypeVar

from ..errors import EntropickError
from .answers import Answer, is_unfinished, read_answer
from .budget import Budget, Tokens
from .dialect import Dialect, Request
from .failures import Cause, Failure, Remedy
from .pace import Pace, backoff_seconds
from .prompt import TEXT_BYTES, Prompt, cut
from .replies import Reply
from .server import LlmServer

Subject = TypeVar("Subject")

MOST_TRIES, MOST_TRIES_WITH_TIMEOUT = 4, 2
SHORTEST_CUT_BYTES = 500
MOST_FAILURES, MOST_FAILURES_AT_FIRST, MOST_COSTLY_FAILURES = 50, 20, 3  # in a row
COSTLY_FRACTION = 0.25  # of a limit
MOST_PASSED_OVER = 50  # A shorter text may still fit into the limits.
MAY_CONCERN_THE_TEXT = (400, 403, 422)
LAST_ANSWERS_SECONDS = 5
TICK_SECONDS = 0.1


@dataclass(eq=False)
class Question(Generic[Subject]):
    subject: Subject  # whatever the caller knows the text by
    text: str = field(repr=False)
    failed_before: bool = False  # in an earlier job, so that another failure says nothing of the server
    most_bytes: int = TEXT_BYTES
    with_examples: bool = True
    trial: Dialect | None = None  # It becomes every question's dialect if it gives an answer.
    failed_tries: int = 0
    due_at: float = 0


@dataclass(frozen=True)
class Attempt(Generic[Subject]):
    question: Question[Subject]
    prompt: Prompt
    dialect: Dialect
    request: Request
    held: Tokens
    sent_at: float


class Asker(Generic[Subject]):
    def __init__(self, server: LlmServer, budget: Budget, parallel: int) -> None:
        self._server, self._budget, self._pace = server, budget, Pace(parallel)
        self._threads = ThreadPoolExecutor(parallel)
        self._dialect = Dialect()
        self._waiting: list[Question[Subject]] = []
        self._ready: list[Attempt[Subject]] = []
        self._in_flight: dict[Future[Reply], Attempt[Subject]] = {}
        self._settled: list[tuple[Subject, Answer | Cause]] = []
        self._has_connected = self._has_answered = self._is_short_of_budget = False
        self._failures_in_a_row = self._passed_over = 0
        self._stop_at = float("inf")
        self.error: EntropickError | None = None  # what has stopped the asking
        self.stopped_on: list[Subject] = []  # Their texts may have caused that.

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._threads.shutdown(wait=False)

    @property
    def subjects(self) -> list[Subject]:
        """Those that are neither answered nor given up."""
        attempts = [*self._in_flight.values(), *self._ready]
        return [attempt.question.subject for attempt in attempts] + [question.subject for question in self._waiting]

    @property
    def room(self) -> int:
        """How many more questions it takes now."""
        if self.error or self._passed_over >= MOST_PASSED_OVER:
            return 0
        most_open = self._pace.parallel
        if not self._has_answered:  # They may all fail.
            most_open = min(most_open, MOST_FAILURES_AT_FIRST - self._failures_in_a_row)
        return max(most_open - len(self.subjects), 0)

    @property
    def is_idle(self) -> bool:
        if self.error:  # The requests in flight are paid for, so their answers get a moment to arrive.
            return not self._in_flight or time.monotonic() > self._stop_at
        return not self.subjects

    @property
    def has_met_a_limit(self) -> bool:
        return self._passed_over > 0

    def add(self, question: Question[Subject]) -> None:
        self._waiting.append(question)

    def keep_only(self, is_wanted: Callable[[Subject], bool]) -> None:
        self._waiting = [question for question in self._waiting if is_wanted(question.subject)]

    def set_aside(self, prompt: Prompt) -> None:
        """Make ready the requests that the pace and the limits allow."""
        self._is_short_of_budget = False
        for question in self._due_questions():
            busy = len(self._in_flight) + len(self._ready)
            if busy >= self._pace.most_in_flight:
                break
            dialect = question.trial or self._dialect
            messages = prompt.messages(cut(question.text, question.most_bytes), with_examples=question.with_examples)
            request = dialect.request(self._server.model, prompt, messages)
            if held := self._budget.set_aside(request.worst):
                self._ready.append(Attempt(question, prompt, dialect, request, held, time.monotonic()))
            elif busy:  # Those will cost less than was set aside for them.
                self._is_short_of_budget = True
                break
            else:
                self._passed_over += 1
            self._waiting.remove(question)

    def send(self) -> None:
        for attempt in self._ready:
            text = cut(attempt.question.text, attempt.question.most_bytes)
            self._in_flight[self._threads.submit(self._server.ask, attempt.request.body, text)] = attempt
        self._ready = []

    def collect(self) -> list[tuple[Subject, Answer | Cause]]:
        """Wait until a reply arrives or a request is due. Return the questions that are now settled."""
        while not (any(future.done() for future in self._in_flight) or self.is_idle or self._may_send()):
            if self._in_flight:
                wait(self._in_flight, TICK_SECONDS, FIRST_COMPLETED)
            else:
                time.sleep(TICK_SECONDS)
        for future in [future for future in self._in_flight if future.done()]:
            self._receive(self._in_flight.pop(future), future.result())
        settled, self._settled = self._settled, []
        return settled

    def _due_questions(self) -> list[Question[Subject]]:
        now = time.monotonic()
        return [] if self.error else [question for question in self._waiting if question.due_at <= now]

    def _may_send(self) -> bool:
        has_room = len(self._in_flight) < self._pace.most_in_flight and not self._is_short_of_budget
        return has_room and bool(self._due_questions())

    def _receive(self, attempt: Attempt[Subject], reply: Reply) -> None:
        failure = reply.failure
        if failure is None or reply.usage:
            self._budget.charge(attempt.held, attempt.request.worst, reply.usage)
        else:
            self._budget.release(attempt.held, may_be_billed=failure.may_be_billed)
        self._has_connected |= failure is None or failure.cause != Cause.unreachable
        if failure:
            self._remedy(attempt, failure)
        else:
            self._read(attempt, reply)

    def _read(self, attempt: Attempt[Subject], reply: Reply) -> None:
        question = attempt.question
        if answer := read_answer(reply.content, attempt.prompt):
            self._dialect = question.trial or self._dialect
            self._has_answered, self._failures_in_a_row = True, 0
            self._pace.speed_up()
            self._settled.append((question.subject, answer))
        elif reply.reached_cap and is_unfinished(reply.content):
            self._try_in(attempt.dialect.with_room_to_reason(), question, Failure(Cause.out_of_tokens))
        else:
            self._give_up(question, Failure(Cause.not_a_class))

    def _remedy(self, attempt: Attempt[Subject], failure: Failure) -> None:
        question, remedy = attempt.question, failure.cause.remedy
        # Until something has got through, a firewall may be refusing this machine, and not this text.
        is_locked_out = failure.cause == Cause.blocked and not (self._has_answered or question.failed_before)
        if remedy == Remedy.STOP or is_locked_out or not self._has_connected:
            self._stop(failure.as_error(self._server.host))
            if failure.status in MAY_CONCERN_THE_TEXT:
                self.stopped_on.append(question.subject)
        elif remedy == Remedy.WAIT:
            self._slow_down(attempt, failure)
            self._waiting.append(question)  # A text that is always refused must not hold up the others.
        elif remedy == Remedy.RETRY:
            self._retry(attempt, failure)
        elif remedy == Remedy.SHORTEN:
            self._shorten(attempt, failure)
        elif remedy == Remedy.REPHRASE:
            guess = None if self._has_answered else attempt.dialect.plainer()
            self._try_in(attempt.dialect.without_refused(failure.complaint) or guess, question, failure)
        else:
            self._give_up(question, failure)

    def _slow_down(self, attempt: Attempt[Subject], failure: Failure) -> None:
        self._pace.slow_down(attempt.sent_at, failure.retry_after_seconds)
        if self._pace.is_out_of_patience:
            self._stop(failure.as_error(self._server.host))

    def _retry(self, attempt: Attempt[Subject], failure: Failure) -> None:
        question = attempt.question
        if failure.retry_after_seconds:
            self._slow_down(attempt, failure)
        question.due_at = time.monotonic() + backoff_seconds(question.failed_tries)
        question.failed_tries += 1
        if question.failed_tries < (MOST_TRIES_WITH_TIMEOUT if failure.cause == Cause.timeout else MOST_TRIES):
            self._waiting.insert(0, question)
        else:
            self._give_up(question, failure)

    def _shorten(self, attempt: Attempt[Subject], failure: Failure) -> None:
        question = attempt.question
        sent_bytes = min(len(question.text.encode()), question.most_bytes)
        if question.with_examples and attempt.prompt.examples:
            question.with_examples = False
        elif sent_bytes > SHORTEST_CUT_BYTES:
            question.most_bytes = max(sent_bytes // 2, SHORTEST_CUT_BYTES)
        else:
            self._give_up(question, failure)
            return
        self._waiting.insert(0, question)

    def _try_in(self, dialect: Dialect | None, question: Question[Subject], failure: Failure) -> None:
        if dialect is None:
            self._give_up(question, failure)
        else:
            question.trial = dialect
            self._waiting.insert(0, question)

    def _give_up(self, question: Question[Subject], failure: Failure) -> None:
        self._settled.append((question.subject, failure.cause))
        self._failures_in_a_row += not question.failed_before
        if self._failures_in_a_row >= self._most_failures_in_a_row():
            self._stop(failure.as_error(self._server.host, self._failures_in_a_row))

    def _most_failures_in_a_row(self) -> int:
        """A server that has answered gets more chances, because texts that a filter refuses may come in a run."""
        if self._has_answered:
            return MOST_FAILURES
        return MOST_COSTLY_FAILURES if self._budget.fraction_spent > COSTLY_FRACTION else MOST_FAILURES_AT_FIRST

    def _stop(self, error: EntropickError) -> None:
        if self.error is None:
            self.error, self._stop_at = error, time.monotonic() + LAST_ANSWERS_SECONDS
