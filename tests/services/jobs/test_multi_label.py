"""Every kind of job on a multi-label pool."""

import json

import numpy as np
import pytest
from scipy import sparse
from scipy.special import expit
from sklearn.metrics import f1_score

import entropick
from entropick.services.models.one_vs_rest import Features, fit_one_vs_rest
from entropick.services.strategies.registry import STRATEGIES
from entropick.services.tasks.multi_label import fit_thresholds
from entropick.services.tasks.task import measure
from tests.commands import invoke
from tests.samples import TINY_FINETUNED, TRAINABLE_HUB_NAME, refusal, tagged, true_tags

TEXTS = ["a great, superb and awful, boring film", "the plot and the cast", "a purple walrus"]


@pytest.fixture(scope="module")
def pool_id(server):
    return server.pool(tagged(90) + tagged(60, labeled=False), multi_label=True)


def test_each_strategy_picks_or_names_an_alternative(server, pool_id):
    for name, strategy in STRATEGIES.items():
        if "multi_label" in strategy.tasks:
            assert len(set(server.select(pool_id, size=8, strategy=name)["ids"])) == 8, name
        else:
            response = server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 8, "strategy": name})
            assert "Use strategy auto" in refusal(response)


@pytest.mark.parametrize(
    ("route", "body", "alternative"),
    [
        ("selections", {"size": 1, "model": {"kind": "cnn"}}, "hybrid or linear"),
        ("models", {"model": {"kind": "cnn"}}, "hybrid or linear"),
        ("evaluations", {"simulate": True, "successor": {"kind": "cnn"}}, "hybrid or linear"),
        ("evaluations", {"simulate": True, "purpose": "label", "strategies": ["max_entropy"]}, "least_confidence"),
    ],
)
def test_the_papers_parts_are_refused(server, pool_id, route, body, alternative):
    assert alternative in refusal(server.http.post(f"/v1/pools/{pool_id}/{route}", json=body))


def test_a_labeling_loop_starts_from_the_names_and_gives_advice(server):
    items = tagged(300, labeled=False)
    truth = {item["id"]: true_tags(item["text"]) for item in items}
    pool_id = server.pool(items, multi_label=True, classes=["neg", "odd", "pos"])
    for _ in range(4):
        result = server.select(pool_id, size=30)
        server.label(pool_id, {item_id: truth[item_id] for item_id in result["ids"]})
    assert result["strategy"] == "scarce_classes" and result["stopping"]["estimated_micro_f1"] > 0.8
    assert result["stopping"]["advice"] == "consider_stopping" and 0 <= result["stopping"]["prediction_change"] < 0.1
    assert sum(pick["predicted_label"] == truth[pick["id"]] for pick in result["items"]) > 20


def test_picks_ignore_the_files_order_and_hidden_labels(server):
    candidates = tagged(40, labeled=False)
    hidden = [item | {"label": ["secret", item["id"]], "split": "candidate"} for item in candidates]
    first, second = (
        server.select(server.pool(items, multi_label=True), size=8, purpose="label")
        for items in (tagged(50) + candidates, (tagged(50) + hidden)[::-1])
    )
    assert first["items"] == second["items"] and second["model"]["classes"] == ["neg", "odd", "pos"]


def test_suggestions_teach_a_model(server):
    items = [item | {"suggestion": true_tags(item["text"])} for item in tagged(120, labeled=False)]
    model_id = server.select(server.pool(items, multi_label=True), size=5)["model"]["id"]
    predictions = server.call("POST", f"/v1/models/{model_id}/predict", json={"texts": TEXTS})["predictions"]
    assert [prediction["labels"] for prediction in predictions] == [true_tags(text) for text in TEXTS]


def test_finding_one_of_the_classes(server, pool_id):
    result = server.select(pool_id, size=10, target="odd")
    assert all("odd" in true_tags(item["text"]) for item in server.items(pool_id, id=result["ids"]))
    assert result["recall"]["found"] == server.call("GET", f"/v1/pools/{pool_id}")["class_counts"]["odd"]


def test_an_audit_and_pruning_notice_a_forgotten_class(server):
    forgotten = {"id": "forgotten", "text": "great superb lovely purple walrus trombone", "label": ["pos"]}
    pool_id = server.pool([*tagged(200), forgotten], multi_label=True)
    first = server.result(server.start(pool_id, "audits", size=3))["items"][0]
    assert (first["id"], first["predicted_label"], first["suspect"]) == ("forgotten", ["odd", "pos"], True)
    pruned = server.select(pool_id, size=300)
    assert pruned["purpose"] == "train" and len(pruned["ids"]) > 150 and "forgotten" not in pruned["ids"]


@pytest.mark.parametrize("purpose", ["train", "label"])
def test_an_evaluation_gives_both_f1_scores(server, purpose):
    pool_id = server.pool(tagged(300), multi_label=True)
    job_id = server.start(pool_id, "evaluations", purpose=purpose, sizes=[40], repeats=2)
    result = server.result(job_id)
    assert (result["setup"]["strategies"], result["setup"]["successor"]["kind"]) == (["random", "auto"], "linear")
    assert all(point["accuracy"] <= point["micro_f1"] > 0.5 < point["macro_f1"] for point in result["points"])
    assert "Micro-F1" in server.http.get(f"/v1/jobs/{job_id}/report").text


def test_a_completion_counts_a_differing_set_as_wrong(each_server):
    items = tagged(500, labeled=False)
    truth = {item["id"]: true_tags(item["text"]) for item in items}
    pool_id = each_server.pool(tagged(120) + items, multi_label=True)
    checks = each_server.select(pool_id, size=120, purpose="check")["ids"]
    each_server.label(pool_id, {item_id: truth[item_id] for item_id in checks})
    job_id = each_server.start(pool_id, "completions")
    result = each_server.result(job_id)
    assert result["counts"]["model"] > 200

    each_server.change(pool_id, rename_classes={"odd": "other"})
    lines = each_server.http.get(f"/v1/pools/{pool_id}/export?completion={job_id}").text.splitlines()
    by_model = [row for row in map(json.loads, lines) if row["source"] == "model"]
    wrong = [row for row in by_model if row["label"] != [name.replace("odd", "other") for name in truth[row["id"]]]]
    assert len(by_model) == result["counts"]["model"] and len(wrong) <= 31 and [] in [row["label"] for row in by_model]

    each_server.label(pool_id, {item_id: [*truth[item_id], "extra"] for item_id in checks})
    result = each_server.result(each_server.start(pool_id, "completions"))
    assert result["accuracy"]["estimate"] == 0 and result["counts"]["model"] < 31


@pytest.mark.parametrize(
    "options",
    [{"kind": "hybrid"}, {"kind": "linear"}, {"kind": "encoder", "encoder": TRAINABLE_HUB_NAME}, TINY_FINETUNED],
    ids=lambda options: options["kind"],
)
def test_an_exported_model_predicts_by_its_thresholds(request, tmp_path, options):
    server = request.getfixturevalue("encoding_server" if "encoder" in options else "server")
    with entropick.Client(server.url, progress=False) as client:
        pool = client.create_pool(tagged(150), multi_label=True)
        model = pool.train(model=options).model
        predictions = client.predict(model.id, TEXTS)
        (tmp_path / "model").write_bytes(client.export_model(model.id))
    assert predictions == entropick.load_model(tmp_path / "model").predict(TEXTS)
    assert [prediction.labels for prediction in predictions[1:]] == [[], ["odd"]]
    for prediction in predictions:
        above = [name for name, at in model.settings["thresholds"].items() if prediction.probabilities[name] >= at]
        assert prediction.labels == prediction.label == above


def test_the_command_line_completes_a_table_and_predicts(server, tmp_path):
    rows = [f"{item['text']},{';'.join(item['label']) or '[]'}" for item in tagged(150)]
    (tmp_path / "tags.csv").write_text("\n".join(["text,label", *rows, "a purple walrus is great and superb,"]))
    flags = ["--label-separator=;", f"--save-model={tmp_path}/model", f"--url={server.url}"]
    assert ',"[""odd"", ""pos""]",model,' in invoke("complete", tmp_path / "tags.csv", *flags).stdout.splitlines()[-1]
    assert (
        '"[""odd"", ""pos""]"' in invoke("predict", tmp_path / "model", tmp_path / "tags.csv").stdout.splitlines()[-1]
    )


def test_the_items_own_probabilities_need_not_add_up(server):
    items = [{"id": str(n), "text": str(n), "probabilities": {"a": 1, "b": n / 4}} for n in range(5)]
    [pick] = server.select(server.pool(items, multi_label=True), size=1, strategy="margin")["items"]
    assert (pick["id"], pick["predicted_label"], pick["confidence"]) == ("2", ["a", "b"], 0.5)


def test_the_f1_scores_are_scikit_learns():
    predicted, true = np.random.default_rng(0).random((2, 200, 5)) < 0.3
    quality = measure(predicted, true, list("abcde"))
    assert quality.micro_f1 == pytest.approx(f1_score(true, predicted, average="micro"))
    assert quality.macro_f1 == pytest.approx(f1_score(true, predicted, average="macro"))


@pytest.mark.parametrize("count", [600, 4000])
def test_probabilities_are_calibrated_and_a_hard_class_gets_a_lower_threshold(count):
    generator = np.random.default_rng(count)
    vectors = (generator.normal(size=(count, 10)) / 3).astype(np.float32)
    chances = expit(vectors[:, :2] * [12, 3] - [0, 2])
    memberships = generator.random((count, 2)) < chances
    fitted = fit_one_vs_rest(Features(sparse.csr_array((count, 0), dtype=np.float32), vectors), memberships)
    assert np.abs(expit(vectors @ fitted.weights.vectors + fitted.weights.bias) - chances).mean() < 0.05
    thresholds = fit_thresholds(fitted.held_out, memberships[: len(fitted.held_out)], ["easy", "hard"])
    assert thresholds["hard"] < 0.3 < 0.4 < thresholds["easy"]
