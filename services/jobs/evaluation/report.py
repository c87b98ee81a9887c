"""An evaluation's report, and the charts that a selection's report borrows from it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import NullLocator, PercentFormatter, StrMethodFormatter
from scipy.special import stdtrit

from ...picking.profile import Profile
from ...reports import charts
from ...reports.page import Figure, render_page
from ..exports import JobItems
from .recall_curves import RECALL
from .result import Cut, EvaluationResult, Finding, Gain, Point, Setup
from .statistics import FOLD_OVERLAP

MARKERS = "os^DvP"

# From a point to the middle, the low end and the high end of what is drawn for it.
Interval = Callable[[Point], tuple[float, float, float]]


def render_report(result: EvaluationResult, items: JobItems) -> str:
    values: dict[str, object] = {"result": result, "warnings": result.warnings}
    if finding := result.finding:
        note = "The mean of the repeats. A dot marks where 95% of the class is found."
        figures = [Figure("Recall against texts read", note, _recall_curves(result, finding))] if finding.curves else []
        return render_page("jobs/evaluation/finding_report.html", items.job, items.pool, figures=figures, **values)
    figures = comparison_figures(result)
    if cut := result.summary.cut:
        note = "A share is enough if its bar never falls below the band. A bar is the 95% interval of the difference."
        figures.insert(0, Figure("How much can I drop?", note, _share_curves(cut, result.setup)))
    if result.profile:
        figures.append(entropy_figure(result.profile, result))
    values["sample_items"] = {point.strategy: list(items.read(point.sample_ids)) for point in _telling_points(result)}
    return render_page("jobs/evaluation/report.html", items.job, items.pool, figures=figures, **values)


def _telling_points(evaluation: EvaluationResult) -> list[Point]:
    """Return each strategy at the largest size that is still a choice. Near the entire pool, all picks are alike."""
    sizes = [point.size for point in evaluation.points]
    small_sizes = [size for size in sizes if size <= evaluation.setup.candidates / 5]
    size = max(small_sizes, default=min(sizes, default=0))
    return [point for point in evaluation.points if point.size == size]


def comparison_figures(evaluation: EvaluationResult) -> list[Figure]:
    points, metric_name = _telling_points(evaluation), evaluation.setup.metric_name
    if not points:
        return []
    mixes = {"all texts": evaluation.setup.candidate_mix} | {point.strategy: point.class_mix for point in points}
    curves_note = f"The trained model's {metric_name}, with the 95% interval of each mean."
    gain_note = f"In {metric_name}. A win is a bar that lies wholly above zero."
    return [
        Figure("Learning curves", curves_note, _learning_curves(evaluation)),
        Figure("Gain over random", gain_note, _gain_curves(evaluation)),
        Figure("Class mix of the picks", f"Their true classes, at {points[0].size:,} picks.", charts.class_mix(mixes)),
    ]


def entropy_figure(profile: Profile, evaluation: EvaluationResult | None) -> Figure:
    picks = {"picks": (profile.pick_entropies, charts.COLOURS[0])}
    if evaluation:
        for point in _telling_points(evaluation):
            if point.entropies and point.strategy != "random":
                picks[point.strategy] = (point.entropies, _line_style(evaluation.setup, point.strategy)["color"])
    histogram = charts.entropy_histogram(profile.entropy_edges, profile.candidate_entropies, picks)
    return Figure("Entropy", "How sure the scoring model is of each text.", histogram)


def _learning_curves(evaluation: EvaluationResult) -> bytes:
    metric, repeats = evaluation.setup.metric, evaluation.setup.repeats
    variance_of_mean = 1 / repeats + (FOLD_OVERLAP if evaluation.setup.folds else 0)  # in a repeat's variances

    def interval(point: Point) -> tuple[float, float, float]:
        mean = point.score_in(metric)
        spread = point.macro_f1_std if metric == "macro_f1" else point.accuracy_std
        margin = 0 if spread is None else stdtrit(repeats - 1, 0.975) * spread * variance_of_mean**0.5
        return mean, max(mean - margin, 0), min(mean + margin, 1)

    def draw(axes: Axes) -> None:
        _draw_curves(axes, evaluation, interval)
        axes.yaxis.set_major_formatter(PercentFormatter(decimals=0))

    return charts.svg(draw)


def _gain_curves(evaluation: EvaluationResult) -> bytes:
    def draw(axes: Axes) -> None:
        _draw_curves(axes, evaluation, lambda point: _ends(point.gain_in(evaluation.setup.metric)))
        axes.axhline(0, color=charts.GREY, linewidth=0.8)
        axes.set_ylabel("Points above random")

    return charts.svg(draw)


def _share_curves(cut: Cut, setup: Setup) -> bytes:
    whole = 100 * cut.whole_score
    # A tiny share may score so low that the band would be too thin to read. So the axis ends at this floor.
    largest_shares = [share for share in cut.shares if share.size == setup.sizes[-2]]
    depth = max(0.1, 3 * setup.tolerance, *(-1.5 * _ends(share.difference)[1] for share in largest_shares))
    floor = whole - 100 * depth

    def draw(axes: Axes) -> None:
        handles: dict[str, Any] = {}
        for number, strategy in enumerate(setup.strategies):
            shares = [share for share in cut.shares if share.strategy == strategy]
            from_centre = number - (len(setup.strategies) - 1) / 2
            places = np.array([share.share for share in shares]) + 0.012 * from_centre
            middles, lows, highs = whole + 100 * np.array([_ends(share.difference) for share in shares]).T
            style = _line_style(setup, strategy)
            axes.vlines(places, lows, highs, color=style["color"], alpha=0.4, linewidth=2.5)
            [handles[strategy]] = axes.plot(places, middles, markersize=4.5, linewidth=1.7, **style)
            for place, score in zip(places[middles < floor], middles[middles < floor], strict=True):
                _mark_below_axis(axes, (place, floor), score, style["color"], line=number)
        handles["whole set"] = axes.axhline(whole, color=charts.GREEN, linewidth=1.2)
        band = (whole - 100 * setup.tolerance, whole)
        handles["tolerance"] = axes.axhspan(*band, color=charts.GREEN, alpha=0.18, linewidth=0)
        if cut.smallest:
            handles[f"keep {cut.smallest.share:.0%}"] = axes.axvline(cut.smallest.share, color=charts.GREEN, ls=":")
        bottom, top = axes.get_ylim()
        axes.set_ylim(max(bottom, floor), top)
        axes.set(xlim=(0, 1), xlabel="Share of the set", ylabel=f"The trained model's {setup.metric_name}")
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(StrMethodFormatter("{x:g}%"))
        axes.grid(axis="y", alpha=0.25)
        charts.add_legend(axes, list(handles.values()), list(handles))

    return charts.svg(draw)


def _mark_below_axis(axes: Axes, point: tuple[float, float], score: float, colour: str, line: int) -> None:
    """Show a score that the axis does not reach as an arrowhead at its edge. Each strategy writes on its own line."""
    axes.plot(*point, "v", color=colour, markersize=6, clip_on=False)
    offset = (-4, 5 + 10 * line)
    axes.annotate(f"{score:.0f}%", point, offset, textcoords="offset points", ha="right", color=colour, fontsize=8)


def _ends(gain: Gain) -> tuple[float, float, float]:
    if gain.low is None or gain.high is None:
        return gain.mean, gain.mean, gain.mean
    return gain.mean, gain.low, gain.high


def _line_style(setup: Setup, strategy: str) -> dict[str, Any]:
    if strategy == "random":
        return {"color": charts.GREY, "marker": ".", "linestyle": "--"}
    number = setup.strategies.index(strategy) - 1  # Random is the first.
    return {"color": charts.COLOURS[number % len(charts.COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def _draw_curves(axes: Axes, evaluation: EvaluationResult, interval: Interval) -> None:
    setup = evaluation.setup
    smallest, largest = setup.sizes[0], setup.sizes[-1]
    # Strategies stand a little apart at each size, so that their intervals do not cover each other.
    spacing = 1 + max(np.log(largest / smallest), 2) / 90
    lines, names = [], []
    for number, strategy in enumerate(setup.strategies):
        points = [point for point in evaluation.points if point.strategy == strategy]
        if not points:
            continue
        from_centre = number - (len(setup.strategies) - 1) / 2
        sizes = np.array([point.size for point in points]) * spacing**from_centre
        middles, lows, highs = 100 * np.array([interval(point) for point in points]).T  # (points,) each
        style = _line_style(setup, strategy)
        axes.vlines(sizes, lows, highs, color=style["color"], alpha=0.4, linewidth=2.5)
        lines += axes.plot(sizes, middles, markersize=4.5, linewidth=1.7, **style)
        names.append(strategy)

    axes.set_xscale("log")
    axes.set_xlim(smallest / 1.25, largest * 1.25)
    next_sizes = [*setup.sizes[1:], np.inf]
    ticks = [size for size, next_size in zip(setup.sizes, next_sizes, strict=True) if next_size > 1.6 * size]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Picks")
    axes.grid(axis="y", alpha=0.25)
    charts.add_legend(axes, lines, names)


def _recall_curves(result: EvaluationResult, finding: Finding) -> bytes:
    def draw(axes: Axes) -> None:
        lines = []
        for curve, colour, dashes in zip(finding.curves, [charts.GREY, *charts.COLOURS], ["--", "-"], strict=False):
            lines += axes.plot([0, *result.setup.sizes], [0, *curve.recall], color=colour, linestyle=dashes)
            axes.plot(curve.read_for_95, RECALL, "o", color=colour)
        axes.axhline(RECALL, color=charts.LIGHT_GREY, linewidth=0.8)
        axes.set(xlabel="Texts read", ylabel="Recall", xlim=(0, None), ylim=(0, 1.02))
        axes.xaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        charts.add_legend(axes, lines, [curve.strategy for curve in finding.curves])

    return charts.svg(draw)
