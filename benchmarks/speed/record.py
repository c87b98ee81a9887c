"""The ratios that a change is checked against. Each says how many times as fast we are, so higher is better."""

import json
from pathlib import Path

import click

RECORD_FILE = Path(__file__).with_name("record.json")
# A ratio moves by about a tenth from run to run.
LEAST_SHARE = 0.8

Ratios = dict[str, float]


def check(measured: Ratios, file: Path = RECORD_FILE) -> None:
    recorded = json.loads(file.read_text())
    slips = [
        f"{name} is {ratio:.2f}, and was {recorded[name]:.2f}."
        for name, ratio in measured.items()
        if ratio < LEAST_SHARE * recorded.get(name, 0)
    ]
    if slips:
        raise click.ClickException("\n".join([f"Speed has slipped below {file.name}.", *slips]))


def update(measured: Ratios, file: Path = RECORD_FILE) -> None:
    recorded = json.loads(file.read_text()) | {name: round(ratio, 2) for name, ratio in measured.items()}
    file.write_text(json.dumps(recorded, indent=2) + "\n")
