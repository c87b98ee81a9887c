"""List and read pools, their items and their rounds."""

from pydantic import BaseModel

from ..store.contents import pools
from ..store.engine.database import Store
from ..store.engine.paging import split_page
from ..store.labeling import rounds
from ..store.labeling.rounds import Round
from .description import Pool, describe
from .listed_items import ListedItem, listed_fields, read_with_labels
from .search import ItemFilters, find_items


class PoolPage(BaseModel):
    pools: list[Pool]
    next_cursor: str | None


class ItemPage(BaseModel):
    items: list[ListedItem]
    next_cursor: str | None


class Rounds(BaseModel):
    rounds: list[Round]


def get_pool(store: Store, pool_id: str) -> Pool:
    with store.read() as connection:
        return describe(pools.get(connection, pool_id))


def list_pools(store: Store, limit: int, cursor: int | None, words: str | None) -> PoolPage:
    with store.read() as connection:
        found = pools.page(connection, limit + 1, cursor, words)
    shown, next_cursor = split_page(found, limit, lambda pool: pool.key)
    return PoolPage(pools=[describe(pool) for pool in shown], next_cursor=next_cursor)


def list_items(store: Store, pool_id: str, filters: ItemFilters, limit: int, cursor: int | None) -> ItemPage:
    with store.read() as connection:
        pool = pools.get(connection, pool_id)
    found = find_items(store, pool, filters, cursor or 0, limit + 1)
    positions, next_cursor = split_page(found, limit, lambda position: position + 1)
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        listed = [
            listed_fields(pool, item, labels) for _, item, labels in read_with_labels(connection, pool, positions)
        ]
    return ItemPage.model_validate({"items": listed, "next_cursor": next_cursor})


def list_rounds(store: Store, pool_id: str) -> Rounds:
    with store.read() as connection:
        return Rounds(rounds=rounds.history(connection, pools.get(connection, pool_id).key))
