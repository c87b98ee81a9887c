"""`entropick evaluate`."""

from typing import Any

import click

from entropick.cli.connection import file_flags, output_flag, save_outputs, service_flags, uploaded_pool
from entropick.cli.flags import flags_for, given, given_models, model_flags, successor_flags
from entropick.cli.terminal import printable, show_warnings
from entropick.client import answers
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.result import EvaluationResult
from entropick.services.settings import Settings

MOST_WORKERS = 4


@click.command()
@flags_for(EvaluationOptions, skip=["model", "successor"])
@output_flag("--report", "Also write an HTML report.")
@output_flag("--output", "Also write the points: JSON Lines for .jsonl, else CSV.")
@service_flags
@file_flags
@successor_flags
@model_flags
def evaluate(**values: Any) -> None:
    """Show whether the strategies' picks from FILE train a better model than random picks."""
    request = given(values, EvaluationOptions) | given_models(values)
    EvaluationOptions.model_validate(request)
    with uploaded_pool(values, workers=min(MOST_WORKERS, Settings().threads)) as (client, pool):
        evaluation = pool.evaluate(**request)
        save_outputs(client, evaluation.job_id, values)
    show_evaluation(evaluation)


def show_evaluation(answer: answers.EvaluationResult, *, err: bool = False) -> None:
    result = EvaluationResult.model_validate(answer.model_dump())  # The service's own type can word a gain.
    setup, summary = result.setup, result.summary
    lines = [f"{'size':>7}  {'strategy':<18}{'accuracy':>8}{'macro-F1':>10}  {setup.metric_name} gain (95% interval)"]
    for point in sorted(result.points, key=lambda point: point.size):
        gain = point.gain_in(setup.metric)
        compared = "" if point.strategy == "random" else f"{gain.in_points:<26}{gain.verdict}"
        scores = f"{point.accuracy:>8.1%}{point.macro_f1:>10.1%}"
        lines.append(f"{point.size:>7,}  {point.strategy:<18}{scores}  {compared}".rstrip())
    lines += ["", *(size.text for size in summary.sizes), "", summary.text]
    for line in lines:
        click.echo(printable(line), err=err)
    show_warnings(answer.warnings)
