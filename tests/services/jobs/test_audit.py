from tests.samples import codes, refusal, reviews, texts


def with_flips(items, count):
    return [item | {"label": "pos" if item["label"] == "neg" else "neg"} for item in items[:count]] + items[count:]


def test_an_audit_ranks_wrong_labels_first_and_groups_near_duplicates(each_server):
    twins = texts(*(f"please cancel my order and send the money back to my card {end}" for end in ("now", "today")))
    items = with_flips(reviews(200), 9) + with_flips(reviews(20, prefix="v", split="validation"), 1) + twins
    job_id = each_server.start(each_server.pool(items), "audits", size=30)
    result = each_server.result(job_id)
    assert set(result["ids"][:10]) == {"v0", *(f"l{n}" for n in range(9))}
    assert (result["audited"], result["suspects"], len(result["items"])) == (220, 10, 30)
    assert all(item["suspect"] and item["label"] != item["predicted_label"] for item in result["items"][:10])
    assert ["x0", "x1"] in result["near_duplicates"]
    assert "wrong_probability" in each_server.http.get(f"/v1/jobs/{job_id}/export").text


def test_an_audit_names_a_label_that_it_cannot_check(server):
    result = server.result(
        server.start(server.pool([*reviews(60), {"id": "typo", "text": "great", "label": "psoi"}]), "audits")
    )
    assert codes(result) == ["label_unchecked"] and "'typo'" in result["warnings"][0]["detail"]


def test_an_audit_without_labels_still_groups(server):
    result = server.result(server.start(server.pool(texts("same words", "Same words!", "other")), "audits"))
    assert (result["near_duplicates"], result["items"], codes(result)) == ([["x0", "x1"]], [], ["two_classes_needed"])


def test_pruning_leaves_suspects_out(server):
    pool_id = server.pool(with_flips(reviews(500), 10))
    result = server.select(pool_id, size=500)
    audit = server.result(server.start(pool_id, "audits"))
    suspects = {item["id"] for item in audit["items"] if item["suspect"]}
    assert len(suspects) > 5 and suspects <= {f"l{n}" for n in range(10)}
    assert len(result["ids"]) > 470 and not suspects & set(result["ids"])
    assert "suspects_left_out" in codes(result)
    assert "prune" in refusal(server.http.post(f"/v1/pools/{pool_id}/selections", json={"size": 1, "strategy": "bald"}))
