import csv
import io

from tests.samples import refusal, reviews, texts


def exported_and_imported(server, pool_id):
    exported = server.http.get(f"/v1/pools/{pool_id}/export").content
    again = server.call("POST", "/v1/pools", 201, files={"file": ("pool.jsonl", exported)})
    pool = server.call("GET", f"/v1/pools/{pool_id}")
    assert [again[name] for name in ("name", "classes", "counts")] == [pool[n] for n in ("name", "classes", "counts")]
    assert server.items(again["id"]) == server.items(pool_id)
    assert server.http.get(f"/v1/pools/{again['id']}/export").content == exported
    return again["id"]


def test_a_pool_exports_and_imports_unchanged(each_server):
    items = reviews(20) + reviews(9, labeled=False) + texts("", "=1+1") + reviews(4, prefix="v", split="validation")
    items += reviews(2, prefix="c", split="candidate", meta={"from": ["mail", 1.5]}, embedding=[0.1, 2])
    items[0]["probabilities"] = {"pos": 0.3, "unused": 0, "neg": 0.7}
    pool_id = each_server.pool(items, name="Réclamations", classes=["pos", "unused", "neg"])
    changes = [{"id": "u0", "label": "neg"}, {"id": "u1", "skip": True}, {"id": "l1", "label": None}]
    each_server.call("PUT", f"/v1/pools/{pool_id}/labels", json={"labels": [*changes, {"id": "v0", "label": None}]})
    again = exported_and_imported(each_server, pool_id)
    assert each_server.select(again, size=5)["items"] == each_server.select(pool_id, size=5)["items"]


def test_a_plainly_labeled_pool_is_still_pruned_and_an_empty_one_still_has_its_classes(server):
    assert len(server.select(exported_and_imported(server, server.pool(reviews(20))), size=4)["ids"]) == 4
    exported_and_imported(server, server.pool([], name="later", classes=["a", "b"]))


def test_an_export_of_a_newer_format_is_refused(server):
    line = '{"text": "a", "entropick_pool": {"format": 2}}'
    assert "Upgrade" in refusal(server.http.post("/v1/pools", content=line))


def test_text_stays_text_in_a_spreadsheet_and_out_of_the_headers(server):
    cells = ["=1+1", "+A1", "-A1", "@SUM(A1)", "\t=1", " =1", "＝1"]
    items = [{"id": cell, "text": cell, "label": f"={number}+1"} for number, cell in enumerate(cells)]
    pool_id = server.pool(items, name='a"\r\nSet-Cookie: b/../é')
    response = server.http.get(f"/v1/pools/{pool_id}/export?format=csv")
    assert response.headers["content-disposition"] == f'attachment; filename="{pool_id}.csv"'
    lines = list(csv.reader(io.StringIO(response.content.decode("utf-8-sig"))))
    assert lines[1:] == [[*(f"'{value}" for value in item.values()), ""] for item in items]
