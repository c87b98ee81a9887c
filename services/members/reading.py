"""A member's view of the pool, its items and its history."""

from ..pools import annotators, listing
from ..pools.annotators import History, HistoryFilters, LabelChange
from ..pools.description import Pool
from ..pools.listing import ItemPage, ListedItem, WantedItems
from ..pools.search import ItemFilters
from ..store.contents.members import MemberRecord
from ..store.engine.database import Store
from .own_texts import Veil, require_own_texts
from .rights import refusal

# Any other filter tells something of the labels of the items that pass it.
FILTERS_OF_TEXTS = {"q", "id", "topic", "topics"}
# The pool's other warnings are about the lead's uploads, and may quote texts.
WARNINGS_FOR_MEMBERS = ("settled",)


def as_members_see(pool: Pool) -> Pool:
    warnings = [warning for warning in pool.warnings if warning.code in WARNINGS_FOR_MEMBERS]
    return pool.model_copy(update={"warnings": warnings})


def list_items(store: Store, member: MemberRecord, filters: WantedItems, limit: int, cursor: int | None) -> ItemPage:
    used = filters.model_dump(include=set(ItemFilters.model_fields), exclude_defaults=True).keys()
    if member.role == "annotator":
        if not used or used - {"id", "annotator"} or filters.annotator not in (None, member.name):
            raise refusal(member, "list or search the pool. They read their own texts by id, or by their own name")
        if filters.annotator is None:
            require_own_texts(store, member, filters.id)
    veil = Veil.over(store, member)
    left_out = list(veil.held.values()) if used - FILTERS_OF_TEXTS else []
    page = listing.list_items(store, member.pool_id, filters, limit, cursor, left_out)
    return page.model_copy(update={"items": [_veiled(item, member, veil) for item in page.items]})


def _veiled(item: ListedItem, member: MemberRecord, veil: Veil) -> ListedItem:
    if item.id in veil.unguessed:
        item = item.model_copy(update={"suggestion": None, "suggestion_confidence": None, "model_label": None})
    if item.id in veil.held and item.version:  # Its own version would tell that someone has answered it.
        item = item.model_copy(update={"version": max(item.version, veil.pool_version)})
    if member.role == "annotator" or item.id in veil.held:
        item = _with_own_answer_alone(item, member)
    return item


def _with_own_answer_alone(item: ListedItem, member: MemberRecord) -> ListedItem:
    own = [answer for answer in item.annotations if answer.annotator == member.name]
    label = own[0].label if own else None
    split = item.split if own or item.split == "skipped" else "candidate"
    return item.model_copy(update={"annotations": own, "label": label, "split": split})


def list_history(
    store: Store, member: MemberRecord, filters: HistoryFilters, limit: int, cursor: int | None
) -> History:
    if member.role == "annotator" and filters.annotator != member.name:
        raise refusal(member, "read any history but their own, which they ask for by name")
    veil = Veil.over(store, member)
    page = annotators.list_history(store, member.pool_id, filters, limit, cursor)
    return page.model_copy(update={"history": [change for change in page.history if _may_see(change, member, veil)]})


def _may_see(change: LabelChange, member: MemberRecord, veil: Veil) -> bool:
    if change.source == "model":
        return change.id not in veil.unguessed
    return change.annotator == member.name or change.action == "edited" or change.id not in veil.held
