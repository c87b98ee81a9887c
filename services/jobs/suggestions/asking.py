"""Ask the LLM about a pool that people go on working in, and store each answer as it arrives.

One transaction stores the answers that have come, and the worst cost of the requests that go next. So a job that starts
again knows what it has spent, and repeats only what was in flight.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace

import numpy as np

from ...errors import ConflictError
from ...labels.entries import Label
from ...llm.answers import Answer
from ...llm.asker import Asker, Question
from ...llm.failures import Cause
from ...llm.server import LlmServer
from ...store.contents import items, pools
from ...store.contents.pools import PoolEdit
from ...store.engine.statements import in_batches
from ...store.labeling.item_states import states_at
from ...store.labeling.labels import put_labels
from ...store.work import jobs, llm_accounts
from ...store.work.llm_accounts import Account
from ..context import JobContext
from .backlog import Backlog, Copies, is_open, lacking_rows, suggested_copies
from .prompting import basis_of_prompt, prompt_of
from .request import SuggestionsOptions
from .result import SuggestionsResult, result_of

TURN_SECONDS = 0.5
COPIES_PER_WRITE = 500


def wait_for_turn(context: JobContext) -> Account:
    """One job at a time asks about a pool, so that no text is paid for twice."""
    while True:
        with pools.editing(context.store, context.pool.id) as edit:
            if account := llm_accounts.take_turn(edit.connection, context.job):
                return account
        time.sleep(TURN_SECONDS)


class Asking:
    """One run of a job that has its turn."""

    def __init__(self, context: JobContext, request: SuggestionsOptions, account: Account) -> None:
        self._context, self._request, self._account = context, request, account
        account.spending.write_off_in_flight()  # of an earlier run
        self._budget = replace(request.budget(context.settings), spending=account.spending)
        with context.store.read_consistently() as connection:
            context.catch_up(connection)
            self._prompt = prompt_of(connection, context.pool, context.snapshot)
            self._failed_rows, self._rows_failed_before = llm_accounts.failed_rows(connection, context.job)
        self._total = account.items + len(self._lacking_rows())

    def run(self, ordered_rows: np.ndarray) -> SuggestionsResult:
        settings = self._context.settings
        backlog = self._backlog(ordered_rows, self._copy_suggestions())
        with (
            closing(LlmServer(settings)) as server,
            Asker[Copies](server, self._budget, settings.llm_parallel) as asker,
        ):
            self._ask(asker, backlog)
        with self._step() as edit:
            self._context.catch_up(edit.connection)
            self._total = self._account.items + len(self._lacking_rows())
            self._account.spending.write_off_in_flight()
            # The next job asks about these last, or one text could stop every job at its start.
            if rows := [row for copies in asker.stopped_on for row in copies.rows]:
                llm_accounts.note_failures(edit.connection, self._context.job, rows)
        if asker.error:
            raise asker.error
        return self._result()

    def _ask(self, asker: Asker[Copies], backlog: Backlog) -> None:
        settled: Sequence[tuple[Copies, Answer | Cause]] = []
        while True:
            with self._step() as edit:
                self._follow_changes(edit)
                self._store_outcomes(edit, settled)
                asker.keep_only(lambda copies: bool(self._unchanged_rows(copies)))
                self._add_questions(edit, asker, backlog)
                is_done = asker.is_idle
                asker.set_aside(self._prompt)
                self._account.open_rows = [row for copies in asker.subjects for row in copies.rows[:1]]
                self._account.is_out_of_budget = asker.has_met_a_limit
            if is_done:
                return
            asker.send()
            settled = asker.collect()

    @contextmanager
    def _step(self) -> Iterator[PoolEdit]:
        """Open a transaction that ends by storing the account, and the result so far."""
        context = self._context
        with pools.editing(context.store, context.pool.id) as edit:
            yield edit
            result = self._result()
            if not jobs.report_result(edit.connection, context.job, result):
                raise ConflictError("job_stopped", "The job was cancelled, or has started again.")
            llm_accounts.save(edit.connection, context.job, self._account)
        most_items = min(self._request.max_items or self._total, self._total)
        context.progress.advance(max(self._account.items / max(most_items, 1), self._budget.fraction_spent))
        cost = "" if result.cost is None else f", costing {result.cost:.4f}"
        context.progress.name = f"asking, {result.tokens.total:,} tokens spent{cost}"

    def _result(self) -> SuggestionsResult:
        left = self._total - self._account.items
        return result_of(self._account, left, self._budget, self._prompt, self._context.settings.llm_model or "")

    # What to ask

    def _lacking_rows(self) -> np.ndarray:
        return np.setdiff1d(lacking_rows(self._context.snapshot), list(self._failed_rows))

    def _backlog(self, ordered_rows: np.ndarray, copied_rows: list[int]) -> Backlog:
        """What was in flight when the job last stopped goes first, and what other jobs failed on goes last."""
        rows = ordered_rows[np.isin(ordered_rows, self._lacking_rows()) & ~np.isin(ordered_rows, copied_rows)]
        was_open, has_failed = np.isin(rows, self._account.open_rows), np.isin(rows, list(self._rows_failed_before))
        return Backlog(rows[np.lexsort((has_failed, ~was_open))], self._context.snapshot.text_hashes)

    def _room_for_items(self, promised: Sequence[Copies] = ()) -> int:
        taken = self._account.items + sum(len(copies.rows) for copies in promised)
        return (self._request.max_items or self._total) - taken

    def _add_questions(self, edit: PoolEdit, asker: Asker[Copies], backlog: Backlog) -> None:
        """People may have labeled, skipped or changed a text since the backlog was made."""
        while (room := self._room_for_items(asker.subjects)) > 0:
            taken = backlog.take(min(asker.room, room))
            if not taken:
                return
            rows = [row for copies in taken for row in self._unchanged_rows(copies)]
            states = states_at(edit.connection, edit.pool.key, None, rows)
            wanted = {row for row, state in states.items() if is_open(state) and state.suggestion is None}
            texts = items.column_at(edit.connection, edit.pool.key, "text", [self._any_row(each) for each in taken])
            for copies, text in zip(taken, texts, strict=True):
                if rows := [row for row in copies.rows if row in wanted][:room]:
                    failed_before = rows[0] in self._rows_failed_before
                    asker.add(Question(replace(copies, rows=rows), text.decode(), failed_before))
                    room -= len(rows)

    def _unchanged_rows(self, copies: Copies) -> list[int]:
        return [row for row in copies.rows if self._context.snapshot.text_hashes[row] == copies.text_hash]

    def _any_row(self, copies: Copies) -> int:
        return (self._unchanged_rows(copies) or copies.rows)[0]

    def _follow_changes(self, edit: PoolEdit) -> None:
        """Loading a snapshot takes long in a large pool, so new labels alone do not bring a new one."""
        known, pool = self._context.pool, edit.pool
        examples = items.positions_of(edit.connection, pool.key, [each.item_id for each in self._prompt.examples])
        then, now = (states_at(edit.connection, pool.key, at.version, list(examples.values())) for at in (known, pool))
        if basis_of_prompt(pool) != basis_of_prompt(known) or then != now:
            self._context.catch_up(edit.connection)
            self._prompt = prompt_of(edit.connection, pool, self._context.snapshot)

    # What to store

    def _copy_suggestions(self) -> list[int]:
        """Give each item the suggestion that a copy of its text already has. Return their rows."""
        snapshot = self._context.snapshot
        with self._context.store.read() as connection:
            text_versions = items.text_versions(connection, self._context.pool.key, len(snapshot.blank))
        source_of = suggested_copies(snapshot, self._lacking_rows(), text_versions)
        rows = list(source_of)[: self._room_for_items()]
        for batch in in_batches(rows, COPIES_PER_WRITE):
            with self._step() as edit:
                self._follow_changes(edit)
                sources = states_at(edit.connection, edit.pool.key, None, [source_of[row] for row in batch])
                hashes, answers = self._context.snapshot.text_hashes, {}
                for row in batch:
                    source = sources.get(source_of[row])
                    if source and source.suggestion is not None and hashes[row] == hashes[source_of[row]]:
                        classes = tuple(edit.pool.classes.classes_in(source.suggestion))
                        answers[row] = Answer(classes, source.suggestion_confidence)
                self._suggest(edit, answers)
        return rows

    def _store_outcomes(self, edit: PoolEdit, settled: Sequence[tuple[Copies, Answer | Cause]]) -> None:
        answers: dict[int, Answer] = {}
        for copies, outcome in settled:
            rows = self._unchanged_rows(copies)
            if isinstance(outcome, Answer):
                answers |= dict.fromkeys(rows, outcome)
            elif rows:
                llm_accounts.note_failures(edit.connection, self._context.job, rows)
                self._failed_rows.update(rows)
                self._account.failures[outcome.name] = self._account.failures.get(outcome.name, 0) + len(rows)
        self._suggest(edit, answers)

    def _suggest(self, edit: PoolEdit, answers: dict[int, Answer]) -> None:
        """An answer follows its classes through renamings and merges, and is dropped if they were all removed."""
        pool, entries = edit.pool, []
        ids = items.column_at(edit.connection, pool.key, "id", list(answers))
        for item_id, answer in zip(ids, answers.values(), strict=True):
            names = list(dict.fromkeys(filter(None, map(pool.classes.class_name, answer.classes))))
            if names or (pool.multi_label and not answer.classes):
                label = names if pool.multi_label else names[0]
                entries.append(Label(id=item_id, label=label, source="model", confidence=answer.confidence))
        if entries:
            put_labels(edit, entries)
            self._account.suggested += len(entries)
