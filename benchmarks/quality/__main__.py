"""Measure our picks and labels beside random ones and the peers'. docs/results.md names the part of each figure.

A peer is imported only by the runs that use it. Finished runs are kept, so delete WORK/runs after a change.
"""

import json
import warnings
from collections import defaultdict
from pathlib import Path

import click
from joblib import Parallel, delayed
from threadpoolctl import threadpool_limits

from benchmarks.datasets import data_flag
from benchmarks.quality import (
    all_labels,
    cutting,
    encoders,
    finding,
    finishing,
    labeling,
    llm,
    multi_label,
    own_model,
    own_model_tables,
    suspects,
    tables,
    teams,
    topics,
    training,
    transformer,
    weeks,
)
from entropick.services.runtime.memory import keep_freed_memory

SETS = ["imdb", "amazon_tablets", "banking77", "trec6", "agnews", "airline_tweets", "sms_spam", "waimai_zh"]
SHORT_SETS = ["banking77", "trec6", "airline_tweets"]
TEAM_SETS = ["agnews", "banking77", "sms_spam"]
PARTS = {
    "own": (own_model.OwnModel, SETS, own_model_tables.own_model),
    "all-labels": (all_labels.AllLabels, SETS, tables.means),
    "int8": (encoders.Precisions, [*SHORT_SETS, "waimai_zh"], tables.means),
    "finetuned": (transformer.FineTuning, SHORT_SETS, tables.fine_tuning),
    "setfit": (transformer.BesideSetFit, SHORT_SETS, tables.means),
    "label": (labeling.Loops, [*SETS, "sms_spam+rare", "airline_tweets+rare", "agnews+noisy"], tables.labeling),
    "train": (training.Picks, [*SETS[:2], "imdb+few", "amazon_tablets+few", *SETS[2:]], tables.training),
    "cut": (cutting.Cuts, SETS, tables.means),
    "cut-hidden": (cutting.WithHiddenLabels, SETS, tables.means),
    "cut-noisy": (cutting.Halves, ["agnews+noisy", "airline_tweets+noisy"], tables.means),
    "cut-whole": (cutting.Halves, [f"{name}+whole" for name in SETS], tables.means),
    "cut-cnn": (cutting.ForCnn, SETS, tables.means),
    "cut-encoder": (cutting.ForEncoder, SHORT_SETS, tables.means),
    "finish": (finishing.Finishing, [*SHORT_SETS, "agnews", "sms_spam"], tables.means),
    "finish-whole": (finishing.Finishing, [f"{name}+whole" for name in own_model.SHORT_ENGLISH], tables.means),
    "finish-encoder": (finishing.WithEncoder, [*SHORT_SETS, "agnews"], tables.means),
    "finish-budget": (finishing.WithinBudget, [*SHORT_SETS, "agnews"], tables.means),
    "finish-by-hand": (finishing.ByHand, [*SHORT_SETS, "agnews", "sms_spam"], tables.means),
    "llm": (llm.Replayed, llm.SETS, tables.means),
    "llm-poor": (llm.Poor, llm.SETS, tables.means),
    "llm-peer": (llm.ConfidenceCut, llm.SETS[2:], tables.means),
    "team": (teams.Teams, TEAM_SETS, tables.means),
    "team-flawless": (teams.FlawlessTeams, TEAM_SETS, tables.means),
    "team-real": (teams.RealAnnotators, ["convabuse"], tables.means),
    "rare-class": (teams.RareClass, TEAM_SETS, tables.means),
    "no-classes": (weeks.NoClasses, ["banking77"], tables.means),
    "weeks": (weeks.Weeks, TEAM_SETS, tables.means),
    "new-class": (weeks.NewClass, ["banking77", "agnews"], tables.means),
    "new-class-finished": (weeks.NewClassFinished, ["banking77", "agnews"], tables.means),
    "find": (finding.Searches, list(finding.SETS), tables.means),
    "find-stop": (finding.Stops, list(finding.SETS), tables.means),
    "find-clusters": (finding.SecondCluster, ["banking77", "agnews"], tables.means),
    "multi-label": (multi_label.Loops, ["nlupp_banking", "goemotions"], tables.means_by_run),
    "topics": (topics.TrueCount, ["agnews", "banking77", "trec6", "sms_spam"], tables.means),
    "topics-peer": (topics.BesideBertopic, ["agnews", "banking77", "trec6", "sms_spam"], tables.means),
    "suspects": (suspects.Flips, ["agnews", "airline_tweets", "amazon_tablets"], tables.suspects),
}


def measure(data: Path, work: Path, part: str, variant: str, seeds: range) -> dict[str, list[dict]]:
    keep_freed_memory()
    threadpool_limits(1)
    warnings.filterwarnings("ignore", "The number of unique classes")
    results = defaultdict(list)
    setting = PARTS[part][0](data, work, variant)
    for seed in seeds:
        for name, run in setting.runs(seed):
            file = work / "runs" / f"{part} {variant} {name} {seed}.json"
            if not file.exists():
                file.write_text(json.dumps(run(), default=float))  # NumPy's numbers are no JSON.
            results[name].append(json.loads(file.read_text()))
    return results


@click.command(help=__doc__)
@data_flag
@click.option("--part", "parts", type=click.Choice(list(PARTS)), multiple=True, default=list(PARTS))
@click.option("--only", multiple=True, help="A set or variant. Default: all.")
@click.option("--seeds", default=5, show_default=True)
@click.option("--first-seed", default=10, show_default=True, help="The constants were chosen on lower seeds.")
@click.option("--processes", default=2, show_default=True)
@click.option("--work", default="benchmarks/work/quality", show_default=True, type=click.Path(path_type=Path))
def main(
    data: Path, parts: list[str], only: list[str], seeds: int, first_seed: int, processes: int, work: Path
) -> None:
    (work / "runs").mkdir(parents=True, exist_ok=True)
    for part in parts:
        _, variants, render = PARTS[part]
        variants = [variant for variant in variants if not only or variant in only]
        if not variants:
            continue
        tasks = (
            delayed(measure)(data, work, part, variant, range(first_seed, first_seed + seeds)) for variant in variants
        )
        results = dict(zip(variants, Parallel(processes)(tasks), strict=True))
        click.echo(render(results))
        if part == "own":
            own_model_tables.plot(results, work / "quality.png")


if __name__ == "__main__":
    main()
