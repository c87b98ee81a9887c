"""What a job may spend, and what it forecasts."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import ValidationError

from entropick.services.errors import InvalidError
from entropick.services.llm.budget import Tokens
from entropick.services.settings import Settings
from entropick.services.store.schema import jobs as job_table
from entropick.services.store.work import jobs
from tests import fake_llm
from tests.fake_llm import error, knowing
from tests.samples import reviews, texts
from tests.servers import HANG_SECONDS

UNLABELED = reviews(40, labeled=False)


def at_its_worst(call):
    input_bytes = sum(len(message["content"].encode()) + 8 for message in call.body["messages"])
    return knowing(call, prompt_tokens=input_bytes, completion_tokens=call.cap)


def with_a_hidden_prompt(call):
    return knowing(call, prompt_tokens=call.input_tokens + 1500)


@pytest.mark.parametrize("behaviour", [knowing, at_its_worst, with_a_hidden_prompt, fake_llm.openai_reasoning])
def test_max_tokens_is_never_passed(service, llm, behaviour):
    llm.reset(behaviour)
    result = service.result(service.pool(reviews(50, labeled=False)), max_tokens=4500)
    assert vars(result.tokens) == llm.billed and 1500 < result.tokens.total <= 4500
    assert result.left == 50 - result.suggested > 0


def test_max_cost_is_never_passed(service, llm):
    llm.reset(at_its_worst)
    assert 0.015 < service.result(service.pool(UNLABELED), max_cost=0.02).cost <= 0.02


def test_a_server_that_reports_no_usage_is_counted_at_its_worst(service, llm):
    llm.reset(fake_llm.without_usage)
    result = service.result(service.pool(UNLABELED), max_tokens=5000)
    assert sum(call.input_tokens + call.cap for call in llm.calls) < result.tokens.total <= 5000
    assert [warning.code for warning in result.warnings] == ["llm_no_usage"]


def test_failures_that_may_be_billed_count_against_the_limit(service, llm):
    llm.reset(lambda call: error(504, "The model took too long to answer.") if len(llm.calls) > 1 else knowing(call))
    result = service.result(service.pool(UNLABELED), max_tokens=5000)
    assert sum(call.input_tokens * 4 + call.cap for call in llm.calls[1:]) < 5000
    assert result.warnings[-1].code == "llm_unconfirmed"


def test_a_text_that_times_out_is_tried_twice(service, llm):
    llm.reset(passes=0)
    service.settings.llm_timeout_seconds = 0.05
    result = service.result(service.pool(texts("great")))
    llm.wait_for(lambda: len(llm.calls) == 2)
    assert [warning.code for warning in result.warnings] == ["llm_failures", "llm_unconfirmed"]
    assert result.warnings[0].params["cause"] == "timeout"


def test_costly_failures_leave_most_of_the_budget(service, llm):
    llm.reset(lambda call: call.says("", "length", completion_tokens=call.cap))
    job = service.job(service.pool(UNLABELED), max_tokens=150_000)
    assert job.error.code == "llm_keeps_failing" and job.result.tokens.total < 75_000


def test_a_limit_that_covers_no_request_says_so(service, llm):
    for estimate in (True, False):
        result = service.result(service.pool(UNLABELED), max_tokens=100, estimate=estimate)
        assert (result.left, result.warnings[0].code, llm.calls) == (40, "llm_limit_too_low", [])


def test_a_job_that_starts_again_goes_on_with_its_spending(service, llm):
    llm.reset(at_its_worst, passes=3)
    job_id = service.start(service.pool(UNLABELED), max_tokens=10_000)
    with ThreadPoolExecutor() as threads:
        first_run = threads.submit(service.run, job_id)
        llm.wait_for(lambda: len(llm.calls) == 3 + 4)
        with service.store.write() as connection:
            jobs.restart(connection, job_table.c.id == job_id)
        llm.open()
        assert first_run.result().status == "queued"
    result = service.run(job_id).result
    assert result.suggested == len(llm.calls) - 4 > 3 and sum(llm.billed.values()) <= 10_000
    assert set(llm.texts[3:7]) <= set(llm.texts[7:])


def test_as_many_requests_as_allowed_are_in_flight(service, llm):
    together = threading.Barrier(4, timeout=HANG_SECONDS)

    def in_fours(call):
        if call is not llm.calls[0]:
            together.wait()
        return knowing(call)

    llm.reset(in_fours)
    assert service.result(service.pool(UNLABELED), max_items=13).suggested == 13 and llm.most_in_flight == 4


def test_copies_are_asked_once_and_count_as_items(service, llm):
    pool_id = service.pool(texts(*["great"] * 4, *["awful"] * 4))
    for max_items, requests in ((3, 1), (4, 2), (9, 2)):
        forecast = service.result(pool_id, max_items=max_items, estimate=True)
        result = service.result(pool_id, max_items=max_items)
        assert (result.suggested, result.left) == (forecast.suggested, forecast.left)
        assert result.suggested <= max_items and len(llm.calls) == requests
    assert list(service.suggestions(pool_id).values()) == [("pos", 0.75)] * 4 + [("neg", 0.75)] * 4
    assert service.result(pool_id).tokens == Tokens()


@pytest.mark.parametrize("limits", [{}, {"max_tokens": 6000}, {"max_cost": 0.015}])
def test_an_estimate_sends_nothing_and_forecasts_the_job(service, llm, limits):
    pool_id = service.pool(reviews(4) + UNLABELED)
    forecast = service.result(pool_id, estimate=True, **limits)
    assert forecast.estimate and llm.calls == [] and service.suggestions(pool_id) == {}
    result = service.result(pool_id, **limits)
    assert (forecast.suggested, forecast.cost) == pytest.approx((result.suggested, result.cost), rel=0.2)
    shown = [message.model_dump(exclude={"item_id"}) for message in forecast.prompt[:-1]]
    assert len(shown) == 9 and all(call.body["messages"][:-1] == shown for call in llm.calls)


@pytest.mark.parametrize(
    ("request_fields", "classes", "code"),
    [({}, "ab", "no_limit"), ({"max_cost": 1}, "ab", "no_prices"), ({"estimate": True}, "", "too_few_classes")],
)
def test_a_request_that_cannot_work_is_refused(service, request_fields, classes, code):
    service.settings.llm_prices = None
    with pytest.raises(InvalidError) as refused:
        service.start(service.pool(UNLABELED, classes), **request_fields)
    assert refused.value.code == code


@pytest.mark.parametrize(
    "setting", [{"llm_url": "ann:secret@host"}, {"llm_key": "secret\nline"}, {"llm_prices": "2.5"}, {"llm_parallel": 0}]
)
def test_a_wrong_setting_is_named_and_not_quoted(setting):
    with pytest.raises(ValidationError, match=next(iter(setting))) as refused:
        Settings(**setting)
    assert "secret" not in str(refused.value)
