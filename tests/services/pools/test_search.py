import pytest

from tests.samples import texts

TEXTS = texts("My Parcel is LATE!", "parcels, late", "Größe der ПОСЫЛКА", "送餐太慢了", "慢太", "50% off", "don't 👍")


@pytest.mark.parametrize(
    ("query", "found"),
    [
        ("late PARCEL", [0, 1]),
        ("late", [0, 1]),
        ("GRÖSSE посылка", [2]),
        ("太慢", [3]),
        ("慢", [3, 4]),
        ("%", []),
        ("don’t", [6]),
        ("👍", [6]),
        (" ", range(7)),
    ],
)
def test_words_are_found_in_any_case_and_script(server, query, found):
    assert [item["id"] for item in server.items(server.pool(TEXTS), q=query)] == [f"x{number}" for number in found]


def test_filters_combine_follow_changes_and_page_across_segments(each_server):
    items = [{"id": n, "text": "needle" if n % 4000 == 0 else "hay", "label": "ab"[n % 2]} for n in range(17_000)]
    pool_id = each_server.pool(items)

    def found(**filters):
        ids, totals, query = [], [], {"limit": 2, **filters}
        while True:
            page = each_server.call("GET", f"/v1/pools/{pool_id}/items", params=query)
            ids += [int(item["id"]) for item in page["items"]]
            totals.append(page["total"])
            query["cursor"] = page["next_cursor"]
            if page["next_cursor"] is None:
                assert totals == [len(ids)] + [None] * (len(totals) - 1)
                return ids

    assert found(q="needle", label="A") == [0, 4000, 8000, 12_000, 16_000]
    each_server.label(pool_id, {"4000": "b", "16999": "b", "12000": "a"}, annotator="ann")
    assert found(annotator="ann") == [4000, 12_000, 16_999]
    assert found(disputed=True) == found(annotator="ann", q="needle", label="b") == [4000]
    each_server.edit(pool_id, {"id": "0", "text": "hay"}, {"id": "9001", "text": "Needle", "split": "validation"})
    each_server.delete(pool_id, "8000")
    assert found(q="needle") == [4000, 9001, 12_000, 16_000]
    assert found(split="validation") == found(id=["9001", "8000", "nothing"]) == [9001]
    assert found(label="no such class") == []
    assert each_server.call("GET", f"/v1/pools/{pool_id}/items")["total"] == 16_999
