"""Requests for each scorer, strategy and purpose, and the parts of their results that a release is held to.

A scenario returns two dictionaries of results. The `fixed` ones never change: named strategies with any scorer but the
default, check draws, and what follows from those. The `improvable` ones may get better from release to release: auto's
choice, whatever a newly trained hybrid model decides, and advice. No fixed result may rest on an improvable one.

No scenario runs the hybrid model on an encoder: that runs in int8, whose picks may differ between processors.
"""

import csv
import json
from functools import partial

import numpy as np

from tests.samples import HUB_NAME, TICKETS, codes, reviews, tagged, true_class, true_tags

STRATEGIES = [
    *("random", "min_entropy", "max_entropy", "mixed_entropy", "least_confidence", "margin", "bald", "committee"),
    *("badge", "coreset", "coverage", "variance_reduction", "confident", "teaching"),
    *("blend", "scarce_classes", "curriculum"),
]
ONE_LABEL_ONLY = {"min_entropy", "max_entropy", "mixed_entropy", "blend", "teaching", "curriculum"}
LINEAR = {"kind": "linear"}
HYBRID = {"kind": "hybrid"}
SCORERS = {
    "cnn": {"kind": "cnn", "epochs": 6, "learning_rate": 0.01, "max_length": 30},
    "linear": LINEAR,
    "encoder": {"kind": "encoder", "encoder": HUB_NAME},
    "provided": {"kind": "provided"},
    "hybrid": HYBRID,
}
TINY_CNN = SCORERS["cnn"] | {"embedding_dim": 4, "filters": 4, "hidden_units": 4}


def tickets(*, embedded=False):
    with TICKETS.open(encoding="utf-8") as file:
        items = [row | {"label": row["label"] or None} for row in csv.DictReader(file)]
    if embedded:
        generator = np.random.default_rng(0)
        for item in items:
            letter_counts = np.array([item["text"].count(letter) for letter in "aeioubcdpr"])
            item["embedding"] = (letter_counts + generator.random(10)).round(3).tolist()
    return items


def partly_unclear_reviews(count):
    """Unlabeled items and their true labels. Every fifth text has lost the words that show its class."""
    items = reviews(count, labeled=False, classes=("pos", "neg", "odd"))
    truth = {item["id"]: true_class(item["text"]) for item in items}
    for item in items[::5]:
        item["text"] = " ".join(word for word in item["text"].split() if not true_tags(word))
    return reviews(45, classes=("pos", "neg", "odd")) + items, truth


def answer(server, pool_id, ids, truth, **fields):
    server.label(pool_id, {item_id: truth[item_id] for item_id in ids}, **fields)


def _only(result, *names):
    return {name: result[name] for name in names}


def _without_detail(fields):
    return fields and {name: value for name, value in fields.items() if name != "detail"}


def _selection(result):
    return _only(result, "ids", "items", "strategy", "purpose") | {
        "warnings": codes(result),
        "recall": _without_detail(result["recall"]),
    }


def _points(result):
    return [[point["sample_ids"], round(point["macro_f1"], 6)] for point in result["points"]]


def with_scorer(server, scorer):
    """Every strategy and every kind of job on the sample tickets."""
    model, items = SCORERS[scorer], tickets(embedded=scorer == "provided")
    pool_id = server.pool(items)
    labeled_pool_id = server.pool([item for item in items if item["label"]])
    named = {}
    for strategy in STRATEGIES:
        named[strategy] = server.select(pool_id, size=8, strategy=strategy, model=model)["ids"]
    named["balanced"] = server.select(pool_id, size=8, strategy="margin", balance=True, model=model)["ids"]
    named["pruned"] = server.select(labeled_pool_id, size=8, strategy="teaching", model=model)["ids"]
    named["audit"] = server.result(server.start(pool_id, "audits", size=8, model=model))["ids"]
    successor = LINEAR if scorer == "provided" else model
    for purpose, strategy in (("train", "min_entropy"), ("label", "margin")):
        request = {"purpose": purpose, "strategies": [strategy], "sizes": [12], "repeats": 2, "model": model}
        job_id = server.start(labeled_pool_id, "evaluations", successor=successor, **request)
        named[f"evaluation for {purpose}"] = _points(server.result(job_id))

    auto = {
        "auto for label": _selection(server.select(pool_id, size=8, model=model)),
        "auto for train": _selection(server.select(labeled_pool_id, size=8, model=model)),
    }
    return ({}, named | auto) if model == HYBRID else (named, auto)


def with_defaults(server):
    """Requests that name no model, from a pool with no label to one with suggestions."""
    items = tickets()
    pool_id = server.pool(items)
    fixed = {
        name: _selection(server.select(pool_id, size=8, **request))
        for name, request in {
            "random": {"strategy": "random"},
            "another seed": {"strategy": "random", "seed": 7},
            "excluded": {"strategy": "margin", "model": LINEAR, "exclude": [item["id"] for item in items[:150]]},
        }.items()
    }
    unlabeled = [item | {"label": None} for item in items]
    suggested = [item | {"label": None, "suggestion": item["label"]} for item in items]
    pools = {
        "label": pool_id,
        "train": server.pool([item for item in items if item["label"]]),
        "no labels": server.pool(unlabeled),
        "class names alone": server.pool(unlabeled, classes=["shipping", "billing", "account"]),
        "suggestions alone": server.pool(suggested),
    }
    results = {name: server.select(each, size=8) for name, each in pools.items()}
    improvable = {name: _selection(result) for name, result in results.items()}
    improvable["stopping"] = _without_detail(results["label"]["stopping"])
    improvable["audit"] = server.result(server.start(pool_id, "audits", size=8))["items"]
    return fixed, improvable


def _finish(server, pool_id, truth, model):
    """Draw checks, top them up, complete, and pick among what is left open."""
    draws = [server.select(pool_id, size=size, purpose="check")["ids"] for size in (90, 30)]
    answer(server, pool_id, draws[0] + draws[1][:-1], truth)
    job_id = server.start(pool_id, "completions", model=model)
    result = server.result(job_id)
    assert result["counts"]["model"] and result["counts"]["open"], "the scenario must need both the model and people"
    export = server.http.get(f"/v1/pools/{pool_id}/export", params={"completion": job_id}).raise_for_status()
    rows = map(json.loads, export.text.splitlines())
    request = {"size": 8, "completion": job_id, "model": model}
    figures = {
        "completion": _only(result, "counts", "error_bound", "accuracy", "recall", "precision", "curve"),
        "completion's warnings": codes(result),
        "model labels": {row["id"]: row["label"] for row in rows if row["source"] == "model"},
        "open by margin": _selection(server.select(pool_id, strategy="margin", **request)),
    }
    advice = {
        "advice": _only(result["advice"], "action", "labels", "labels_to_finish", "checks_needed"),
        "open by auto": _selection(server.select(pool_id, **request)),
    }
    if model == HYBRID:
        return {"draws": draws}, figures | advice
    return {"draws": draws} | figures, advice


def finishing(server, model):
    items, truth = partly_unclear_reviews(400)
    return _finish(server, server.pool(items), truth, model)


def finding(server):
    """A search from a description to its stop."""
    items = reviews(300, labeled=False, classes=("odd", *["pos", "neg"] * 5))
    truth = {item["id"]: "odd" if true_class(item["text"]) == "odd" else "other" for item in items}
    classes = [{"name": "odd", "description": "A purple walrus"}, "other"]
    fixed, improvable = {}, {}
    for strategy, results, batch_count in (("random", fixed, 2), ("auto", improvable, 7)):
        pool_id = server.pool(items, classes=classes)
        for number in range(batch_count):
            result = server.select(pool_id, size=45, target="odd", strategy=strategy)
            results[f"batch {number}"] = {"ids": result["ids"], "recall": _without_detail(result["recall"])}
            answer(server, pool_id, result["ids"], truth)
    labeled_pool_id = server.pool([item | {"label": truth[item["id"]]} for item in items], classes=classes)
    job_id = server.start(labeled_pool_id, "evaluations", purpose="find", target="odd", repeats=2)
    improvable["evaluation"] = server.result(job_id)["finding"]
    return fixed, improvable


def annotating(server):
    """People whose batches are held, refilled, overlapped and released."""
    items, truth = partly_unclear_reviews(120)
    pool_id = server.pool(items)
    fixed = {}

    def ask(name, **request):
        fixed[name] = _selection(server.select(pool_id, size=10, **{"strategy": "margin", "model": LINEAR} | request))
        return fixed[name]["ids"]

    anns = ask("first", annotator="ann")
    ask("beside a batch", annotator="bob")
    ask("reserved", reserve_seconds=3600)
    ask("beside all holds")
    answer(server, pool_id, anns[:6], truth, annotator="ann")
    server.skip(pool_id, anns[6], annotator="ann")
    ask("refilled", annotator="ann")
    cats = ask("overlap", annotator="cat", overlap=0.4)
    server.label(pool_id, dict.fromkeys(cats, "pos"), annotator="cat")
    server.call("POST", f"/v1/pools/{pool_id}/release", 204, json={"annotator": "bob"})
    ask("after a release", annotator="dan")
    checks = ask("checks", annotator="eve", purpose="check", strategy="auto")
    answer(server, pool_id, checks[:4], truth, annotator="eve")
    ask("checks again", annotator="eve", purpose="check", strategy="auto")
    fixed["agreement"] = server.call("GET", f"/v1/pools/{pool_id}/agreement")
    fixed["labels"] = {item["id"]: [item["label"], item["split"]] for item in server.items(pool_id, annotator="cat")}
    return fixed, {"auto": _selection(server.select(pool_id, size=10, annotator="fay", overlap=0.3))}


def multi_label(server, model):
    candidates = tagged(300, labeled=False)
    truth = {item["id"]: true_tags(item["text"]) for item in candidates}
    pool_id = server.pool(tagged(40) + candidates, multi_label=True)
    named = {
        strategy: server.select(pool_id, size=8, strategy=strategy, model=model)["ids"]
        for strategy in STRATEGIES
        if strategy not in ONE_LABEL_ONLY
    }
    named["audit"] = server.result(server.start(pool_id, "audits", size=8, model=model))["items"]
    auto = {
        "auto": _selection(server.select(pool_id, size=8, model=model)),
        "find": _selection(server.select(pool_id, size=8, target="odd")),
    }
    fixed, improvable = _finish(server, pool_id, truth, model)
    return (fixed, improvable | auto | named) if model == HYBRID else (fixed | named, improvable | auto)


NEED_AN_ENCODER = {"encoder"}
SCENARIOS = {
    **{scorer: partial(with_scorer, scorer=scorer) for scorer in SCORERS},
    "defaults": with_defaults,
    "finishing with linear": partial(finishing, model=LINEAR),
    "finishing with hybrid": partial(finishing, model=HYBRID),
    "finding": finding,
    "annotating": annotating,
    "multi-label with linear": partial(multi_label, model=LINEAR),
    "multi-label with hybrid": partial(multi_label, model=HYBRID),
}
