"""The people whom the operator has let into a pool. Of each one's key, only a digest is stored."""

import hashlib
import secrets
import time
from dataclasses import dataclass
from typing import Literal

from sqlalchemy import Connection, delete, insert, select

from ..schema import members, pools
from .pools import PoolEdit, new_id

Role = Literal["annotator", "reviewer"]

# It tells a member's key that has ended from a stray key, which a service without keys ignores.
KEY_PREFIX = "epm_"
KEY_BYTES = 24


@dataclass(frozen=True)
class MemberRecord:
    id: str
    name: str
    role: Role
    pool_id: str


_WITH_POOL = select(*members.c["id", "name", "role"], pools.c.id.label("pool_id")).join(pools)


def _digest(key: bytes) -> str:
    """A key is too random to be guessed, so its hash needs no salt and need not be slow."""
    return hashlib.sha256(key).hexdigest()


def add(edit: PoolEdit, name: str, role: Role) -> tuple[MemberRecord, str]:
    """Return the new member and their key, which cannot be had again."""
    member = MemberRecord(new_id("member"), name, role, edit.pool.id)
    key = KEY_PREFIX + secrets.token_hex(KEY_BYTES)
    values = {"id": member.id, "pool_key": edit.pool.key, "name": name, "role": role, "created_at": time.time()}
    edit.connection.execute(insert(members).values(key_digest=_digest(key.encode()), **values))
    return member, key


def with_key(connection: Connection, key: bytes) -> MemberRecord | None:
    row = connection.execute(_WITH_POOL.where(members.c.key_digest == _digest(key))).first()
    return None if row is None else MemberRecord(**row._asdict())


def of_pool(connection: Connection, pool_key: int) -> list[MemberRecord]:
    query = _WITH_POOL.where(members.c.pool_key == pool_key).order_by(members.c.created_at, members.c.id)
    return [MemberRecord(**row._asdict()) for row in connection.execute(query)]


def remove(edit: PoolEdit, member_id: str) -> str | None:
    """Return the member's name, or None if the pool has no such member."""
    statement = delete(members).filter_by(id=member_id, pool_key=edit.pool.key).returning(members.c.name)
    return edit.connection.execute(statement).scalar()
