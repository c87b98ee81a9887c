import json
import subprocess
import sys

import datasets
import httpx2
import pandas
import pytest

from entropick import ServiceError
from entropick.client import answers
from tests.client.answer_schemas import answer_schemas
from tests.samples import reviews, true_class

ROWS = {"id": ["007", "b"], "text": ["é one", "two"]}


def test_the_client_loads_none_of_the_services_libraries():
    code = "import sys; from entropick import Client; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-P", "-c", code], text=True).split())
    assert "entropick.client.transport" in loaded
    assert not loaded & {"numpy", "scipy", "numba", "torch", "fastapi", "sqlalchemy", "entropick.services"}


def test_the_clients_types_have_the_services_fields():
    """If this fails, run scripts/generate-client-types."""
    for name, schema in answer_schemas().items():
        assert getattr(answers, name).model_fields.keys() == schema["properties"].keys(), name


def test_new_fields_and_values_from_a_newer_service_are_accepted(client):
    def as_from_a_newer_service(response):
        content = response.read().replace(b'"purpose":"label"', b'"purpose":"dream","mood":"good"')
        response._content = content.replace(b'"candidate"', b'"archived"').replace(b'"queued"', b'"sleeping"')

    client._http.event_hooks["response"].append(as_from_a_newer_service)
    pool = client.create_pool(["one", "two"])
    result = pool.select(1).result
    assert (result.purpose, result.mood, next(pool.items()).split) == ("dream", "good", "archived")


def test_lists_files_frames_and_datasets_give_the_same_pool(client, tmp_path):
    (tmp_path / "pool.csv").write_text("id,text,label\n007,é one,1\nb,two,\n", "utf-8")
    dataset = datasets.Dataset.from_dict(ROWS | {"label": [0, -1]}).cast_column(
        "label", datasets.ClassLabel(names=["1", "2"])
    )
    plain = [{"id": "007", "text": "é one", "label": 1}, {"id": "b", "text": "two"}]
    for source in (plain, tmp_path / "pool.csv", pandas.DataFrame(ROWS | {"label": [1, None]}), dataset):
        items = client.create_pool(source).items()
        assert [(item.id, item.text, item.label) for item in items] == [("007", "é one", "1"), ("b", "two", None)]


def test_a_preview_guesses_the_text_column_and_knows_a_pools_texts(client, tmp_path):
    file = tmp_path / "mail.csv"
    file.write_text("day,remark\n1,the parcel came three days late\n2,my card was charged twice\n")
    unread = client.preview(file)
    assert (unread.error.code, unread.guess.text_columns) == ("column_not_found", [2])
    pool = client.create_pool(file, text_column="remark")
    again = client.preview(file, pool_id=pool.id, text_column=unread.guess.text_columns)
    assert [item.text for item in again.items] == [item.text for item in pool.items()]
    assert "texts_would_repeat" in [warning.code for warning in again.warnings]


def test_a_labeling_loop(client):
    pool = client.create_pool([item["text"] for item in reviews(60)])
    for _ in range(2):
        batch = pool.select(15)
        pool.label({pick.id: true_class(pick.text) for pick in batch})
    assert pool.skip(batch.ids[0]).counts.labeled == pool.audit().audited == 29
    assert client.predict(batch.result.model.id, ["superb lovely"])[0].label == "pos"
    pool.edit_items([{"id": batch.ids[1], "text": "a zebra"}])
    assert [item.id for item in pool.items(q="zebra")] == [batch.ids[1]]
    assert (pool.count_items(q="zeb"), pool.count_items(), pool.count_items(id=[])) == (1, 60, 0)
    drawn = pool.select(5, purpose="check")
    assert [check.id for check in pool.checks().items] == drawn.ids
    pool.delete()
    with pytest.raises(ServiceError, match="There is no pool") as refused:
        pool.select(1)
    assert (refused.value.code, refused.value.status) == ("pool_not_found", 404)


def test_an_error_has_its_params_and_an_older_services_has_none(client):
    def as_from_an_older_service(response):
        response.read()
        response._content = json.dumps(
            {key: value for key, value in response.json().items() if key != "params"}
        ).encode()

    pool = client.create_pool(["one"], classes=["a", "b"])
    with pytest.raises(ServiceError) as refused:
        pool.update(target="c")
    assert refused.value.params == {"label": "c", "classes": ["a", "b"]}

    client._http.event_hooks["response"].append(as_from_an_older_service)
    with pytest.raises(ServiceError) as refused:
        pool.update(target="c")
    assert (refused.value.code, refused.value.params) == ("unknown_class", {})


@pytest.mark.parametrize("sent", [{"params": {"limit": 1}}, {}])
def test_a_failed_job_raises_its_params(client, sent):
    with pytest.raises(ServiceError) as failed:
        client.wait({"id": "job_0", "status": "failed", "error": {"code": "timed_out", "detail": "Too slow.", **sent}})
    assert failed.value.params == sent.get("params", {})


def test_an_upload_whose_answer_was_lost_is_stored_once(client, tmp_path):
    (tmp_path / "lost.csv").write_text("text\none\n")
    losses = [httpx2.ReadError("lost")]

    def lose_the_first_answer(_response):
        if losses:
            raise losses.pop()

    client._http.event_hooks["response"].append(lose_the_first_answer)
    pool = client.create_pool(tmp_path / "lost.csv", name="lost")
    assert not losses and [each.id for each in client.pools() if each.info.name == "lost"] == [pool.id]


def test_labels_out_of_a_frame_are_those_of_its_upload(client):
    frame = pandas.DataFrame({"text": list("abcd"), "label": [2, None, 3, None]})
    pool = client.create_pool(frame)
    pool.label({frame.index.to_numpy()[1]: frame.label[0], "2": frame.label[1], "3": pandas.NA})
    assert [item.label for item in pool.items()] == ["2", "2", None, None]


def test_a_models_labels_take_their_confidence_by_id(client):
    frame = pandas.DataFrame({"id": [1, 2, 3], "text": list("abc"), "guess": "pos", "sure": [0.9, None, 1.0]})
    pool, by_id = client.create_pool(frame[["id", "text"]], classes=["pos", "neg"]), frame.set_index("id")
    pool.label(by_id["guess"], source="model", confidence=by_id["sure"])
    assert [item.suggestion_confidence for item in pool.items()] == [0.9, None, 1]
