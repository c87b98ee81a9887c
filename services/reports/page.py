"""Fill the report's template from a job."""

import base64
from typing import Any

import jinja2

from entropick.services.errors import NotFoundError
from entropick.services.evaluation import wording
from entropick.services.exports import require_result
from entropick.services.reports import charts
from entropick.services.store import items, pools
from entropick.services.store.database import Store
from entropick.services.store.jobs import Job

PICKS_SHOWN = 25

_TEMPLATES = jinja2.Environment(
    loader=jinja2.PackageLoader(__package__, "."), autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True
)
_TEMPLATES.globals.update(
    gain_of=wording.gain_of, gain_text=wording.gain_text, metric_name=wording.metric_name, verdict=wording.verdict
)
_TEMPLATES.filters.update(
    percent=lambda share: f"{share:.1%}",
    count=lambda number: f"{number:,}",
    data_url=lambda image: "data:image/svg+xml;base64," + base64.b64encode(image).decode(),
)


def render_report(store: Store, job: Job) -> str:
    require_result(job)
    if job.kind == "audit":
        raise NotFoundError("no_report", "An audit has no report. /export gives its items with their texts.")
    selection = job.result if job.kind == "selection" else None
    evaluation = selection.get("evaluation") if selection else job.result
    picks = selection["items"][:PICKS_SHOWN] if selection else []
    largest = _largest_points(evaluation) if evaluation else []
    ids = [pick["id"] for pick in picks] + [item_id for point in largest for item_id in point["sample_ids"]]
    with store.read() as connection:
        pool = pools.get(connection, job.pool_id)
        positions = items.positions_of(connection, pool.key, ids)
        shown = {
            item["id"]: item for item in items.describe(connection, pool, job.pool_version, list(positions.values()))
        }
    return _TEMPLATES.get_template("report.html").render(
        job=job.describe(),
        pool=pool,
        selection=selection,
        evaluation=evaluation,
        picks=picks,
        largest=largest,
        items=shown,
        warnings=job.result["warnings"] + (evaluation["warnings"] if selection and evaluation else []),
        model=job.result["model"],
        figures=_figures(job.result["profile"], evaluation, largest, has_picks=bool(picks)),
    )


def _largest_points(evaluation: dict[str, Any]) -> list[dict[str, Any]]:
    """Each strategy at the largest size that still is a choice: near the whole pool, all picks are alike."""
    points = evaluation["points"]
    sizes = [point["size"] for point in points if point["size"] <= evaluation["setup"]["candidates"] / 5]
    size = max(sizes, default=min((point["size"] for point in points), default=0))
    return [point for point in points if point["size"] == size]


def _figures(
    profile: dict[str, Any] | None, evaluation: dict[str, Any] | None, largest: list[dict[str, Any]], *, has_picks: bool
) -> list[tuple[str, str, bytes]]:
    """Each with its title and its note."""
    figures = []
    if evaluation and largest:
        metric = evaluation["setup"]["metric"]
        name = wording.metric_name(metric)
        mixes = {"all candidates": evaluation["setup"]["candidate_mix"]} | {
            p["strategy"]: p["class_mix"] for p in largest
        }
        figures += [
            (
                "Learning curves",
                f"The trained model's {name}, with the 95% interval of each mean.",
                charts.learning_curves(evaluation, metric),
            ),
            (
                "Gain over random",
                f"In {name}. A win is a bar that lies wholly above zero.",
                charts.gain_curves(evaluation, metric),
            ),
            (
                "Class mix of the picks",
                f"Their true classes, at {largest[0]['size']:,} picks.",
                charts.class_mix(mixes),
            ),
        ]
    elif profile and has_picks:
        mixes = {"all candidates": profile["candidate_classes"], "picks": profile["pick_classes"]}
        figures.append(("Class mix of the picks", "As the scoring model predicts them.", charts.class_mix(mixes)))
    if profile:
        figures.append(
            (
                "Entropy",
                "How sure the scoring model is of each text.",
                charts.entropy_histogram(profile, evaluation, largest),
            )
        )
    return figures
