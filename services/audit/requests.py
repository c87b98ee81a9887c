"""Accept an audit request, or refuse it at once."""

from dataclasses import replace

import numpy as np
from sqlalchemy import Connection

from entropick.services.footprint import JUDGING_CELL_BYTES, check_score_size
from entropick.services.items import Split
from entropick.services.options import AuditOptions
from entropick.services.selection.scorer_choice import ScorerChoice, choose_scorer
from entropick.services.settings import Settings
from entropick.services.store import jobs, snapshots
from entropick.services.store.pools import Pool
from entropick.services.store.snapshots import NO_LABEL, Snapshot


def audited_rows(snapshot: Snapshot) -> tuple[np.ndarray, np.ndarray]:
    """The labeled rows that may be trained on, and the validation rows."""
    labeled = (snapshot.labels != NO_LABEL) & ~snapshot.blank
    return np.flatnonzero(labeled & (snapshot.splits != Split.VALIDATION)), snapshot.rows(Split.VALIDATION)


def audit_scorer(snapshot: Snapshot, options: AuditOptions, settings: Settings) -> ScorerChoice:
    """Probabilities that items brought are not used: their model may have trained on these very labels."""
    rows, validation = audited_rows(snapshot)
    labels = len(rows) + len(validation)
    check_score_size(settings, labels, len(snapshot.classes), min(options.size, labels), cell_bytes=JUDGING_CELL_BYTES)
    brought = snapshot.brought | {"probabilities": np.zeros_like(snapshot.blank)}
    labeled = replace(snapshot.recast(rows, validation, rows[:0]), brought=brought)
    return choose_scorer(labeled, rows, options.model, settings, cnn_by_default=False)


def request_audit(connection: Connection, settings: Settings, pool: Pool, options: AuditOptions) -> str:
    """The id of a job on the pool's current version."""
    audit_scorer(snapshots.load(connection, pool, pool.version), options, settings)
    return jobs.create(connection, pool, "audit", {"options": options.model_dump()}, jobs.SELECTION_PART)
