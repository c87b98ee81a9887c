from tests.samples import FILLER, reviews


def test_a_small_budget_goes_to_the_texts_that_the_model_cannot_tell(service, llm):
    llm.reset(lambda call: call.says("pos"))
    items = reviews(300, labeled=False)
    for item in items[:60]:
        item["text"] = " ".join(word for word in item["text"].split() if word in FILLER)
    pool_id = service.pool(reviews(200) + items)
    assert service.result(pool_id, max_items=30).suggested == 30
    vague = {item["id"] for item in items[:60]}
    assert len(vague & service.suggestions(pool_id).keys()) >= 20  # At random, 6 would be.


def test_a_pool_that_is_too_large_for_a_model_is_still_asked_about(service, monkeypatch):
    pool_id = service.pool(reviews(12, labeled=False))
    monkeypatch.setattr(service.settings, "max_score_bytes", 1)
    assert service.result(pool_id, max_items=5).suggested == 5
