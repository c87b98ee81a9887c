"""The operator's limits. Each is an ENTROPICK_ variable, and a refusal names it."""

from typing import Annotated

from pydantic import BaseModel, Field, PositiveInt

from .errors import BusyError, EntropickError, InvalidError, TooLargeError


class Limits(BaseModel):
    max_body_bytes: PositiveInt = 2**30
    max_json_bytes: PositiveInt = 2**28
    max_json_values: PositiveInt = 20_000_000
    max_zip_files: PositiveInt = 500_000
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

    def refusal(self, name: str, cause: str, remedy: str, /, **params: object) -> EntropickError:
        """Return the error for going over the limit `name`. It has `setting` and `limit` among its params."""
        kind, code = REFUSALS[name]
        setting, limit = f"ENTROPICK_{name.upper()}", getattr(self, name)
        return kind(code, f"{cause} ({setting} is {limit}). {remedy}", **params | {"setting": setting, "limit": limit})

    def text_too_long(self, place: str, text: str) -> EntropickError:
        cause = f"{place}: the text has {len(text)} characters"
        return self.refusal("max_text_chars", cause, "Cut it, or split it.", place=place, count=len(text))


REFUSALS: dict[str, tuple[type[EntropickError], str]] = {
    "max_body_bytes": (TooLargeError, "body_too_large"),
    "max_json_bytes": (TooLargeError, "body_too_large"),
    "max_json_values": (TooLargeError, "body_too_large"),
    "max_zip_files": (TooLargeError, "too_many_files"),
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
