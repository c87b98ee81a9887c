"""A selection's report."""

from ...reports import charts
from ...reports.page import Figure, render_page
from ..evaluation import report as evaluation_report
from ..exports import JobItems
from .result import SelectionResult

PICKS_SHOWN = 25


def render_report(result: SelectionResult, items: JobItems) -> str:
    evaluation, profile, picks = result.evaluation, result.profile, result.items[:PICKS_SHOWN]
    figures = evaluation_report.comparison_figures(evaluation) if evaluation else []
    if profile and picks and not figures:
        mixes = {"all texts": profile.candidate_classes, "picks": profile.pick_classes}
        figures.append(Figure("Class mix of the picks", "As the scoring model predicts them.", charts.class_mix(mixes)))
    if profile:
        figures.append(evaluation_report.entropy_figure(profile, evaluation))
    warnings = result.warnings + (evaluation.warnings if evaluation else [])
    values = {"result": result, "figures": figures, "warnings": warnings, "picks": list(items.beside(picks))}
    return render_page("jobs/selection/report.html", items.job, items.pool, **values)
