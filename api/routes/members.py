"""The people who are invited to a pool."""

from fastapi import APIRouter, Request

from ...services.members import team
from .. import lanes
from ..access import Caller, open_to_members
from ..bodies import Received
from ..context import Id, Running
from ..openapi import json_body
from ..rewriting import public_url

router = APIRouter(prefix="/v1", tags=["members"])


@router.post(
    "/pools/{pool_id}/members",
    status_code=201,
    openapi_extra=json_body(team.NewMember, {"name": "first", "role": "annotator"}),
)
@lanes.EDITS
def invite_member(service: Running, pool_id: Id, body: Received, request: Request) -> team.Invitation:
    """Make a key for one person, in this pool only. A second member with the same name is 409 `name_taken`."""
    return team.invite(service.store, pool_id, body.parsed(team.NewMember), public_url(request))


@router.get("/pools/{pool_id}/members")
def list_members(service: Running, pool_id: Id) -> team.Members:
    """The pool's members, without their keys."""
    return team.list_members(service.store, pool_id)


@router.delete("/pools/{pool_id}/members/{member_id}", status_code=204)
@lanes.EDITS
def end_membership(service: Running, pool_id: Id, member_id: Id) -> None:
    """Their key ends, and their batch is released. Their answers stay."""
    team.end_membership(service.store, pool_id, member_id)


@router.get("/me")
@open_to_members
async def get_me(member: Caller) -> team.Me:
    """Whose key this is."""
    return team.describe_caller(member)
