"""A request for each scorer and strategy on the sample tickets, and the part of its result that must never change."""

import csv

import numpy as np

from tests.samples import HUB_NAME, TICKETS

STRATEGIES = [
    *("random", "min_entropy", "max_entropy", "mixed_entropy", "least_confidence", "margin", "bald", "committee"),
    *("badge", "coreset", "coverage", "variance_reduction", "confident", "teaching"),
]
SCORERS = {
    "cnn": {"kind": "cnn", "epochs": 6, "learning_rate": 0.01, "max_length": 30},
    "linear": {"kind": "linear"},
    "encoder": {"kind": "encoder", "encoder": HUB_NAME},
    "provided": {"kind": "provided"},
}
SUCCESSORS = {
    "cnn": {"kind": "cnn", "epochs": 6, "learning_rate": 0.01, "max_length": 30},
    "linear": {"kind": "linear"},
    "encoder": {"kind": "encoder", "encoder": HUB_NAME},
}


def tickets(*, embedded=False):
    with TICKETS.open(encoding="utf-8") as file:
        items = [row | {"label": row["label"] or None} for row in csv.DictReader(file)]
    if embedded:
        generator = np.random.default_rng(0)
        for item in items:
            letter_counts = np.array([item["text"].count(letter) for letter in "aeioubcdpr"])
            item["embedding"] = (letter_counts + generator.random(10)).round(3).tolist()
    return items


def picks_of(server, scorer):
    """The ids and figures of every kind of job with one scorer, by a name for the request."""
    model, items = SCORERS[scorer], tickets(embedded=scorer == "provided")
    pool_id = server.pool(items)
    labeled_pool_id = server.pool([item for item in items if item["label"]])
    results = {}
    for strategy in STRATEGIES:
        results[strategy] = server.select(pool_id, size=8, strategy=strategy, model=model)["ids"]
    results["balanced"] = server.select(pool_id, size=8, strategy="margin", balance=True, model=model)["ids"]
    results["pruned"] = server.select(labeled_pool_id, size=8, strategy="teaching", model=model)["ids"]
    results["audit"] = server.result(server.start(pool_id, "audits", size=8, model=model))["ids"]
    for purpose, strategy in (("train", "min_entropy"), ("label", "margin")):
        request = {"purpose": purpose, "strategies": [strategy], "sizes": [12], "repeats": 2, "model": model}
        job_id = server.start(
            labeled_pool_id, "evaluations", successor=SUCCESSORS.get(scorer, {"kind": "linear"}), **request
        )
        points = server.result(job_id)["points"]
        results[f"evaluation for {purpose}"] = [[point["sample_ids"], round(point["macro_f1"], 6)] for point in points]
    return results
