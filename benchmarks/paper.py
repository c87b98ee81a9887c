"""The paper's three tables, through the service. Stop it at any time: the same command goes on where it was."""

import json
from pathlib import Path
from typing import Any

import click
from matplotlib.figure import Figure

from benchmarks import paper_figures as paper
from benchmarks.datasets import as_jsonl, data_flag, load, of_split
from entropick.client import Client
from entropick.services.reports.charts import COLOURS, GREY
from entropick.services.runtime.cache import content_key
from tests.servers import Server

TABLES = {2: (paper.TABLE_2, paper.SIZES), 3: (paper.TABLE_3, paper.GLOVE_SIZES)}
LINE_COLOURS = {"min_entropy": COLOURS[0], "mixed_entropy": COLOURS[2], "max_entropy": COLOURS[3], "random": GREY}


def even_sample(data: Path, work: Path) -> Path:
    """Write `amazon_tablets` with as many positive as negative reviews in each split, as the paper's sample had."""
    items, kept = load(data, "amazon_tablets"), []
    for split in ("train", "validation", "candidate"):
        by_class = [[item for item in of_split(items, split) if item["label"] == label] for label in ("neg", "pos")]
        kept += [item for pair in zip(*by_class, strict=False) for item in pair]
    work.mkdir(parents=True, exist_ok=True)
    (work / "amazon_even.jsonl").write_bytes(as_jsonl(kept))
    return work / "amazon_even.jsonl"


def in_paper(name: str) -> str:
    """Both of our Amazon samples are set beside the paper's one."""
    return "amazon_tablets" if name == "amazon_even" else name


def evaluate(client: Client, file: Path, request: dict[str, Any]) -> dict[str, Any]:
    """Idempotency keys find the pool and the job of an earlier run."""
    content = file.read_bytes()
    upload = {"content": content, "params": {"name": file.name}, "headers": {"Idempotency-Key": file.name}}
    pool_id = client.request("POST", "/v1/pools", **upload).json()["id"]
    job = {"id": "", "status": "cancelled"}
    while job["status"] in ("failed", "cancelled"):
        key = {"Idempotency-Key": content_key(pool_id, json.dumps(request), job["id"])}
        job = client.request("POST", f"/v1/pools/{pool_id}/evaluations", json=request, headers=key).json()
    return client.wait(job, cancel_on_interrupt=False)


def compare(result: dict[str, Any], name: str, table: int) -> dict[str, tuple[list[float], list[float]]]:
    """For each strategy, our accuracies and the paper's."""
    return {
        strategy: ([100 * p["accuracy"] for p in result["points"] if p["strategy"] == strategy], theirs)
        for strategy, theirs in TABLES[table][0][in_paper(name)].items()
    }


def markdown(result: dict[str, Any], name: str, table: int) -> str:
    rows = compare(result, name, table)
    lines = [f"Table {table}, {name}", "", f"| Picks | {' | '.join(rows)} |", "|--:" * (len(rows) + 1) + "|"]
    for index, size in enumerate(result["setup"]["sizes"]):
        cells = [
            f"{ours[index]:.1f} ({theirs[index]:.1f})" if size in TABLES[table][1] else f"{ours[index]:.1f}"
            for ours, theirs in rows.values()
        ]
        lines.append(f"| {size:,} | {' | '.join(cells)} |")
    return "\n".join(lines) + "\n"


def plot(results: dict[tuple[str, int], dict[str, Any]], path: Path) -> None:
    rows = len(results) // 2
    figure = Figure(figsize=(10, 3.4 * rows), layout="constrained")
    for axes, ((name, table), result) in zip(figure.subplots(rows, 2).flat, results.items(), strict=True):
        sizes = result["setup"]["sizes"]
        for strategy, (ours, theirs) in compare(result, name, table).items():
            axes.semilogx(sizes, ours, "o-", color=LINE_COLOURS[strategy], markersize=4, label=strategy)
            axes.semilogx(sizes, theirs[: len(sizes)], ":", color=LINE_COLOURS[strategy])
        axes.set(
            title=f"{name}, {'GloVe' if table == 3 else 'learned'} embeddings", xlabel="Picks", ylabel="Accuracy, %"
        )
        axes.set_xticks(ticks := [s for s in sizes if s not in (15_000, 20_000)], [f"{s:,}" for s in ticks])
        axes.minorticks_off()
        axes.grid(alpha=0.25)
    title = "Solid: Entropick. Dotted: the paper."
    figure.legend(*figure.axes[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, title=title)
    figure.savefig(path, dpi=100)


@click.command(help=__doc__)
@data_flag
@click.option("--glove", required=True, type=click.Path(exists=True, dir_okay=False, path_type=Path))
@click.option("--yelp", type=click.Path(exists=True, dir_okay=False, path_type=Path), help="A labeled table of yours.")
@click.option("--only", multiple=True, help="A set, such as amazon_even. Default: all.")
@click.option("--amazon-up-to", default=2500, show_default=True)
@click.option("--work", default="benchmarks/work/paper", show_default=True, type=click.Path(path_type=Path))
@click.option("--workers", default=2, show_default=True)
def main(
    data: Path, glove: Path, yelp: Path | None, only: list[str], amazon_up_to: int, work: Path, workers: int
) -> None:
    files = {name: data / f"{name}.jsonl.gz" for name in ("imdb", "amazon_tablets")}
    files |= {"amazon_even": even_sample(data, work)} | ({"yelp": yelp} if yelp else {})
    files = {name: file for name, file in files.items() if not only or name in only}
    results = {}
    with (
        Server(work, workers, ENTROPICK_VECTORS_DIR=str(glove.parent.resolve())) as server,
        Client(server.url) as client,
    ):
        for name, file in files.items():
            for table, (figures, sizes) in TABLES.items():
                request = {
                    "strategies": list(figures[in_paper(name)]),
                    "sizes": [size for size in sizes if not name.startswith("amazon") or size <= amazon_up_to],
                    "purpose": "train",
                    "duplicates": "keep",
                    "successor": {"embedding": glove.name if table == 3 else "learned"},
                }
                job = evaluate(client, file, request)
                result = results[name, table] = job["result"]
                (work / f"{name}-table-{table}.html").write_bytes(
                    client.request("GET", f"/v1/jobs/{job['id']}/report").content
                )
                if table == 2:
                    ours = [100 * result["model"][f"{split}_accuracy"] for split in ("train", "validation")]
                    cells = [
                        f"{our:.1f} ({their:.1f})"
                        for our, their in zip(ours, paper.TABLE_1[in_paper(name)], strict=True)
                    ]
                    click.echo(f"Table 1, {name}: training {cells[0]}, validation {cells[1]}\n")
                click.echo(markdown(result, name, table))
    plot(results, work / "paper.png")
    click.echo(f"The paper's figures are in brackets. The plot and the reports are in {work}.")


if __name__ == "__main__":
    main()
