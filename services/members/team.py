"""Invite members, list them, end their keys, and find out whose a key is."""

from typing import Literal

from pydantic import BaseModel, Field

from ..errors import ConflictError, NotFoundError, UnauthorizedError, quoted
from ..items import Annotator, Strict, as_it_looks, normalized_label
from ..store.contents import members, pools
from ..store.contents.members import MemberRecord, Role
from ..store.engine.database import Store
from ..store.labeling import reservations


class NewMember(Strict):
    name: Annotator = Field(description="Their answers are saved under it.")
    role: Role = Field(default="annotator", description="A reviewer also reads all items, and gives final labels.")


class Member(BaseModel):
    id: str
    name: str
    role: Role


class Invitation(Member):
    key: str = Field(description="It is shown this once. Send it like an API key.")
    link: str = Field(description="It opens the web app as this person, so it is as secret as the key.")


class Members(BaseModel):
    members: list[Member] = Field(description="In the order in which they were invited.")


class Me(BaseModel):
    role: Literal["operator", "reviewer", "annotator"]
    name: str | None = Field(description="Null for the operator.")
    pool_id: str | None = Field(description="A member's one pool.")


def invite(store: Store, pool_id: str, wanted: NewMember, app_url: str) -> Invitation:
    with pools.editing(store, pool_id) as edit:
        _require_free_name(wanted.name, members.of_pool(edit.connection, edit.pool.key))
        member, key = members.add(edit, wanted.name, wanted.role)
        pools.note_progress(edit.connection, edit.pool.key)
    # A browser sends the part after # to no server, so the key reaches no log.
    return Invitation(id=member.id, name=member.name, role=member.role, key=key, link=f"{app_url}/#join/{key}")


def _require_free_name(name: str, team: list[MemberRecord]) -> None:
    """Two people under one name would overwrite each other's answers."""
    for member in team:
        if normalized_label(as_it_looks(member.name)) == normalized_label(as_it_looks(name)):
            detail = f"{quoted(member.name)} is already a member. Choose another name, or end their link first."
            raise ConflictError("name_taken", detail, name=member.name, id=member.id)


def list_members(store: Store, pool_id: str) -> Members:
    with store.read() as connection:
        team = members.of_pool(connection, pools.get(connection, pool_id).key)
    return Members(members=[Member.model_validate(vars(member)) for member in team])


def end_membership(store: Store, pool_id: str, member_id: str) -> None:
    with pools.editing(store, pool_id) as edit:
        name = members.remove(edit, member_id)
        if name is None:
            raise NotFoundError("member_not_found", f"This pool has no member {quoted(member_id)}.", id=member_id)
        reservations.release_holder(edit.connection, edit.pool.key, name, desk=None)
        pools.note_progress(edit.connection, edit.pool.key)


def is_a_members_key(key: bytes) -> bool:
    return key.startswith(members.KEY_PREFIX.encode())


def member_with_key(store: Store, key: bytes) -> MemberRecord:
    with store.read() as connection:
        member = members.with_key(connection, key)
    if member is None:
        raise UnauthorizedError("unauthorized", "This link has ended, or is incomplete. Ask your lead for a new one.")
    return member


def describe_caller(member: MemberRecord | None) -> Me:
    if member is None:
        return Me(role="operator", name=None, pool_id=None)
    return Me(role=member.role, name=member.name, pool_id=member.pool_id)
