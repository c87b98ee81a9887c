from tests.samples import reviews


def test_use_checks_learns_from_the_validation_items_too(server):
    checks = reviews(12, classes=("pos", "odd"), prefix="v", split="validation")
    pool_id = server.pool(reviews(20) + checks + reviews(4, prefix="c", split="candidate"))
    plain = server.result(server.start(pool_id, "models"))["model"]
    from_all = server.result(server.start(pool_id, "models", use_checks=True))["model"]
    assert (plain["train_items"], plain["validation_items"]) == (20, 12)
    assert (from_all["train_items"], from_all["validation_items"]) == (32, 0)
    answer = server.call("POST", f"/v1/models/{from_all['id']}/predict", json={"text": checks[1]["text"]})
    assert answer["predictions"][0]["label"] == "odd"
