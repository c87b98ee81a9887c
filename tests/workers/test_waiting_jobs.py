"""A job that waits for the LLM leaves its worker free, and outlasts a crash. The service here has a single worker."""

import pytest

from tests.fake_llm import FakeLlm
from tests.samples import refusal, reviews
from tests.servers import Server, alive, until

PARALLEL = 4
KEY = "sk-very-secret-1234"


@pytest.fixture(scope="module")
def provider():
    with FakeLlm() as fake:
        yield fake


@pytest.fixture(scope="module")
def llm_server(tmp_path_factory, provider, postgres):
    variables = {
        "ENTROPICK_DATABASE_URL": postgres.new_database(),  # The tests of the job itself use SQLite.
        "ENTROPICK_LLM_URL": provider.url,
        "ENTROPICK_LLM_MODEL": "small",
        "ENTROPICK_LLM_KEY": KEY,
        "ENTROPICK_LLM_PARALLEL": str(PARALLEL),
    }
    with Server(tmp_path_factory.mktemp("llm"), **variables) as server:
        yield server
        assert KEY not in server.log and "Traceback" not in server.log


@pytest.fixture
def held_job(llm_server, provider):
    """A pool of 30 texts, and a job for 20 that has stored six answers, and waits for the next four."""
    provider.wait_for(lambda: not provider.in_flight)
    provider.reset(passes=6)
    pool_id = llm_server.pool(reviews(30, labeled=False), classes=["pos", "neg"])
    job_id = llm_server.start(pool_id, "suggestions", max_items=20)
    provider.wait_for(lambda: len(provider.calls) == 6 + PARALLEL)
    yield pool_id, job_id
    provider.open()


def processes_that_ask(server, provider):
    def asks(process):
        return any(link.raddr and link.raddr.port == provider.server_port for link in process.net_connections())

    return [process for process in alive(server.descendants()) if asks(process)]


def test_other_jobs_go_on_and_a_second_one_waits_for_its_turn(llm_server, provider, held_job):
    pool_id, first_id = held_job
    second_id = llm_server.start(pool_id, "suggestions", max_items=20)
    assert len(llm_server.select(pool_id, size=2, strategy="random")["ids"]) == 2
    first = llm_server.job(first_id)
    assert (first["status"], first["result"]["suggested"], first["result"]["tokens"]) == ("running", 6, provider.billed)
    spent = f"{sum(provider.billed.values()):,} tokens spent"
    until(lambda: spent in llm_server.job(first_id)["progress"]["stage"])

    provider.open()
    assert [llm_server.result(job_id)["suggested"] for job_id in (first_id, second_id)] == [20, 10]
    assert len(provider.calls) == len(set(provider.texts)) == 30 and provider.most_in_flight == PARALLEL


def test_a_crash_pays_again_only_for_those_in_flight(llm_server, provider, held_job):
    [process] = processes_that_ask(llm_server, provider)
    process.kill()
    provider.open()
    result = llm_server.result(held_job[1])
    assert (result["suggested"], result["left"], result["warnings"][0]["code"]) == (20, 10, "llm_unconfirmed")
    assert (len(provider.calls), len(set(provider.texts))) == (20 + PARALLEL, 20)


def test_a_cancelled_job_keeps_its_answers_and_its_bill(llm_server, provider, held_job):
    pool_id, job_id = held_job
    [process] = processes_that_ask(llm_server, provider)
    job = llm_server.call("POST", f"/v1/jobs/{job_id}/cancel")
    until(lambda: not alive([process]))
    assert (job["status"], job["result"]["suggested"], job["result"]["tokens"]) == ("cancelled", 6, provider.billed)
    assert sum(item["suggestion"] is not None for item in llm_server.items(pool_id)) == 6


def test_the_service_says_which_llm_it_has(llm_server, provider):
    expected = {"host": f"127.0.0.1:{provider.server_port}", "model": "small", "has_prices": False}
    assert llm_server.call("GET", "/v1/strategies")["llm"] == expected


def test_without_an_llm_the_route_says_how_to_set_one_up(server):
    assert server.call("GET", "/v1/strategies")["llm"] is None
    response = server.http.post(f"/v1/pools/{server.pool(reviews(4))}/suggestions", json={"max_items": 1})
    assert "ENTROPICK_LLM_URL" in refusal(response)
