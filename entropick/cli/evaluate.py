"""`entropick evaluate`."""

from typing import Any

import click

from entropick.cli.connection import has_few_blank_labels, output_flag, save_outputs, upload_flags, uploaded_pool
from entropick.cli.flags import flags_for, given_fields, given_models, model_flags, successor_flags
from entropick.cli.terminal import printable, say, show_warnings
from entropick.client import answers
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.result import Cut, EvaluationResult, Finding
from entropick.services.settings import Settings

MOST_WORKERS = 4


@click.command()
@flags_for(EvaluationOptions, skip=["design", "model", "successor"])
@click.option(
    "--design",
    type=click.Choice(["auto", "paper"]),
    default="auto",
    show_default=True,
    help=EvaluationOptions.model_fields["design"].description,
)
@output_flag("--report", "Also write an HTML report.")
@output_flag("--output", "Also write the points: by its ending, .jsonl, .xlsx or else CSV.")
@upload_flags
@successor_flags
@model_flags
def evaluate(**values: Any) -> None:
    """Show whether the strategies' picks from FILE train a better model than random picks, and how much can go."""
    request = given_fields(values, EvaluationOptions) | given_models(values)
    EvaluationOptions.model_validate(request)
    with uploaded_pool(values, workers=min(MOST_WORKERS, Settings().threads)) as (client, pool):
        if _may_be_a_cut(request) and has_few_blank_labels(pool):
            say("Nearly every row has a label, so this cuts the labeled rows. --simulate hides their labels instead.")
            request["prune"] = True
        evaluation = pool.evaluate(**request)
        save_outputs(client, evaluation.job_id, values)
    show_evaluation(evaluation)


def _may_be_a_cut(request: dict[str, Any]) -> bool:
    is_left_open = request["design"] == "auto" and not request.keys() & {"prune", "simulate", "target"}
    return is_left_open and request.get("purpose", "train") == "train"


def show_evaluation(answer: answers.EvaluationResult, *, err: bool = False) -> None:
    result = EvaluationResult.model_validate(answer.model_dump())  # The service's own type can word a gain.
    lines = _curve_lines(result.finding) if result.finding else _point_lines(result)
    lines += ["", result.summary.text]
    if result.summary.cut:
        lines += ["", *_cut_lines(result.summary.cut)]
    for line in lines:
        click.echo(printable(line), err=err)
    show_warnings(answer.warnings)


def _point_lines(result: EvaluationResult) -> list[str]:
    setup = result.setup
    head = f"{'size':>7}  {'strategy':<18}{'accuracy':>8}{'macro-F1':>10}"
    lines = [f"{head}{'micro-F1':>10}" if setup.multi_label else head]
    lines[0] += f"  {setup.metric_name} gain (95% interval)"
    for point in sorted(result.points, key=lambda point: point.size):
        gain = point.gain_in(setup.metric)
        compared = "" if point.strategy == "random" else f"{gain.in_points:<26}{gain.in_words}"
        scores = f"{point.accuracy:>8.1%}{point.macro_f1:>10.1%}"
        scores += f"{point.micro_f1:>10.1%}" if setup.multi_label else ""
        lines.append(f"{point.size:>7,}  {point.strategy:<18}{scores}  {compared}".rstrip())
    return [*lines, "", *(size.text for size in result.summary.sizes)]


def _cut_lines(cut: Cut) -> list[str]:
    lines = [f"{'share':>7}  {'strategy':<18}difference from the whole set's {cut.whole_score:.1%} (95% interval)"]
    for share in sorted(cut.shares, key=lambda share: share.size):
        lines.append(f"{share.share:>7.0%}  {share.strategy:<18}{share.difference.in_points}")
    return [*lines, "", cut.text]


def _curve_lines(finding: Finding) -> list[str]:
    lines = [f"{'strategy':<10}{'WSS@95':>8}{'read for 95%':>14}{'for the first':>15}"]
    for curve in finding.curves:
        reading = f"{curve.read_for_95:>14,.0f}{curve.read_for_first:>15,.0f}"
        lines.append(f"{curve.strategy:<10}{curve.wss_95:>8.1%}{reading}")
    return lines
