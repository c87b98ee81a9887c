"""A member's own jobs, without what would sway their answers."""

from dataclasses import replace

from pydantic import BaseModel

from ..jobs import following
from ..jobs.audit.result import AuditResult
from ..jobs.following import Job, JobPage, Status
from ..jobs.selection.result import SelectionResult
from ..store.contents.members import MemberRecord
from ..store.engine.database import Store
from ..store.work import jobs
from ..tables.export_formats import ExportOptions
from ..tables.writing import Download
from .own_texts import Veil
from .rights import refusal, require_own_pool

NO_GUESS = {"predicted_label": None, "confidence": None, "entropy": None}


def require_own_job(store: Store, member: MemberRecord, job_id: str) -> None:
    """Anyone else's job gets the answer of one that does not exist."""
    with store.read() as connection:
        job = jobs.get(connection, job_id)
    if (job.pool_id, job.annotator) != (member.pool_id, member.name):
        raise jobs.not_found(job_id)


def list_jobs(
    store: Store,
    member: MemberRecord,
    pool_id: str | None,
    status: Status | None,
    limit: int,
    cursor: int | None,
    kind: str | None,
) -> JobPage:
    require_own_pool(member, pool_id)
    return following.list_jobs(store, member.pool_id, status, limit, cursor, kind, annotator=member.name)


def as_seen_by(store: Store, member: MemberRecord | None, job: Job) -> Job:
    """The operator, who is no member, sees all of it."""
    if member is None or job.result is None:
        return job
    return job.model_copy(update={"result": _veiled(store, member, job.result)})


def export_job(
    store: Store, member: MemberRecord, job_id: str, options: ExportOptions, *, only_open: bool = False
) -> Download:
    if options.original or options.is_for_references or options.label:
        raise refusal(member, "download the original records, or only those with a label")
    result, items = following.result_and_items(store, job_id)
    items = replace(items, hides_labels=isinstance(result, SelectionResult))
    return following.export_result(_veiled(store, member, result), items, options, only_open=only_open)


def _veiled(store: Store, member: MemberRecord, result: BaseModel) -> BaseModel:
    """This is done at each reading, because a text of an old job may be held for them by now."""
    veil = Veil.over(store, member)
    if isinstance(result, SelectionResult):
        picks = [pick.model_copy(update=NO_GUESS) if pick.id in veil.unguessed else pick for pick in result.items]
        return result.model_copy(update={"items": picks, "profile": None, "evaluation": None})
    if isinstance(result, AuditResult) and member.role == "reviewer":
        return _without_held(result, veil)
    raise refusal(member, "read this result")


def _without_held(audit: AuditResult, veil: Veil) -> AuditResult:
    shown = [item for item in audit.items if item.id not in veil.held]
    hidden_suspects = sum(item.suspect for item in audit.items if item.id in veil.held)
    warnings = [warning for warning in audit.warnings if veil.held.keys().isdisjoint(warning.params.get("ids", ()))]
    return audit.model_copy(
        update={
            "ids": [item.id for item in shown],
            "items": [item.model_copy(update={"rank": rank}) for rank, item in enumerate(shown, 1)],
            "suspects": audit.suspects - hidden_suspects,
            "warnings": warnings,
        }
    )
