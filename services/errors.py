"""Errors and warnings.

Each has a stable code, a detail that names the cause and the remedy, and the values that the detail is made of.
"""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Self, TypeVar

import numpy as np
from pydantic import BaseModel, ValidationError

Shape = TypeVar("Shape", bound=BaseModel)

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


class UnauthorizedError(EntropickError):
    status = 401


class ForbiddenError(EntropickError):
    status = 403


class NotFoundError(EntropickError):
    status = 404


class ConflictError(EntropickError):
    status = 409


class TooLargeError(EntropickError):
    status = 413


class InvalidError(EntropickError):
    status = 422


class BusyError(EntropickError):
    status = 429


class UnavailableError(EntropickError):
    status = 503


class DiskFullError(EntropickError):
    status = 507

    def __init__(self) -> None:
        detail = "The service's disk is full, or cannot be written to. Nothing of this was stored."
        super().__init__("disk_full", f"{detail} Free some space or delete a pool, and try again.")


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
    def from_stored(cls, stored: Mapping[str, Any]) -> Self:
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


def listed(values: Sequence[object], most: int = 12) -> str:
    rest = f" and {len(values) - most} more" if len(values) > most else ""
    return ", ".join(map(quoted, values[:most])) + rest


def _plain_faults(faults: Iterable[Mapping[str, Any]]) -> list[dict[str, str]]:
    """Word pydantic's first errors. The input is left out, because it may be huge, private or not encodable."""
    plain = []
    for fault in list(faults)[:5]:
        place = ".".join(repr(str(part))[1:-1][:60] for part in fault["loc"] if not _is_a_type(part))
        message = fault["msg"].removeprefix("Value error, ")
        if fault["type"] in ("model_type", "model_attributes_type", "dict_type"):
            is_model = place in ("model", "successor")
            message = "must be a JSON object" + (', such as {"kind": "cnn"}' if is_model else "")
        plain.append({"field": place, "type": fault["type"], "message": message})
    return plain


def describe_faults(faults: Iterable[Mapping[str, Any]]) -> str:
    """Put pydantic's errors on one line."""
    lines = [": ".join(filter(None, (fault["field"], fault["message"]))) for fault in _plain_faults(faults)]
    return "; ".join(dict.fromkeys(lines))


def _is_a_type(part: str | int) -> bool:
    """For a value that may have several types, pydantic puts each type's name into the place."""
    return isinstance(part, str) and (part in ("str", "int", "Task", "_TaskAnnotation") or part.endswith("]"))


def invalid_request(faults: Sequence[Mapping[str, Any]]) -> InvalidError:
    return InvalidError("invalid_request", f"{describe_faults(faults)}.", faults=_plain_faults(faults))


def validate_request(shape: type[Shape], fields: Mapping[str, Any]) -> Shape:
    try:
        return shape.model_validate(fields)
    except ValidationError as error:
        raise invalid_request(error.errors()) from None
