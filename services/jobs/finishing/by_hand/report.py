"""A completion's report."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter

from ....reports import charts
from ....reports.page import Figure, render_page
from ...exports import JobItems
from .result import CompletionResult


def render_report(result: CompletionResult, items: JobItems) -> str:
    figures = []
    if result.curve:
        note = "The model takes its surest candidates first. Both axes are shares of the pool's items."
        figures.append(Figure("Error against the share left to the model", note, _error_curve(result)))
    return render_page(
        "jobs/finishing/by_hand/report.html",
        items.job,
        items.pool,
        result=result,
        figures=figures,
        warnings=result.warnings,
    )


def _error_curve(result: CompletionResult) -> bytes:
    shares, counts = [point.model_share for point in result.curve], result.counts
    chosen_share = counts.model / (counts.human + counts.model + counts.open)

    def draw(axes: Axes) -> None:
        [estimate] = axes.plot(shares, [point.estimated_error for point in result.curve], color=charts.GREY)
        [bound] = axes.plot(shares, [point.error_bound for point in result.curve], color=charts.COLOURS[0])
        limit = axes.axhline(result.max_error, color=charts.COLOURS[3], linestyle="--", linewidth=1)
        [chosen] = axes.plot(chosen_share, result.error_bound, "o", color=charts.COLOURS[2], markersize=8)
        axes.set(xlabel="Left to the model", ylabel="Wrong model labels", xlim=(0, None), ylim=(0, None))
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        names = ["estimate", f"{100 * result.confidence:g}% bound", "allowed error", "this completion"]
        charts.add_legend(axes, [estimate, bound, limit, chosen], names)

    return charts.svg(draw)
