"""What a suggestions job gives. It has this while it runs too, and keeps it if it fails or is cancelled."""

from pydantic import BaseModel, Field

from ...errors import Notice, counted
from ...llm.budget import Budget, Tokens
from ...llm.failures import Cause
from ...llm.prompt import Message, Prompt
from ...store.work.llm_accounts import Account

IN_PLACE_OF_TEXT = "(the text)"


class SuggestionsResult(BaseModel):
    suggested: int = Field(description="The items that got a suggestion.")
    failed: int = Field(description="Those that were asked about, and got none. Another job tries them again.")
    left: int = Field(description="Those that still lack a label and a suggestion, and were not asked about.")
    tokens: Tokens = Field(description="As the LLM's server counted them.")
    cost: float | None = Field(description="The tokens' price, with no discounts. Null without ENTROPICK_LLM_PRICES.")
    estimate: bool = Field(description="If so, nothing was sent, and the figures are a forecast.")
    llm_model: str
    prompt: list[Message] = Field(description="Each text takes the place of the last message.")
    warnings: list[Notice]
    # These have defaults, because a stored result may be from before they existed.
    max_tokens: int | None = Field(default=None, description="The request's limit, if it gave one.")
    max_cost: float | None = Field(default=None, description="The request's limit, if it gave one.")


def result_of(
    account: Account, left: int, budget: Budget, prompt: Prompt, llm_model: str, *, estimate: bool = False
) -> SuggestionsResult:
    """The examples' texts are left out, so that a stored result holds nothing that a deletion must erase."""
    messages = [
        message.model_copy(update={"content": ""}) if message.item_id else message
        for message in prompt.messages(IN_PLACE_OF_TEXT)
    ]
    return SuggestionsResult(
        suggested=account.suggested,
        failed=account.failed,
        left=left,
        tokens=account.spending.billed,
        cost=budget.prices.cost_of(account.spending.billed) if budget.prices else None,
        estimate=estimate,
        llm_model=llm_model,
        prompt=messages,
        warnings=_warnings(account),
        max_tokens=budget.max_tokens,
        max_cost=budget.max_cost,
    )


def _warnings(account: Account) -> list[Notice]:
    warnings = []
    for cause, count in account.failures.items():
        detail = f"{counted(count, 'text')} got no suggestion. {Cause[cause].detail}"
        warnings.append(Notice("llm_failures", detail, count=count, cause=cause))
    if count := account.spending.answers_without_usage:
        detail = f"The server did not count the tokens of {counted(count, 'answer')}, so the worst case is counted."
        warnings.append(Notice("llm_no_usage", detail, count=count))
    if tokens := account.spending.unconfirmed.total:
        detail = f"Requests that got no answer may be billed, for up to {tokens} more tokens. The limits counted them."
        warnings.append(Notice("llm_unconfirmed", detail, tokens=tokens))
    if account.is_out_of_budget and not account.items:
        detail = "The limits do not cover the most that one request may cost, which is a token for each of its bytes."
        warnings.append(Notice("llm_limit_too_low", f"{detail} Raise max_tokens or max_cost."))
    return warnings
