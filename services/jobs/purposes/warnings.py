"""What a user should know about the picks that they got."""

from ...dataset.snapshot import NO_LABEL
from ...errors import Notice, counted, listed, quoted
from ...items import Split
from ...picking.picker import Picks
from ...picking.plan import Plan
from .batch import Batch
from .purpose import BatchOptions

ONE_SIDED_FRACTION, LEAST_ONE_SIDED_PICKS = 0.9, 10
FEW_BLANKS = 0.05  # for each labeled item


def warnings_about(batch: Batch, request: BatchOptions, unknown_excluded_ids: list[str]) -> list[Notice]:
    picks = batch.picks
    warnings = [*picks.warnings, *_too_few(picks), *_without_known_words(picks), *_one_sided(picks)]
    if len(batch.overlap_rows) < request.overlap_count:
        count, size = len(batch.overlap_rows), request.overlap_count
        detail = f"The batch has {count} of the {size} overlap picks asked for, which one other person has answered."
        warnings.append(Notice("less_overlap", detail, count=count, size=size))
    if unknown_excluded_ids:
        detail = f"exclude names ids that the pool does not have: {listed(unknown_excluded_ids)}."
        warnings.append(Notice("unknown_exclude", detail, ids=unknown_excluded_ids))
    return warnings


def is_nearly_labeled(labeled: int, unlabeled: int) -> bool:
    """Tell whether the unlabeled items are so few that they look like blank cells in a labeled set."""
    return 0 < unlabeled <= FEW_BLANKS * labeled


def labeled_left_out(plan: Plan, *, is_share: bool) -> list[Notice]:
    """Warn where the request looks meant for the labeled items, and gets the candidates."""
    candidates, labeled = len(plan.rows), len(plan.snapshot.rows(Split.TRAIN))
    suggested = int((plan.snapshot.suggestions[plan.rows] != NO_LABEL).sum())
    is_for_training = not plan.aim.joins_labels
    asks_for_more = is_for_training and candidates < min(plan.options.size, labeled)
    may_be_a_cut = is_for_training or (is_share and not (plan.options.purpose or plan.target))
    # A finished pool's export uploads with its model's labels as suggestions.
    looks_finished = labeled > 0 and suggested > candidates / 2
    looks_labeled = looks_finished or is_nearly_labeled(labeled, candidates)
    if plan.pruning or not (asks_for_more or (may_be_a_cut and looks_labeled)):
        return []
    detail = (
        f"The picks come from the {counted(candidates, 'unlabeled text')} alone. "
        f"To pick among the {counted(labeled, 'labeled text')}, set prune: true."
    )
    if looks_finished:
        detail += (
            f" A model's label, as on {suggested:,} of the texts, is only a suggestion. To cut a finished "
            "export with those labels too, upload a copy that has only id, text, label and your own columns."
        )
    return [Notice("labeled_items_left_out", detail, candidates=candidates, labeled=labeled, suggested=suggested)]


def _too_few(picks: Picks) -> list[Notice]:
    count, candidate_count, options = len(picks.positions), len(picks.plan.rows), picks.plan.options
    if not candidate_count and options.size:
        detail = 'No unlabeled text is left. Add texts, or ask for purpose "train" to prune the labeled ones.'
        return [Notice("pool_used_up", detail)]
    if count == options.size:
        return []
    detail = f"Only {count:,} of the {counted(options.size, 'text')} asked for could be picked."
    if count < candidate_count:
        repeats = ' or repeat a text, exactly or nearly; duplicates: "keep" allows repeats'
        detail += " The others are excluded, held, drawn as checks"
        detail += f"{repeats if options.duplicates == 'drop' else ''}."
    params = {"count": count, "size": options.size, "candidates": candidate_count, "duplicates": options.duplicates}
    return [Notice("fewer_than_requested", detail, **params)]


def _without_known_words(picks: Picks) -> list[Notice]:
    count = int((~picks.scored.scores.known[picks.positions]).sum())
    detail = f"The model knows no word of {counted(count, 'pick')}, so its guesses there say nothing."
    return [Notice("no_known_words", detail, count=count)] if count else []


def _one_sided(picks: Picks) -> list[Notice]:
    logits = picks.scored.scores.logits[picks.positions]
    if not logits.size or len(logits) < LEAST_ONE_SIDED_PICKS or picks.plan.target:
        return []
    fractions = picks.scored.task.decide(logits).mean(axis=0)  # (classes,)
    if fractions.max() < ONE_SIDED_FRACTION:
        return []
    label, fraction = picks.scored.classes[fractions.argmax()], fractions.max()
    detail = f"{fraction:.0%} of the picks are predicted {quoted(label)}."
    was_balanced = picks.plan.balance or picks.plan.strategy.balances_itself
    remedy = "The model finds few of the other classes." if was_balanced else "balance: true evens them out."
    return [Notice("one_sided_picks", f"{detail} {remedy}", label=label, fraction=fraction, balanced=was_balanced)]
