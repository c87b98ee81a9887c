import pytest
import rispy
from hypothesis import given
from hypothesis import strategies as st

from entropick.client import Client
from entropick.services.tables.references.ris_writing import as_ris
from entropick.services.tables.writing import Contents, FileOptions
from tests.commands import invoke
from tests.files import read
from tests.samples import QUICK, refusal, reviews
from tests.source_files import PUBMED, REFERENCES, TEXTS, ris

FORGED = "a\nER  - \nTY  - JOUR\rN1  - b"
hostile_texts = st.lists(st.sampled_from([*FORGED.split(" "), " ", "&amp;<é>", '"}', "\u2028", "\\", "x"])).map("".join)


def upload(server, content):
    return server.call("POST", "/v1/pools", 201, content=content)["id"]


def download(server, path, **query):
    return server.http.get(f"/v1/{path}/export", params={"format": "ris", **query}).raise_for_status().content.decode()


def decisions(server, pool_id):
    return [
        (item["text"], item["label"], [(answer["annotator"], answer["label"]) for answer in item["annotations"]])
        for item in server.items(pool_id)
    ]


@pytest.mark.parametrize("content", REFERENCES.values(), ids=REFERENCES)
def test_references_come_back_with_their_fields(server, content):
    written = download(server, f"pools/{upload(server, content)}")
    assert [item.text for item in read(written)[0]] == TEXTS
    before, after = (read(each)[0][0].meta for each in (content, written))
    kept = before.keys() - {"notes", "keywords", "pubmed", "web_of_science"}
    assert {name: after[name] for name in kept} == {name: before[name] for name in kept}
    assert rispy.loads(written)[0]["title"] == "Moss on roofs."


def test_todays_decisions_replace_the_uploaded_ones_and_are_read_back(server):
    votes = 'Cited by 3 | RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Excluded", "Cy"=>"Maybe"} | RAYYAN-LABELS: x'
    pool_id = upload(server, ris(["ASReview_relevant"], ["ASReview_relevant"], [votes], [votes], [], []))
    server.label(pool_id, {"0": "irrelevant", "1": None, "3": "Included"})
    server.label(pool_id, {"4": "relevant"}, annotator="Dee")
    written = download(server, f"pools/{pool_id}")
    again = upload(server, written)
    assert decisions(server, again) == decisions(server, pool_id)
    assert download(server, f"pools/{again}") == written

    first, second, third, *_ = rispy.loads(written)
    assert (first["keywords"], first["notes"][-1]) == (["Entropick: irrelevant"], "ASReview_irrelevant")
    assert "notes" not in second
    assert third["notes"][0] == 'Cited by 3 | RAYYAN-INCLUSION: {"Cy"=>"Maybe"} | RAYYAN-LABELS: x'
    [find] = rispy.loads(download(server, f"pools/{pool_id}", label="relevant"))
    assert find["title"] == "Study 4"


def test_edited_and_added_texts_are_written_too(server):
    pool_id = upload(server, PUBMED)
    server.edit(pool_id, {"id": "0", "text": "New title. New abstract."}, {"id": "1", "meta": {"notes": FORGED}})
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": [{"text": FORGED, "meta": {"year": 1}}]})
    for each in (pool_id, server.copy_of(pool_id)):
        edited, _, added = rispy.loads(download(server, f"pools/{each}"))
        assert (edited["title"], edited["abstract"], edited["doi"]) == ("New title.", "New abstract.", "10.1/moss")
        assert added == {"type_of_reference": "GEN", "title": "a", "abstract": "ER  -  TY  - JOUR N1  - b"}


def test_picks_and_a_models_labels_reach_the_client_and_the_command(server, tmp_path):
    items = reviews(30) + reviews(6, labeled=False)
    pool_id = server.pool([item | {"meta": {"type_of_reference": "JOUR"}} for item in items])
    job_id = server.start(pool_id, size=3, model=QUICK)
    picks = server.result(job_id)["ids"]
    server.label(pool_id, {picks[0]: "pos"}, annotator="Ann")
    written = read(Client(server.url).export(job_id, "ris"))[0]
    assert [item.text for item in written] == [row["text"] for row in server.exported(job_id)]
    assert written[0].annotations[0].annotator == "Ann"

    source, output = tmp_path / "in.ris", tmp_path / "out.ris"
    source.write_bytes(Client(server.url).pool(pool_id).export("ris"))
    run = invoke("complete", source, "--url", server.url, "--output", output)
    assert run.returncode == 0, run.stderr
    assert output.read_text().count("KW  - Entropick model: ") == 5
    again = server.items(upload(server, output.read_bytes()))
    assert [item["label"] for item in again] == [item["label"] for item in server.items(pool_id)]
    assert sum(item["suggestion"] is not None for item in again) == 5


def test_other_pools_are_refused(server):
    pool_id = server.pool(reviews(4, labeled=False))
    job_id = server.start(pool_id, size=1, strategy="random")
    server.result(job_id)
    for path in (f"pools/{pool_id}", f"jobs/{job_id}"):
        assert "uploaded as references" in refusal(server.http.get(f"/v1/{path}/export?format=ris"))


@given(hostile_texts, hostile_texts, hostile_texts.map("a{}z".format), st.sampled_from(["human", "model"]))
def test_no_text_can_forge_a_tag_and_any_class_comes_back(text, field, name, source):
    meta = {"type_of_reference": field, "notes": [field], "unknown_tag": {"ER": field, field: "x"}, "doi": field}
    record = {"text": text, "meta": meta, "label": name, "source": source}
    [item], warnings = read(b"".join(as_ris(Contents([record]), FileOptions(format="ris")).chunks))
    assert (item.text.split(), warnings) == (text.split(), [])
    assert (item.label, item.suggestion) == ((name, None) if source == "human" else (None, name))
