"""The operator's limits. Each is an ENTROPICK_ variable, and a refusal names it."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt

from .errors import BusyError, EntropickError, InvalidError, TooLargeError


class Limits(BaseModel):
    max_body_bytes: PositiveInt = 2**30
    max_json_bytes: PositiveInt = 2**28
    max_json_values: PositiveInt = 20_000_000
    max_items: PositiveInt = 5_000_000
    max_text_chars: PositiveInt = 1_000_000
    max_nesting: Annotated[int, Field(ge=1, le=200)] = 32  # pydantic writes no deeper JSON
    max_classes: PositiveInt = 2000
    max_label_sets: PositiveInt = 50_000
    max_model_bytes: PositiveInt = 2**30
    max_score_bytes: PositiveInt = 4 * 2**30
    max_trials: PositiveInt = 2000
    max_queued_jobs: PositiveInt = 1000
    max_waiting: PositiveInt = 256

    def refusal(self, name: str, what: str, remedy: str) -> EntropickError:
        kind, code = REFUSALS[name]
        return kind(code, f"{what} (ENTROPICK_{name.upper()} is {getattr(self, name)}). {remedy}")

    def text_too_long(self, place: str, text: str) -> EntropickError:
        return self.refusal("max_text_chars", f"{place}: the text has {len(text)} characters", "Cut it, or split it.")


REFUSALS: dict[str, tuple[type[EntropickError], str]] = {
    "max_body_bytes": (TooLargeError, "body_too_large"),
    "max_json_bytes": (TooLargeError, "body_too_large"),
    "max_json_values": (TooLargeError, "body_too_large"),
    "max_items": (TooLargeError, "too_many_items"),
    "max_text_chars": (InvalidError, "text_too_long"),
    "max_nesting": (InvalidError, "invalid_item"),
    "max_classes": (InvalidError, "too_many_classes"),
    "max_label_sets": (InvalidError, "too_many_label_sets"),
    "max_model_bytes": (InvalidError, "model_too_large"),
    "max_score_bytes": (InvalidError, "job_too_large"),
    "max_trials": (InvalidError, "too_many_trials"),
    "max_queued_jobs": (BusyError, "queue_full"),
    "max_waiting": (BusyError, "too_many_waiting"),
}
