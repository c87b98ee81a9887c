"""The report of an evaluation with purpose find."""

from matplotlib.axes import Axes
from matplotlib.ticker import PercentFormatter, StrMethodFormatter

from ...reports import charts
from ...reports.page import Figure, render_page
from ..exports import JobItems
from .recall_curves import RECALL
from .result import EvaluationResult, Finding


def render_report(result: EvaluationResult, finding: Finding, items: JobItems) -> str:
    note = "The mean of the repeats. A dot marks where 95% of the class is found."
    figures = [Figure("Recall against texts read", note, _recall_curves(result, finding))] if finding.curves else []
    template = "jobs/evaluation/finding_report.html"
    return render_page(template, items.job, items.pool, figures=figures, warnings=result.warnings, result=result)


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
