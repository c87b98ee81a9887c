"""Why a request gave no answer, and what that means for the job.

A server's own words are searched, and never shown, logged or stored, because they may quote the key or the text.
"""

import re
from dataclasses import dataclass, field
from enum import Enum, auto

from ..errors import UnavailableError


class Remedy(Enum):
    SKIP = auto()  # this text
    SHORTEN = auto()
    REPHRASE = auto()  # in another dialect
    RETRY = auto()  # a few times
    WAIT = auto()  # with all requests
    STOP = auto()


class Cause(Enum):
    """The names are the codes that users see."""

    key_refused = Remedy.STOP, "The LLM's server refused the key. Check ENTROPICK_LLM_KEY, and what it may use."
    quota_spent = Remedy.STOP, "The quota or the budget at the LLM's provider is spent. Raise it there."
    model_not_found = Remedy.STOP, "The LLM's server has no such model. Check ENTROPICK_LLM_MODEL."
    wrong_address = Remedy.STOP, "The address serves no chat completions. Check ENTROPICK_LLM_URL, and its /v1."
    redirected = Remedy.STOP, "The address redirects, and no redirect is followed. Set ENTROPICK_LLM_URL to its target."
    unreachable = Remedy.WAIT, "The LLM's server cannot be reached. Check ENTROPICK_LLM_URL, and that it runs."
    rate_limited = Remedy.WAIT, "The LLM's server keeps asking to wait. Try later, or lower ENTROPICK_LLM_PARALLEL."
    server_error = Remedy.RETRY, "The LLM's server failed. Its log may say why."
    no_completion = Remedy.RETRY, "The reply was no chat completion. Check ENTROPICK_LLM_URL."
    timeout = Remedy.RETRY, "The LLM's server did not answer within ENTROPICK_LLM_TIMEOUT_SECONDS."
    request_refused = Remedy.REPHRASE, "The LLM's server refused the request. Its log may say why."
    too_long = Remedy.SHORTEN, "The prompt is too long for the model. Shorten the guidelines, or give it more context."
    filtered = Remedy.SKIP, "The provider's content filter refused the text."
    blocked = Remedy.SKIP, "A firewall in front of the LLM's server refused the request."
    out_of_tokens = Remedy.SKIP, "The model used up its tokens before it answered. Choose one that reasons less."
    not_a_class = Remedy.SKIP, "The model's answer was not one of the classes."

    def __init__(self, remedy: Remedy, detail: str) -> None:
        self.remedy, self.detail = remedy, detail


@dataclass(frozen=True)
class Failure:
    cause: Cause
    status: int | None = None
    may_be_billed: bool = False
    retry_after_seconds: float | None = None
    complaint: str = field(default="", repr=False)  # the server's words, in lower case

    def as_error(self, host: str, failed_in_a_row: int | None = None) -> UnavailableError:
        detail = self.cause.detail + (f" ({host} answered {self.status}.)" if self.status else f" (It is at {host}.)")
        params = {"host": host, "status": self.status}
        if failed_in_a_row is None:
            return UnavailableError(f"llm_{self.cause.name}", detail, **params)
        detail = f"The job stopped, because {failed_in_a_row} texts in a row failed. {detail}"
        return UnavailableError("llm_keeps_failing", detail, count=failed_in_a_row, cause=self.cause.name, **params)


# Gemini words a passing rate limit as "exceeded your current quota", so that phrase alone proves nothing.
SPENT = re.compile(r"insufficient.(quota|credit|balance)|budget.{0,20}exceeded|exceeded.{0,20}budget|credit balance")
FILTERED = re.compile(r"content.?(filter|policy|management)|responsibleai|moderation|flagged")
PAGE = re.compile(r"\A\s*<(!doctype|html)")
TOO_LONG = re.compile(r"context.(length|size|window)|too long|request too large|too many tokens|token count.*exceeds")
BAD_KEY = re.compile(r"(invalid|incorrect).api.key|api.key.(not valid|invalid)|valid api key")
NO_MODEL = re.compile(r"model.{0,200}(not.found|not exist)|(invalid|unknown|no such|not a valid).model|deployment")


def cause_of(status: int, complaint: str, text: str) -> Cause:
    """A server may quote a part of `text`, so a phrase that the text holds too must not stop the job."""

    def says(phrase: re.Pattern[str]) -> bool:
        return any(match[0] not in text.lower() for match in phrase.finditer(complaint))

    if 300 <= status < 400:
        return Cause.redirected
    if status in (400, 403, 422) and FILTERED.search(complaint):
        return Cause.filtered
    if status == 403 and PAGE.search(complaint):  # A provider refuses a key in JSON.
        return Cause.blocked
    if status == 402 or (status < 500 and says(SPENT)):
        return Cause.quota_spent
    if status in (401, 403, 407) or (status == 400 and says(BAD_KEY)):
        return Cause.key_refused
    if status == 429:
        return Cause.too_long if "request too large" in complaint else Cause.rate_limited
    if status == 413 or TOO_LONG.search(complaint):
        return Cause.too_long
    if (status == 404 and "model" in complaint) or (status < 500 and says(NO_MODEL)):
        return Cause.model_not_found
    if status in (404, 405, 410, 501):
        return Cause.wrong_address
    return Cause.server_error if status >= 500 or status in (408, 409) else Cause.request_refused
