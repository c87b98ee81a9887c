"""The command line and the client, with a fake LLM."""

import csv
import io
import json
import signal
import subprocess

import pytest

from entropick import Client, ServiceError
from tests.commands import invoke
from tests.fake_llm import FakeLlm, error, knowing
from tests.samples import reviews, true_class
from tests.servers import ENTROPICK, HANG_SECONDS, Server, clean_environment, until

KEY = "sk-only-for-the-llm"
ITEMS = reviews(4) + reviews(12, labeled=False)


@pytest.fixture(scope="module")
def shared_llm():
    with FakeLlm() as fake:
        yield fake


@pytest.fixture
def llm(shared_llm):
    shared_llm.reset()
    yield shared_llm
    shared_llm.open()


@pytest.fixture(scope="module")
def service(shared_llm, tmp_path_factory):
    flags = [f"--llm-url={shared_llm.url}", "--llm-model=small"]
    variables = {"ENTROPICK_LLM_KEY": KEY, "ENTROPICK_LLM_PRICES": "2.5,10", "ENTROPICK_LLM_PARALLEL": "1"}
    with Server(tmp_path_factory.mktemp("llm"), flags=flags, **variables) as running:
        yield running


@pytest.fixture
def file(tmp_path):
    path = tmp_path / "reviews.jsonl"
    path.write_text("\n".join(map(json.dumps, ITEMS)))
    return path


@pytest.fixture
def answers(file):
    return file.with_name("reviews.jsonl.answers.jsonl")


@pytest.fixture
def complete(service, file):
    return lambda *flags: invoke("complete", file, f"--url={service.url}", *flags)


def test_the_client_estimates_and_buys(service, llm):
    with Client(service.url, progress=False) as client:
        pool = client.create_pool(ITEMS)
        with pytest.raises(ServiceError, match="max_items"):
            pool.suggest()
        estimate = pool.suggest(max_items=5, estimate=True)
        assert estimate.suggested == 5 and not llm.calls

        bought = pool.suggest(max_items=5)
        assert (bought.suggested, bought.left, bought.tokens.model_dump()) == (5, estimate.left, llm.billed)
        assert [item.suggestion_confidence for item in pool.items() if item.suggestion] == [0.75] * 5
    assert {(call.body["model"], call.headers["Authorization"]) for call in llm.calls} == {("small", f"Bearer {KEY}")}


def test_nothing_is_sent_without_a_limit(complete, llm, answers):
    estimated = complete("--estimate")
    assert estimated.returncode == 0 and not estimated.stdout
    assert "Estimate for small" in estimated.stderr and '- "pos"' in estimated.stderr
    assert complete().returncode == 0
    assert not llm.calls and not answers.exists()


def test_half_an_llm_is_refused(file):
    run = invoke("complete", file, "--llm-model=small", "--max-items=1")
    assert run.returncode == 2 and "--llm-url" in run.stderr


def test_a_spent_quota_keeps_what_was_bought_for_a_file_that_changes(complete, llm, file, answers):
    llm.reset(lambda call: knowing(call) if len(llm.calls) <= 5 else error(429, "insufficient_quota"))
    stopped = complete("--max-cost=1")
    assert stopped.returncode == 1 and "quota" in stopped.stderr and str(answers) in stopped.stderr
    bought = llm.texts[:5]

    file.write_text("\n".join(json.dumps(item | {"id": f"new-{item['id']}"}) for item in reversed(ITEMS)))
    with answers.open("a") as cut_short:
        cut_short.write('{"llm":"small","text_s')
    llm.reset()
    finished = complete("--max-cost=1")
    assert finished.returncode == 0, finished.stderr
    assert finished.stderr.index("Estimate") < finished.stderr.index("Bought")
    assert llm.texts and not set(llm.texts) & set(bought)
    assert all(row["label"] == true_class(row["text"]) for row in csv.DictReader(io.StringIO(finished.stdout)))

    llm.reset()
    assert complete("--max-cost=1").returncode == 0 and not llm.calls


def test_kept_answers_label_a_file_with_no_llm(complete, server, llm, file, answers):
    file.write_text("\n".join(json.dumps({"text": item["text"]}) for item in ITEMS))
    opposite = {"pos": "neg", "neg": "pos"}
    llm.reset(lambda call: call.says(opposite[true_class(call.text)]))
    assert complete("--max-items=100", "--classes=pos,neg").returncode == 0
    run = invoke("complete", file, f"--url={server.url}", f"--answers={answers}", "--classes=pos,neg")
    rows = list(csv.DictReader(io.StringIO(run.stdout)))
    assert [row["label"] for row in rows] == [opposite[true_class(item["text"])] for item in ITEMS]


def test_a_killed_command_has_written_its_answers(llm, file, answers, tmp_path):
    llm.reset(passes=3)
    command = [ENTROPICK, "complete", file, f"--llm-url={llm.url}", "--llm-model=large", "--max-items=100"]
    environment = clean_environment(TMPDIR=str(tmp_path), ENTROPICK_LLM_KEY=KEY)
    with subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL) as process:
        try:
            until(lambda: process.poll() is not None or (answers.exists() and answers.read_text().count("\n") == 3))
        finally:
            process.kill()
        assert process.wait(HANG_SECONDS) == -signal.SIGKILL
    assert [json.loads(line)["llm"] for line in answers.read_text().splitlines()] == ["large"] * 3
    assert KEY not in answers.read_text()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--llm-model=large", "--max-items=1"], "The service at --url decides"),
        (["--max-items=0"], "greater than or equal to 1"),
        (["--max-items=1", "--model=linear"], "would ignore the LLM's answers"),
        (["--max-items=1", "--answers=/no/such/folder/answers"], "cannot be written"),
        (["--max-items=1", "--answers={file}"], "already FILE"),
        (["--max-items=1", "--answers={file}.other"], "is no answer of an LLM"),
        (["--answers={file}.lost"], "does not exist"),
    ],
)
def test_a_mistake_is_refused_before_the_spending(complete, llm, file, flags, cause):
    file.with_name("reviews.jsonl.other").write_text("id,text\n")
    run = complete(*(flag.format(file=file) for flag in flags))
    assert run.returncode and cause in run.stderr and not llm.calls
