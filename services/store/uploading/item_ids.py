"""Give each uploaded item an id of its own. One that came without gets its position, or a free id made from that."""

import re
from collections.abc import Sequence
from itertools import count

from sqlalchemy import Connection, update

from ...errors import InvalidError, quoted
from ..contents.items import positions_of
from ..contents.pools import PoolRecord
from ..schema import items


class ItemIds:
    """The ids of one upload."""

    def __init__(self, pool: PoolRecord) -> None:
        self.pool = pool
        self._place_of_given: dict[str, str] = {}
        self._position_of_made: dict[str, int] = {}

    def assign(self, connection: Connection, start: int, ids: Sequence[str | None], places: Sequence[str]) -> list[str]:
        """Return the ids of the next segment's items. A repeat among the ids that were given is refused."""
        given = {item_id: place for item_id, place in zip(ids, places, strict=True) if item_id is not None}
        if len(given) + ids.count(None) < len(ids) or not self._place_of_given.keys().isdisjoint(given):
            self._refuse_first_repeat(ids, places)
        self._place_of_given |= given
        for item_id in self._position_of_made.keys() & given.keys():
            self._replace_made_id(connection, item_id)
        for item_id, position in self._in_pool(connection, list(given)).items():
            place = self._place_of_given[item_id]
            where = f"at position {position} of the pool and in {place.lower()}"
            raise _repeated(item_id, where, places=[place], position=position)
        if len(given) == len(ids):
            return list(given)
        without_id = [position for position, item_id in enumerate(ids, start) if item_id is None]
        made = iter(self._make(connection, without_id))
        return [next(made) if item_id is None else item_id for item_id in ids]

    def _refuse_first_repeat(self, ids: Sequence[str | None], places: Sequence[str]) -> None:
        for item_id, place in zip(ids, places, strict=True):
            if item_id in self._place_of_given:
                first = self._place_of_given[item_id]
                raise _repeated(item_id, f"in {first.lower()} and in {place.lower()}", places=[first, place])
            if item_id is not None:
                self._place_of_given[item_id] = place

    def _in_pool(self, connection: Connection, ids: Sequence[str]) -> dict[str, int]:
        return positions_of(connection, self.pool.key, ids) if self.pool.item_count else {}

    def _make(self, connection: Connection, positions: list[int]) -> list[str]:
        ids: dict[int, str] = {}
        without_id = positions
        for attempt in count(1):
            tried = {f"{position}-{attempt}" if attempt > 1 else str(position): position for position in without_id}
            taken = (tried.keys() & self._place_of_given.keys()) | self._in_pool(connection, list(tried)).keys()
            without_id = [tried.pop(item_id) for item_id in taken]
            self._position_of_made |= tried
            ids |= {position: item_id for item_id, position in tried.items()}
            if not without_id:
                break
        return [ids[position] for position in positions]

    def _replace_made_id(self, connection: Connection, item_id: str) -> None:
        """An id that was made for an item of an earlier segment turns out to be a later item's own."""
        position = self._position_of_made.pop(item_id)
        [free_id] = self._make(connection, [position])
        connection.execute(update(items).filter_by(pool_key=self.pool.key, position=position).values(id=free_id))


def _repeated(item_id: str, where: str, places: list[str], **params: object) -> InvalidError:
    detail = f"The id {quoted(item_id)} is {where}. Give each item an id of its own. Nothing was stored."
    if len(places) > 1:
        detail += " If each row is one person's answer, name the people's column with annotator_column."
    detail += " If a file's id column holds no ids of items, set ignore_column=id."
    if lines := [int(found[1]) for place in places if (found := re.match(r"(?:Line|Row) (\d+)", place))]:
        params["lines"] = lines
    return InvalidError("duplicate_id", detail, id=item_id, places=places, **params)
