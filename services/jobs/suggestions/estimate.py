"""Forecast a job's result from a sample of its texts, and send nothing."""

import json
import math
from bisect import bisect_left

import numpy as np

from ...llm.budget import Budget, Tokens
from ...llm.dialect import Dialect
from ...llm.prompt import TEXT_BYTES, Prompt, cut
from ...store.contents import items
from ...store.work.llm_accounts import Account
from ..context import JobContext
from .backlog import Backlog, lacking_rows, suggested_copies
from .prompting import prompt_of
from .request import SuggestionsOptions
from .result import SuggestionsResult, result_of

TEXTS_SAMPLED = 1000
BYTES_PER_TOKEN, TOKENS_PER_MESSAGE = 4, 4  # as is usual for English


def estimate(context: JobContext, request: SuggestionsOptions) -> SuggestionsResult:
    pool, snapshot, budget = context.pool, context.snapshot, request.budget(context.settings)
    rows = snapshot.shuffled(lacking_rows(snapshot), 0)
    with context.store.read() as connection:
        prompt = prompt_of(connection, pool, snapshot)
        free = suggested_copies(snapshot, rows, items.text_versions(connection, pool.key, len(snapshot.blank)))
        backlog = Backlog(rows[~np.isin(rows, list(free))], snapshot.text_hashes)
        sampled = items.column_at(connection, pool.key, "text", backlog.first_rows[:TEXTS_SAMPLED].tolist())
    text_bytes = math.ceil(np.mean([min(len(text), TEXT_BYTES) for text in sampled] or [0]))
    usual, worst = _tokens_of_request(prompt, text_bytes, context.settings.llm_model or "")

    most_items = request.max_items or len(rows)
    items_after = len(free) + np.r_[0, np.cumsum(backlog.sizes)]  # (texts + 1,) by the number of texts asked about
    wanted = min(int(np.searchsorted(items_after, most_items)), len(backlog.sizes))
    asked = _affordable(budget, wanted, usual, worst)
    account = Account(suggested=min(int(items_after[asked]), most_items), is_out_of_budget=asked < wanted)
    account.spending.billed = usual * asked
    left = len(rows) - account.suggested
    return result_of(account, left, budget, prompt, context.settings.llm_model or "", estimate=True)


def _tokens_of_request(prompt: Prompt, text_bytes: int, model: str) -> tuple[Tokens, Tokens]:
    """Return the usual cost and the worst, for a text of this length."""
    messages = prompt.messages(cut("x" * text_bytes, TEXT_BYTES))
    input_bytes = sum(len(message.content.encode()) for message in messages)
    name_bytes = np.mean([len(entry.name.encode()) for entry in prompt.classes])
    answer_bytes = len(json.dumps({"label": "", "confidence": 0.95})) + name_bytes * (2 if prompt.multi_label else 1)
    usual = Tokens(
        input=math.ceil(input_bytes / BYTES_PER_TOKEN) + TOKENS_PER_MESSAGE * len(messages),
        output=math.ceil(answer_bytes / BYTES_PER_TOKEN) + TOKENS_PER_MESSAGE,
    )
    return usual, Dialect().request(model, prompt, messages).worst


def _affordable(budget: Budget, wanted: int, usual: Tokens, worst: Tokens) -> int:
    """As in a job, a request goes only while the limits have room for its worst cost."""
    return bisect_left(range(wanted), True, key=lambda sent: not budget.allows(usual * sent + worst))
