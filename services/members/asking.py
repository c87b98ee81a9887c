"""The jobs that a member may start. They say what they want to read, and leave the costly choices to the service."""

from collections.abc import Mapping
from typing import Any

from pydantic import BaseModel

from ..errors import listed, validate_request
from ..jobs.audit.job import AuditJob
from ..jobs.kind import JobKind
from ..jobs.selection.job import SelectionJob
from ..jobs.selection.request import SelectionOptions
from ..store.contents.members import MemberRecord, Role
from .rights import refusal, under_own_name

ROLES_BY_KIND: dict[str, tuple[Role, ...]] = {
    SelectionJob.name: ("annotator", "reviewer"),
    AuditJob.name: ("reviewer",),
}
PURPOSES = ("finish", "find", "label")
# Any other option must keep its default, so a new one is closed to members until it is listed here.
# `recall` and `confidence` stay closed, because the last batch's are the goal by which everyone sees a search judged.
FREE_OPTIONS = {
    *("size", "purpose", "annotator", "desk", "exclude", "reserve_seconds"),
    *("overlap", "seed", "duplicates", "completion", "target"),
}
QUICK_CHOICES: dict[str, list] = {"strategy": ["random"], "model": [{}, {"kind": "auto"}, {"kind": "linear"}]}
# With no limits, one request could take the whole pool away from the colleagues for a month.
MOST_PICKS, MOST_HOLD_SECONDS = 500, 24 * 3600


def read_request(member: MemberRecord, kind: type[JobKind], fields: Mapping[str, Any]) -> BaseModel:
    if kind is SelectionJob:
        return _own_batch(member, fields)
    request = validate_request(kind.request_type, fields)
    _require_plain_options(member, request, fields)
    return request


def _own_batch(member: MemberRecord, fields: Mapping[str, Any]) -> SelectionOptions:
    request = under_own_name(member, SelectionOptions, fields)
    purpose = request.purpose or "label"
    if purpose not in PURPOSES:
        raise refusal(member, f"select for purpose {purpose}")
    _require_plain_options(member, request, fields)
    seconds = request.reserve_seconds and min(request.reserve_seconds, MOST_HOLD_SECONDS)
    return request.model_copy(
        update={"purpose": purpose, "size": min(request.size, MOST_PICKS), "reserve_seconds": seconds}
    )


def _require_plain_options(member: MemberRecord, request: BaseModel, fields: Mapping[str, Any]) -> None:
    chosen = request.model_dump(exclude_defaults=True).keys() - FREE_OPTIONS
    if closed := sorted(name for name in chosen if fields.get(name) not in QUICK_CHOICES.get(name, [])):
        raise refusal(member, f"choose {listed(closed)}")
