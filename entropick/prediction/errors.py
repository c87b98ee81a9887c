"""The errors that predicting can raise, and what all errors and warnings have in common."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np

MOST_PARAM_ENTRIES, MOST_PARAM_CHARACTERS = 100, 1000


class EntropickError(Exception):
    status = 500

    def __init__(self, code: str, detail: str, /, **params: object) -> None:
        super().__init__(detail)
        self.code = code
        self.detail = detail
        self.params = _as_json(params)

    def as_notice(self) -> "Notice":
        return Notice(self.code, self.detail, **self.params)


class ConflictError(EntropickError):
    status = 409


class InvalidError(EntropickError):
    status = 422


class UnavailableError(EntropickError):
    status = 503


@dataclass(init=False)
class Notice:
    """A warning: the request was carried out, and there is something to know."""

    code: str
    detail: str
    params: dict[str, Any] = field(default_factory=dict)

    def __init__(self, code: str, detail: str, /, **params: object) -> None:
        self.code = code
        self.detail = detail
        self.params = _as_json(params)

    @classmethod
    def from_stored(cls, stored: Mapping[str, Any]) -> "Notice":
        return cls(stored["code"], stored["detail"], **stored.get("params", {}))


def _as_json(value: Any) -> Any:
    """Return a value that is safe to store and to send. A user's own may be huge, or not encodable."""
    if isinstance(value, np.generic | np.ndarray):
        return _as_json(value.tolist())
    if isinstance(value, Mapping):
        return {_as_json(str(name)): _as_json(part) for name, part in islice(value.items(), MOST_PARAM_ENTRIES)}
    if isinstance(value, list | tuple):
        return [_as_json(part) for part in value[:MOST_PARAM_ENTRIES]]
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    return str(value)[:MOST_PARAM_CHARACTERS].encode(errors="replace").decode()


def quoted(value: object) -> str:
    """Quote a user's value for a message. It is shortened, and its control characters and surrogates are escaped."""
    text = str(value)
    return repr(text if len(text) <= 60 else text[:57] + "...")
