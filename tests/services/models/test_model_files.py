import json
import subprocess
import sys
import zipfile

import pandas
import pytest

import entropick
from entropick.services.errors import InvalidError
from tests.releases.stores import RELEASES
from tests.samples import QUICK, TINY_FINETUNED, reviews
from tests.servers import clean_environment

TEXTS = ["a great and clever film", "dreary, awful", "", "zebra 斑马"]
KINDS = {
    "hybrid": {},
    "linear": {"kind": "linear"},
    "cnn": QUICK,
    "provided": {"kind": "provided"},
    "hybrid with an encoder": {"encoder": "mini"},
    "encoder": {"kind": "encoder"},
    "finetuned": TINY_FINETUNED,
}
PREDICT = """
import entropick, json, sys
predictions = entropick.load_model(sys.argv[1]).predict(**json.loads(sys.argv[2]))
assert "torch" not in sys.modules
print(json.dumps([prediction.model_dump() for prediction in predictions]))
"""


@pytest.mark.parametrize("kind", KINDS)
def test_an_exported_model_predicts_as_the_service_does_with_nothing_else(request, tmp_path, kind):
    server = request.getfixturevalue("encoding_server" if "encoder" in kind or kind == "finetuned" else "server")
    items, inputs = [*reviews(29), {"text": "unmistakable", "label": "neg"}], {"texts": TEXTS}
    if kind == "provided":
        items = [item | {"embedding": [item["label"] == "pos", 1]} for item in items]
        inputs = {"embeddings": [[0, 1], [1, 1]]}
    model = server.result(server.start(server.pool(items), "models", model=KINDS[kind]))["model"]
    assert (model["kind"], model["train_items"]) == (kind.split()[0], 30)
    path, file = f"/v1/models/{model['id']}", tmp_path / "model.entropick"
    file.write_bytes(server.http.get(f"{path}/export").raise_for_status().content)
    with zipfile.ZipFile(file) as archive:
        content = archive.read("arrays.npz") + archive.read("model.json")
    assert not any(item["text"].encode() in content for item in items) and b"unmistakable" not in content

    environment = clean_environment(HF_HOME=str(tmp_path / "empty"), HF_HUB_OFFLINE="1")
    run = subprocess.run(
        [sys.executable, "-c", PREDICT, file, json.dumps(inputs)], env=environment, capture_output=True
    )
    assert run.returncode == 0, run.stderr
    assert json.loads(run.stdout) == server.call("POST", f"{path}/predict", json=inputs)["predictions"]


def test_the_model_job_trains_on_every_label_and_reports_cross_validation(server):
    model = server.result(server.start(server.pool(reviews(250)), "models", model={"kind": "linear"}))["model"]
    assert model["train_items"] == 250
    assert server.call("GET", f"/v1/models/{model['id']}")["cross_validation_accuracy"] > 0.9


@pytest.mark.parametrize("kind", ["hybrid", "linear", "cnn"])
def test_a_file_of_format_1_still_predicts_what_it_did(kind):
    folder = RELEASES / "model-format-1"
    predictions = entropick.load_model(folder / f"{kind}.entropick").predict(TEXTS)
    expected = json.loads((folder / "predictions.json").read_text())[kind]
    assert [prediction.probabilities["pos"] for prediction in predictions] == pytest.approx(expected, abs=1e-4)


def test_input_that_is_no_list_of_texts_is_named():
    model = entropick.load_model(RELEASES / "model-format-1" / "linear.entropick")
    with pytest.raises(UnicodeEncodeError, match=r"texts\[1\] holds a lone surrogate"):
        model.predict(["great", "half an emoji \ud83d"])
    for other in (b"great", {"text": "great"}, ["great"], ("a", "great")):
        with pytest.raises(TypeError, match=rf"texts\[1\] is of type {type(other).__name__}"):
            model.predict(["great", other])
    with pytest.raises(TypeError, match="Pass a list of texts"):
        model.predict(b"great")
    assert model.predict([7, None]) == model.predict(["7", ""])
    frame = pandas.DataFrame({"id": ["a"], "text": ["great"]})
    with pytest.raises(TypeError, match="not the whole frame"):
        model.predict(frame)
    assert model.predict(frame["text"]) == model.predict(["great"])


def test_a_damaged_or_newer_file_is_named(tmp_path):
    (tmp_path / "cut").write_bytes((RELEASES / "model-format-1" / "linear.entropick").read_bytes()[:500])
    with pytest.raises(InvalidError, match="damaged"):
        entropick.load_model(tmp_path / "cut")
    with zipfile.ZipFile(tmp_path / "newer", "w") as archive:
        archive.writestr("model.json", '{"format": 2}')
    with pytest.raises(InvalidError, match="newer"):
        entropick.load_model(tmp_path / "newer")


def test_the_client_predicts_any_number_of_texts(server):
    client = entropick.Client(server.url, progress=False)
    model = client.create_pool(reviews(20)).train(model={"kind": "linear"}).model
    predictions = client.predict(model.id, (text for text in ["great", "awful"] * 5001))
    assert [prediction.label for prediction in predictions] == ["pos", "neg"] * 5001
