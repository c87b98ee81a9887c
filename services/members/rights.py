"""The refusals that every member's request may meet."""

from collections.abc import Collection, Mapping
from typing import Any

from ..errors import ForbiddenError, Shape, quoted, validate_request
from ..store.contents import pools
from ..store.contents.members import MemberRecord, Role


def refusal(member: MemberRecord, what: str) -> ForbiddenError:
    one = {"annotator": "An annotator", "reviewer": "A reviewer"}[member.role]
    return ForbiddenError("not_allowed", f"{one} may not {what}. Ask your lead.", role=member.role)


def require_role(member: MemberRecord, roles: Collection[Role], what: str = "do this") -> None:
    if member.role not in roles:
        raise refusal(member, what)


def require_own_pool(member: MemberRecord, pool_id: str | None) -> None:
    """Another pool gets the answer of one that does not exist."""
    if pool_id not in (None, member.pool_id):
        raise pools.not_found(str(pool_id))


def require_own_name(member: MemberRecord, name: str | None) -> None:
    if name not in (None, member.name):
        detail = f"This key is for {quoted(member.name)}, and cannot act as {quoted(name)}. Leave annotator out."
        raise ForbiddenError("not_your_name", detail, name=member.name, annotator=name)


def under_own_name(member: MemberRecord, shape: type[Shape], fields: Mapping[str, Any]) -> Shape:
    """Read a request whose `annotator` is the member, whether it says so or not."""
    if fields.get("annotator") is None:
        fields = {**fields, "annotator": member.name}
    request = validate_request(shape, fields)
    require_own_name(member, vars(request)["annotator"])
    return request
