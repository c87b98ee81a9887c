import json

import torch

from tests.samples import QUICK, refusal, reviews, texts


def test_metrics_count_requests_by_route_and_show_the_queue(server):
    before = server.metrics()
    result = server.select(server.pool(reviews(10) + texts("great")), size=1, model=QUICK)
    assert refusal(server.http.get("/v1/jobs/nothing"), 404)
    after = server.metrics()
    for key in (
        ("entropick_requests_total", "/v1/jobs/{job_id}", "404", "GET"),
        ("entropick_job_stage_seconds_count", "selection", "training"),
    ):
        assert after[key] == before.get(key, 0) + 1
    assert (after["entropick_queue_depth",], after["entropick_workers",]) == (0, 1)
    assert result["model"]["device"] == ("cuda" if torch.cuda.is_available() else "cpu")
    assert "nothing" not in json.dumps(list(after))
