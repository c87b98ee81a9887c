"""Say what an evaluation's points mean, in sentences that a person can act on."""

from ...errors import Notice, counted, quoted
from .remedies import remedy_for
from .result import LEAST_GAIN_THAT_MATTERS, Point, Remedy, Setup, SizeSummary, Summary, Verdict
from .statistics import any_win_is_real, labels_to_match

COLLAPSED_FRACTION, LEAST_COLLAPSED_PICKS = 0.95, 20
FEW_VALIDATION_ITEMS = 50


def summarize(points: list[Point], setup: Setup) -> Summary:
    metric = setup.metric
    baseline = [point for point in points if point.strategy == "random"]
    rivals = [point for point in points if point.strategy != "random"]
    leads = [point for point in rivals if point.gain_in(metric).verdict == "better"]
    wins = leads if leads and any_win_is_real([point.gain_in(metric) for point in rivals]) else []

    sizes = []
    for size in setup.sizes:
        if winners := [point for point in wins if point.size == size]:
            sizes.append(_win_at_size(winners, baseline, setup))
        elif at_size := [point for point in rivals if point.size == size]:
            sizes.append(_no_win_at_size(at_size, setup))
    # Near the whole set all picks are alike, so a doubt there says nothing of the strategy.
    doubts = [point for point in rivals if _is_in_doubt(point, setup) and point.size != setup.whole_size]
    closest = None if wins else max(doubts, key=lambda point: _promise(point, setup), default=None)
    verdict: Verdict = "better" if wins else "cannot_tell" if closest else "no_better"
    text = _headline(rivals, wins, closest, setup)
    if rivals and len(points) < len(setup.sizes) * len(setup.strategies):
        text = f"So far: {text}"
    remedy = _remedy(closest, setup) if closest else None
    return Summary(metric=metric, text=text, sizes=sizes, verdict=verdict if rivals else None, remedy=remedy)


def _is_in_doubt(point: Point, setup: Setup) -> bool:
    """Tell whether a point that is no win might still be one."""
    gain = point.gain_in(setup.metric)
    return gain.verdict == "better" or gain.is_undecided


def _promise(point: Point, setup: Setup) -> float:
    """Give the gain in widths of its own margin, so that the comparison closest to a win comes first."""
    gain = point.gain_in(setup.metric)
    return gain.mean if gain.high is None else gain.mean / (gain.high - gain.mean)


def _remedy(point: Point, setup: Setup) -> Remedy:
    """The interval must shrink until it lies above zero, or below any gain that matters."""
    gain = point.gain_in(setup.metric)
    return remedy_for(gain, max(gain.mean, LEAST_GAIN_THAT_MATTERS - gain.mean), setup)


def _win_at_size(winners: list[Point], baseline: list[Point], setup: Setup) -> SizeSummary:
    metric = setup.metric
    best = max(winners, key=lambda point: point.score_in(metric))
    gain = best.gain_in(metric)
    random_points = [point for point in baseline if point.size >= best.size]
    random_sizes = [point.size for point in random_points]
    match = labels_to_match(best.score_in(metric), random_sizes, [point.score_in(metric) for point in random_points])
    needed = f"more than {random_sizes[-1]:,}" if match is None else f"about {match:,}"
    text = (
        f"At {best.size:,} picks: use {best.strategy}, which gains {gain.in_points} points of {setup.metric_name}. "
        f"Random needs {needed} labels to match it."
    )
    return SizeSummary(
        size=best.size,
        best_strategy=best.strategy,
        beats_random=True,
        gain=gain.mean,
        random_labels_to_match=match,
        text=text,
        verdict="better",
    )


def _no_win_at_size(rivals: list[Point], setup: Setup) -> SizeSummary:
    doubts = [point for point in rivals if _is_in_doubt(point, setup)]
    best = max(doubts or rivals, key=lambda point: point.score_in(setup.metric))
    gain, remedy = best.gain_in(setup.metric), None
    if best.size == setup.whole_size:
        finding = "that is the whole set, so there is little to choose"
    elif doubts:
        remedy = _remedy(best, setup)
        is_ahead = gain.verdict == "better"
        finding = "ahead of random, but among this many comparisons that may be luck" if is_ahead else "cannot tell"
    else:
        finding = "no better than random"
    text = f"At {best.size:,} picks: {finding}. {best.strategy} gives {gain.in_points} points of {setup.metric_name}."
    return SizeSummary(
        size=best.size,
        best_strategy="random",
        beats_random=False,
        gain=0.0,
        random_labels_to_match=best.size,
        text=f"{text} {remedy.text}" if remedy else text,
        verdict="cannot_tell" if doubts else "no_better",
        remedy=remedy,
    )


def _headline(rivals: list[Point], wins: list[Point], closest: Point | None, setup: Setup) -> str:
    """Where nothing wins, `closest` is the point in doubt that comes nearest to it."""
    if not rivals:
        return "Only random was evaluated." if len(setup.strategies) == 1 else "No comparison is finished yet."
    if setup.repeats == 1:
        return "One repeat cannot tell a win from luck. Ask for five."
    losses = [point for point in rivals if point.gain_in(setup.metric).verdict == "worse"]
    text = _winning_headline(wins, losses, setup) if wins else _headline_without_win(closest, setup)
    if losses:
        text += f" Worse than random at some size: {', '.join(dict.fromkeys(point.strategy for point in losses))}."
    return text


def _winning_headline(wins: list[Point], losses: list[Point], setup: Setup) -> str:
    def net_gain(strategy: str) -> float:
        return sum(point.gain_in(setup.metric).mean for point in wins + losses if point.strategy == strategy)

    best = max(dict.fromkeys(point.strategy for point in wins), key=net_gain)
    own_wins = [point for point in wins if point.strategy == best]
    largest_gain = max(point.gain_in(setup.metric).mean for point in own_wins)
    amount = f"{'up to ' if len(own_wins) > 1 else ''}{100 * largest_gain:.1f} points of {setup.metric_name}"
    *other_sizes, last_size = [f"{point.size:,}" for point in own_wins]
    sizes = f"{', '.join(other_sizes)} and {last_size}" if other_sizes else last_size
    text = f"{best} beats random at {sizes} picks, by {amount}."
    if setup.validation_items < FEW_VALIDATION_ITEMS:
        text += f" Only {counted(setup.validation_items, 'text measures', 'texts measure')} that, so take it as a hint."
    return text


def _headline_without_win(closest: Point | None, setup: Setup) -> str:
    if closest is None:
        return "On this pool, the picks are no better than random."
    gain = closest.gain_in(setup.metric)
    luck = ", which among this many comparisons may be luck" if gain.verdict == "better" else ""
    return (
        f"This cannot tell whether the picks beat random. At {closest.size:,} picks, {closest.strategy} gives "
        f"{gain.in_points} points of {setup.metric_name}{luck}. {_remedy(closest, setup).text}"
    )


def collapse_warnings(points: list[Point], setup: Setup) -> list[Notice]:
    """Warn of each strategy whose picks were nearly all of one class, although the candidates are not."""
    warnings = {}
    for point in points:
        name, fraction = max(point.class_mix.items(), key=lambda entry: entry[1], default=("", 0))
        usual = setup.candidate_mix.get(name, 0)
        has_collapsed = fraction >= COLLAPSED_FRACTION and 1 - fraction < (1 - usual) / 3
        if has_collapsed and point.strategy != "random" and point.size >= LEAST_COLLAPSED_PICKS:
            remedy = "Its model finds few of the others." if point.strategy == "auto" else "Use balance, or auto."
            warnings[point.strategy] = Notice(
                "one_sided_picks",
                f"{point.strategy} collapses onto one class: {fraction:.0%} of its {point.size:,} picks are "
                f"{quoted(name)}, against {usual:.0%} of all texts. {remedy}",
                strategy=point.strategy,
                label=name,
                fraction=fraction,
                size=point.size,
            )
    return list(warnings.values())
