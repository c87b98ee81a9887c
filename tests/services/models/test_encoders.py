import json
import shutil

import onnx
import pytest
from huggingface_hub import hf_hub_download

from entropick.services.models.encoder.loading import load_encoder
from entropick.services.models.encoder.recipe import read_recipe
from entropick.services.settings import Settings
from tests.samples import (
    HUB_NAME,
    TICKETS,
    TINY_FINETUNED,
    TRAINABLE_HUB_NAME,
    codes,
    refusal,
    reviews,
    texts,
    truth_of,
)
from tests.servers import entropick, until

SENTENCES = ["A late parcel", "My package is delayed and nobody answers"]


def embed(source, variant="float32"):
    return load_encoder(Settings(encoders=str(source)), None, variant).embed(SENTENCES)


def test_safetensors_give_the_same_vectors_as_the_makers_onnx_file(encoder_folder):
    assert embed(TRAINABLE_HUB_NAME) == pytest.approx(embed(encoder_folder), abs=1e-4)
    assert (embed(TRAINABLE_HUB_NAME, "int8") * embed(encoder_folder)).sum(axis=1).min() > 0.97


def test_weights_in_a_linked_file_of_their_own_are_loaded(encoder_folder, tmp_path):
    folder = tmp_path / "external"
    folder.mkdir()
    shutil.copy(encoder_folder / "tokenizer.json", folder)
    onnx.save(onnx.load(encoder_folder / "model.onnx"), folder / "model.onnx", save_as_external_data=True, location="w")
    (folder / "w").rename(tmp_path / "blob")
    (folder / "w").symlink_to(tmp_path / "blob")  # as in the hub's cache
    assert embed(folder) == pytest.approx(embed(encoder_folder), abs=1e-5)


def test_an_encoders_own_pooling_prompt_and_length_are_read(tmp_path):
    (tmp_path / "1_Pooling").mkdir()
    files = {
        "1_Pooling/config.json": {"pooling_mode_cls_token": True},
        "sentence_bert_config.json": {"max_seq_length": 77},
        "config_sentence_transformers.json": {"prompts": {"Classification": "classify: "}},
    }
    for name, content in files.items():
        (tmp_path / name).write_text(json.dumps(content))
    recipe = read_recipe(tmp_path, "any")
    assert (recipe.pooling, recipe.max_tokens, recipe.prompt) == ("cls", 77, "classify: ")
    assert read_recipe(tmp_path / "1_Pooling", "intfloat/e5-small-v2").prompt == "query: "


def test_a_model_never_predicts_with_another_tokenizer(encoding_server, changing_encoder_folder):
    server, file = encoding_server, changing_encoder_folder / "tokenizer.json"
    model = server.select(server.pool(reviews(10) + texts("great")), size=1, model={"encoder": "changing"})["model"]
    assert (model["kind"], model["settings"]["encoder"]) == ("hybrid", "changing")
    path = f"/v1/models/{model['id']}/predict"
    assert server.call("POST", path, json={"text": reviews(1)[0]["text"]})["predictions"][0]["label"] == "pos"
    tokenizer = json.loads(file.read_text())
    tokenizer["normalizer"]["lowercase"] = False
    file.write_text(json.dumps(tokenizer))
    assert "no longer" in refusal(server.http.post(path, json={"text": "superb"}), 409)


def test_naming_an_encoder_that_cannot_read_the_texts_gets_a_warning(encoding_server):
    pool_id = encoding_server.pool(texts("味道很好吃", "送餐太慢了"), classes=["好", "差"])
    assert "encoder_cannot_read" in codes(encoding_server.select(pool_id, size=1, model={"encoder": HUB_NAME}))


def test_a_fine_tuned_model_scores_predicts_and_records_the_first_encoder_that_can_be_trained(encoding_server):
    items = reviews(10, labeled=False)
    model = {"kind": "finetuned", "epochs": 6}
    pool_id = encoding_server.pool(reviews(48) + items)
    result = encoding_server.select(pool_id, size=10, strategy="margin", model=model)
    truth = truth_of(items)
    assert sum(pick["predicted_label"] == truth[pick["id"]] for pick in result["items"]) >= 9
    revision = hf_hub_download(TRAINABLE_HUB_NAME, "tokenizer.json").split("/")[-2]
    settings = result["model"]["settings"]
    assert (settings["encoder"], settings["encoder_revision"]) == (TRAINABLE_HUB_NAME, revision)
    answer = encoding_server.call("POST", f"/v1/models/{result['model']['id']}/predict", json={"text": "awful, boring"})
    assert answer["predictions"][0]["label"] == "neg"
    encoding_server.delete(pool_id, "l0")  # It cannot forget a text, so it goes with it.
    until(lambda: encoding_server.http.get(f"/v1/models/{result['model']['id']}").status_code == 404)


def test_a_fine_tuned_model_succeeds(encoding_server):
    request = {"strategies": ["random"], "sizes": [48], "repeats": 1, "successor": TINY_FINETUNED}
    result = encoding_server.result(encoding_server.start(encoding_server.pool(reviews(200)), "evaluations", **request))
    assert result["points"][0]["accuracy"] > 0.8


def test_fine_tuning_shows_progress_and_can_be_cancelled(encoding_server):
    server, model = encoding_server, TINY_FINETUNED | {"epochs": 1000, "batch_size": 1}
    pool_id = server.pool(reviews(48) + texts("great"))
    job_id = server.start(pool_id, size=1, model=model)
    until(lambda: server.job(job_id)["progress"]["stage"] == "training")
    first = server.job(job_id)["progress"]["fraction"]
    until(lambda: server.job(job_id)["progress"]["fraction"] > first)
    assert server.call("POST", f"/v1/jobs/{job_id}/cancel")["status"] == "cancelled"
    assert server.select(pool_id, size=1, model={"kind": "linear"})["ids"] == ["x0"]


def test_an_encoder_that_is_only_a_graph_cannot_be_fine_tuned(encoding_server):
    pool_id = encoding_server.pool(reviews(8) + texts("great"))
    job_id = encoding_server.start(pool_id, size=1, model={"kind": "finetuned", "encoder": HUB_NAME})
    assert encoding_server.ended(job_id)["error"]["code"] == "encoder_not_trainable"


def test_one_flag_allows_an_encoder(encoder_folder):
    run = entropick("select", TICKETS, "--size=3", f"--allow-encoder={encoder_folder}")
    assert run.returncode == 0 and "the encoder mini" in run.stderr, run.stderr
