"""Say what an evaluation's points mean, in sentences that a person can act on."""

from ...errors import Notice, quoted
from .design import ENOUGH_VALIDATION
from .result import Point, Setup, SizeSummary, Summary
from .statistics import any_win_is_real, labels_to_match

COLLAPSED_FRACTION, LEAST_COLLAPSED_PICKS = 0.95, 20
NOISY_GAIN = 0.05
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
    text = _headline(rivals, leads, wins, setup)
    if rivals and len(points) < len(setup.sizes) * len(setup.strategies):
        text = f"So far: {text}"
    return Summary(metric=metric, text=text, sizes=sizes)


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
    )


def _no_win_at_size(rivals: list[Point], setup: Setup) -> SizeSummary:
    best = max(rivals, key=lambda point: point.score_in(setup.metric))
    gain = best.gain_in(setup.metric)
    findings = {
        "unknown": "one repeat cannot tell",
        "better": "ahead of random, but among this many comparisons that may be luck",
    }
    finding = findings.get(gain.verdict, "no better than random")
    text = f"At {best.size:,} picks: {finding}. {best.strategy} gives {gain.in_points} points of {setup.metric_name}."
    return SizeSummary(
        size=best.size,
        best_strategy="random",
        beats_random=False,
        gain=0.0,
        random_labels_to_match=best.size,
        text=text,
    )


def _headline(rivals: list[Point], leads: list[Point], wins: list[Point], setup: Setup) -> str:
    """`leads` are the points whose interval is above random. They are also `wins` if Simes's test passes."""
    if not rivals:
        return "Only random was evaluated." if len(setup.strategies) == 1 else "No comparison is finished yet."
    if setup.repeats == 1:
        return "One repeat cannot tell a win from luck. Ask for five."
    losses = [point for point in rivals if point.gain_in(setup.metric).verdict == "worse"]
    text = _winning_headline(wins, losses, setup) if wins else _undecided_headline(rivals, leads, setup)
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
        text += f" Only {setup.validation_items} items measure that, so take it as a hint."
    return text


def _undecided_headline(rivals: list[Point], leads: list[Point], setup: Setup) -> str:
    if leads:
        leader = max(leads, key=lambda point: point.gain_in(setup.metric).mean)
        lead = f"{100 * leader.gain_in(setup.metric).mean:.1f} points at {leader.size:,} picks"
        return f"{leader.strategy} leads random by {lead}, but that may be luck: {_remedy(setup)}."
    gains = [point.gain_in(setup.metric) for point in rivals]
    if any((gain.low or 0) < 0 and (gain.high or 0) > NOISY_GAIN for gain in gains):
        return f"The picks are no better than random as far as this can tell, but it is noisy: {_remedy(setup)}."
    return "On this pool, the picks are no better than random."


def _remedy(setup: Setup) -> str:
    """Every repeat is measured on the same items, so where those are few, no number of repeats settles anything."""
    if setup.validation_items < ENOUGH_VALIDATION:
        return f"only {setup.validation_items} items measure it, and it takes more labels to tell"
    return "ask for more repeats"


def collapse_warnings(points: list[Point], setup: Setup) -> list[Notice]:
    """Warn of each strategy whose picks were nearly all of one class, although the candidates are not."""
    warnings = {}
    for point in points:
        name, fraction = max(point.class_mix.items(), key=lambda entry: entry[1], default=("", 0))
        usual = setup.candidate_mix.get(name, 0)
        has_collapsed = fraction >= COLLAPSED_FRACTION and 1 - fraction < (1 - usual) / 3
        if has_collapsed and point.strategy != "random" and point.size >= LEAST_COLLAPSED_PICKS:
            remedy = "Its scorer finds few of the others." if point.strategy == "auto" else "Use balance, or auto."
            warnings[point.strategy] = Notice(
                "one_sided_picks",
                f"{point.strategy} collapses onto one class: {fraction:.0%} of its {point.size:,} picks are "
                f"{quoted(name)}, against {usual:.0%} of the candidates. {remedy}",
                strategy=point.strategy,
                label=name,
                fraction=fraction,
                size=point.size,
            )
    return list(warnings.values())
