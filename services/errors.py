"""Errors and warnings.

Each has a stable code, a detail that names the cause and the remedy, and the values that the detail is made of.
Those that a model file can raise too are defined in `entropick.prediction`. The services import them all from here.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from entropick.prediction.errors import ConflictError as ConflictError
from entropick.prediction.errors import EntropickError as EntropickError
from entropick.prediction.errors import InvalidError as InvalidError
from entropick.prediction.errors import Notice as Notice
from entropick.prediction.errors import UnavailableError as UnavailableError
from entropick.prediction.errors import quoted as quoted

Shape = TypeVar("Shape", bound=BaseModel)


class UnauthorizedError(EntropickError):
    status = 401


class ForbiddenError(EntropickError):
    status = 403


class NotFoundError(EntropickError):
    status = 404


class TooLargeError(EntropickError):
    status = 413


class BusyError(EntropickError):
    status = 429


class DiskFullError(EntropickError):
    status = 507

    def __init__(self) -> None:
        detail = "The service's disk is full, or cannot be written to. Nothing of this was stored."
        super().__init__("disk_full", f"{detail} Free some space or delete a pool, and try again.")


def counted(count: int, one: str, several: str | None = None) -> str:
    """As in "1 text" and "1,200 texts". Where an s will not do, give both forms: "text has" and "texts have"."""
    return f"{count:,} {one if count == 1 else several or f'{one}s'}"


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
