"""Why a completion gave fewer model labels than it might have, or none."""

from collections.abc import Sequence

import numpy as np

from ....dataset.snapshot import Snapshot
from ....errors import Notice, counted
from ....finishing.cut import Cut
from ....finishing.sample import Draw, drawn_rows, is_waiting, leaked_rows
from ....items import Split


def warnings_about(snapshot: Snapshot, draws: Sequence[Draw], cut: Cut) -> list[Notice]:
    sample, ranking = cut.sample, cut.ranking
    warnings = []

    def warn(count: int, code: str, one: str, several: str, rest: str) -> None:
        if count:
            warnings.append(Notice(code, f"{counted(count, one, several)} {rest}", count=count))

    if cut.allowed_errors < 0 and ranking.is_candidate.any():
        count = len(sample.answered_rows)
        detail = (
            f"With {counted(count, 'answered check')}, this guarantee cannot be given, so the model labels nothing."
        )
        warnings.append(Notice("too_few_checks", detail, count=count))
    for draw in draws:
        is_used = any(draw is used for used in sample.draws)
        rest = "no answer. Each counts as an error." if is_used else "no answer, and so no label."
        warn(int(is_waiting(snapshot, draw.rows).sum()), "checks_unanswered", "check has", "checks have", rest)
    warn(
        int((snapshot.splits[sample.unanswered_rows] == Split.SKIPPED).sum()),
        "checks_skipped",
        "check was",
        "checks were",
        "skipped. Each counts as an error, because the unread texts may hold more like it.",
    )
    warn(
        len(sample.changed_rows),
        "checks_changed",
        "check",
        "checks",
        "got another label after a completion had shown the model's. Each counts as an error.",
    )
    warn(
        sample.lost_count,
        "checks_lost",
        "check was",
        "checks were",
        "edited, deleted or used for teaching. Each counts as an error, until a new sample is drawn.",
    )
    warn(
        int((ranking.is_candidate & ~ranking.is_covered).sum()) if sample.draws else 0,
        "not_covered",
        "text was",
        "texts were",
        "added or edited after the draw, or left out of it. That takes a new sample.",
    )
    warn(
        len(np.setdiff1d(snapshot.rows(Split.VALIDATION), drawn_rows(draws))),
        "validation_not_drawn",
        "validation text was",
        "validation texts were",
        "not drawn for the checks. Such texts may be no fair sample, so they do not count.",
    )
    warn(
        len(leaked_rows(snapshot, draws)),
        "copies_of_checks",
        "text repeats a check and was",
        "texts repeat a check and were",
        "labeled after the draw. This model did not learn from such texts.",
    )
    if sample.draws and sample.draws[0].predates_suggestions:
        detail = "Suggestions that came after the check sample was drawn are not used."
        warnings.append(
            Notice("suggestions_after_draw", f"{detail} A new sample, larger than the old, lets them count.")
        )
    return warnings
