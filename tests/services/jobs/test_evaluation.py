import csv
import io
import json
import time
from contextlib import suppress

import psutil
import pytest
from playwright.sync_api import expect
from sqlalchemy import select

from entropick.services.dataset.snapshot import NO_LABEL
from entropick.services.jobs.evaluation.design import with_defaults
from entropick.services.jobs.evaluation.request import EvaluationOptions
from entropick.services.jobs.evaluation.splits import fold_splits
from entropick.services.settings import Settings
from entropick.services.store.contents import pools, snapshots
from entropick.services.store.engine.database import Store
from entropick.services.store.schema import jobs
from tests.commands import invoke
from tests.samples import CUES, ENDLESS, OPPOSITE, QUICK, TICKETS, codes, refusal, reviews
from tests.servers import Server, alive, until

TRAIN, VALIDATION = reviews(60), reviews(200, prefix="v", split="validation")
CANDIDATES = reviews(120, prefix="c", split="candidate")
ITEMS = TRAIN + VALIDATION + CANDIDATES
LINEAR = {"successor": {"kind": "linear"}, "model": QUICK, "repeats": 2}


def evaluate(server, pool_id, **request):
    return server.result(server.start(pool_id, "evaluations", **request))


def by_point(result):
    return {(point["strategy"], point["size"]): point for point in result["points"]}


@pytest.fixture(scope="module")
def pool_id(server):
    return server.pool(ITEMS)


def test_an_evaluation_gives_a_point_for_each_strategy_and_size(each_server):
    pool_id = each_server.pool(ITEMS)
    job_id = each_server.start(pool_id, "evaluations", strategies=["auto"], sizes=[4, 999], **LINEAR)
    result = each_server.result(job_id)
    points = by_point(result)
    assert list(points) == [("random", 4), ("random", 120), ("auto", 4), ("auto", 120)]
    assert (result["purpose"], codes(result)) == ("train", ["fewer_than_requested"])
    small, everything = points["auto", 4], points["auto", 120]
    assert small["gain"]["mean"] == pytest.approx(small["accuracy"] - points["random", 4]["accuracy"])
    assert small["gain"]["low"] < small["gain"]["mean"] < small["gain"]["high"]
    assert (small["class_mix"], small["accuracy_std"]) == ({"neg": 0.5, "pos": 0.5}, 0)
    assert points["random", 4]["accuracy_std"] > 0
    assert (everything["accuracy"], everything["recall"], everything["gain"]["mean"]) == (1, {"neg": 1, "pos": 1}, 0)
    assert "the whole set" in result["summary"]["sizes"][1]["text"]
    assert [job["kind"] for job in each_server.call("GET", f"/v1/jobs?pool_id={pool_id}")["jobs"]] == ["evaluation"]

    rows = list(
        csv.DictReader(io.StringIO(each_server.http.get(f"/v1/jobs/{job_id}/export").content.decode("utf-8-sig")))
    )
    assert [float(row["gain_mean"]) for row in rows] == [point["gain"]["mean"] for point in result["points"]]


@pytest.mark.parametrize("embedding", ["learned", "word2vec", "cues"])
def test_cnn_2_learns_with_each_embedding(server, pool_id, embedding):
    (server.data_dir / "vectors").mkdir(exist_ok=True)
    lines = [f"{word} {number + 1} {-number}\n" for number, words in enumerate(CUES.values()) for word in words]
    (server.data_dir / "vectors/cues.txt").write_text("".join(lines))
    assert server.call("GET", "/v1/vectors") == {"vectors": ["cues"]}
    successor = {
        "embedding": embedding,
        "tune_embedding": embedding == "word2vec",
        "epochs": 30,
        "learning_rate": 0.01,
        "max_length": 12,
    }
    [point] = evaluate(server, pool_id, strategies=["random"], sizes=[120], repeats=1, successor=successor)["points"]
    assert point["accuracy"] > 0.85


@pytest.mark.parametrize("name", ["glove", "../entropick.db", "/etc/hostname"])
def test_an_embedding_is_a_name_and_never_a_path(server, pool_id, name):
    response = server.http.post(f"/v1/pools/{pool_id}/evaluations", json={"successor": {"embedding": name}})
    assert "'learned', 'word2vec'" in refusal(response)


def test_validation_labels_teach_nothing_and_choose_nothing(server, pool_id):
    flipped = [item | {"label": OPPOSITE[item["label"]]} for item in VALIDATION]
    request = {"strategies": ["min_entropy"], "sizes": [10], "repeats": 1, "model": QUICK, "successor": QUICK}
    right, wrong = (evaluate(server, pool, **request) for pool in (pool_id, server.pool(TRAIN + flipped + CANDIDATES)))
    assert [p["accuracy"] for p in right["points"]] == pytest.approx([1 - p["accuracy"] for p in wrong["points"]])


def test_the_labeling_loop_starts_cold_and_the_successor_sees_all_labels(server, pool_id):
    request = {"purpose": "label", "strategies": ["max_entropy"], "sizes": [4, 12], "round_size": 4, **LINEAR}
    cold, warm = (by_point(evaluate(server, pool_id, **request, initial_labels=count)) for count in (0, None))
    assert cold["max_entropy", 4]["sample_ids"] == cold["max_entropy", 12]["sample_ids"]
    assert cold["random", 4]["accuracy"] < 0.9 < warm["random", 4]["accuracy"]


def test_unlabeled_candidates_are_refused_at_once_and_can_be_simulated(server):
    pool_id = server.pool(reviews(100) + reviews(7, labeled=False))
    for path, body in (("evaluations", {}), ("selections", {"size": 1, "evaluate": True})):
        detail = refusal(server.http.post(f"/v1/pools/{pool_id}/{path}", json=body))
        assert "7 of 7 texts" in detail and "simulate" in detail and "100 labeled" in detail
    result = evaluate(server, pool_id, simulate=True, strategies=["random"], sizes=[5], **LINEAR)
    assert (result["purpose"], result["setup"]["candidates"], codes(result)) == (
        "label",
        50,
        ["simulated", "small_validation"],
    )


def test_a_pool_without_labels_is_not_told_to_simulate(server):
    pool_id = server.pool(reviews(7, labeled=False))
    detail = refusal(server.http.post(f"/v1/pools/{pool_id}/evaluations", json={}))
    assert "name its label column" in detail and "simulate" not in detail


def test_validation_needs_two_classes(server):
    pool_id = server.pool(reviews(96, classes=("pos",)) + reviews(4, classes=("neg",), prefix="n"))
    assert "two classes" in refusal(server.http.post(f"/v1/pools/{pool_id}/evaluations", json={}))


def test_a_plainly_labeled_pool_gets_the_papers_split(server):
    setup = evaluate(server, server.pool(reviews(200)), strategies=["random"], sizes=[5], **LINEAR)["setup"]
    assert (setup["train_items"], setup["validation_items"], setup["candidates"]) == (80, 20, 100)


def test_a_labeled_set_is_pruned_in_folds_and_told_how_much_can_go(server):
    request = {"design": "auto", "model": {"kind": "linear"}, "tolerance": 0.1}
    job_id = server.start(server.pool(reviews(200)), "evaluations", **request)
    result = server.result(job_id)
    setup, cut = result["setup"], result["summary"]["cut"]
    assert (setup["sizes"], setup["validation_items"], setup["folds"]) == ([16, 48, 80, 112, 160], 200, 5)
    assert (setup["pruning"], setup["strategies"], setup["successor"]["kind"]) == (True, ["random", "auto"], "linear")
    assert cut["verdict"] == "found" and cut["smallest"]["share"] <= 0.5
    assert cut["smallest"]["difference"]["low"] >= -0.1
    report = server.http.get(f"/v1/jobs/{job_id}/report").text
    assert f"<h1>Keep {cut['smallest']['share']:.0%}" in report and "How much can I drop?" in report


@pytest.mark.parametrize("simulate", [False, True])
def test_the_folds_measure_every_label_once_and_only_pruning_shows_the_candidates_labels(server, simulate):
    pool_id = server.pool(reviews(53))
    with Store(Settings(data_dir=server.data_dir, database_url=None)).read() as connection:
        snapshot = snapshots.load(connection, pools.get(connection, pool_id))
    unasked = with_defaults(EvaluationOptions(simulate=simulate), snapshot)
    assert unasked == EvaluationOptions(simulate=simulate, prune=False, cross_validate=False)

    options = with_defaults(EvaluationOptions(design="auto", simulate=simulate), snapshot)
    folds = [fold_splits(snapshot, options, repeat) for repeat in range(6)]
    assert sorted(row for fold in folds[:5] for row in fold.validation) == list(range(53))
    assert set(folds[5].validation) != set(folds[0].validation)
    for fold in folds:
        labels = fold.for_picking(snapshot, options).without_candidate_labels().labels
        assert sorted([*fold.train, *fold.validation, *fold.candidates]) == list(range(53))
        assert set(labels[fold.candidates] == NO_LABEL) == {simulate}
        assert simulate or set(labels[fold.validation]) == {NO_LABEL}


@pytest.mark.parametrize("other", [{"simulate": True}, {"purpose": "label"}])
def test_pruning_goes_with_neither_hidden_labels_nor_labeling(server, pool_id, other):
    assert "prune" in refusal(server.http.post(f"/v1/pools/{pool_id}/evaluations", json={"prune": True, **other}))


def test_a_share_of_a_few_blank_rows_warns_and_the_commands_cut_the_labeled_rows(server, tmp_path):
    items = reviews(50) + reviews(1, prefix="blank", labeled=False)
    pool_id = server.pool(items)
    for purpose, warns in ((None, True), ("train", True), ("label", False)):
        result = server.select(pool_id, share=0.1, purpose=purpose, strategy="random")
        assert (result["ids"], "labeled_items_left_out" in codes(result)) == ([items[-1]["id"]], warns)

    file = tmp_path / "set.jsonl"
    file.write_text("\n".join(map(json.dumps, items)))
    picked = invoke("select", file, f"--url={server.url}", "--size=10%", "--strategy=random")
    assert len(picked.stdout.split()) == 5 and "--no-prune" in picked.stderr
    judged = invoke("evaluate", file, f"--url={server.url}", "--strategies=random", "--repeats=1")
    assert "This cannot tell how much you can drop" in judged.stdout


@pytest.mark.parametrize(
    ("items", "strategy"), [(ITEMS, "min_entropy"), (ITEMS, "random"), (reviews(90), "min_entropy")]
)
def test_a_selection_can_evaluate_exactly_its_picks(server, items, strategy):
    pool_id = server.pool(items)
    plain, judged = (
        server.select(pool_id, size=6, strategy=strategy, evaluate=flag, **LINEAR) for flag in (False, True)
    )
    assert (plain["ids"], plain["evaluation"]) == (judged["ids"], None)
    baseline, ours = judged["evaluation"]["points"]
    assert (baseline["strategy"], baseline["size"], ours["size"]) == ("random", 6, 6)
    assert ours["sample_ids"] == plain["ids"][:4] != baseline["sample_ids"]


def test_the_report_makes_a_collapse_obvious_and_keeps_text_as_text(server, page):
    hostile = "<script>alert(1)</script> $x^$"
    skewed = ("pos",) * 4 + ("neg",)
    items = reviews(100, classes=skewed) + reviews(200, classes=skewed, prefix="v", split="validation")
    items += reviews(200, classes=skewed, prefix="c", split="candidate")
    items = [item | {"text": f"{item['text']} {hostile}", "label": item["label"] + hostile} for item in items]
    pool_id = server.pool(items, name=hostile)
    job_id = server.start(
        pool_id, "evaluations", strategies=["min_entropy", "auto"], sizes=[20, 40], **LINEAR | {"repeats": 4}
    )
    summary = server.result(job_id)["summary"]
    assert summary["metric"] == "macro_f1" and "Worse than random at some size: min_entropy" in summary["text"]
    selection_id = server.start(pool_id, size=5, model=QUICK)
    server.result(selection_id)

    for report, charts in ((selection_id, 2), (job_id, 4)):
        page.set_viewport_size({"width": 375, "height": 700})
        page.goto(f"{server.url}/v1/jobs/{report}/report")
        expect(page.locator(".sample").first).to_contain_text(hostile)
        assert page.evaluate("[...document.images].filter(image => image.naturalWidth).length") == charts
        assert page.evaluate("[document.scripts.length, document.documentElement.scrollWidth]") == [0, 375]
    expect(page.locator(".warning").first).to_contain_text("min_entropy collapses onto one class: 100%")


def test_events_stream_progress_and_points_until_the_end(server, pool_id):
    job_id = server.start(pool_id, "evaluations", strategies=["auto"], sizes=[4, 8], **LINEAR)
    with server.http.stream("GET", f"/v1/jobs/{job_id}/events") as stream:
        assert stream.headers["content-type"].startswith("text/event-stream")
        events = [json.loads(line[5:]) for line in stream.iter_lines() if line.startswith("data:")]
    fractions = [event["progress"]["fraction"] for event in events]
    assert fractions == sorted(fractions) and events[-1] == server.job(job_id)
    assert any(event["status"] == "running" and event["result"] and event["result"]["points"] for event in events)
    assert refusal(server.http.get("/v1/jobs/nothing/events"), 404)


def test_a_selection_goes_ahead_of_an_evaluation(server, pool_id):
    job_id = server.start(pool_id, "evaluations", sizes=list(range(2, 32)), **LINEAR)
    until(lambda: server.job(job_id)["progress"]["stage"] == "evaluating")
    server.select(pool_id, size=1, strategy="random")
    assert server.job(job_id)["progress"]["fraction"] < 0.3
    assert job_id in [job["id"] for job in server.call("GET", "/v1/jobs?status=running")["jobs"]]
    server.call("POST", f"/v1/jobs/{job_id}/cancel")


def test_a_failing_trial_fails_the_evaluation_with_its_reason(server, pool_id):
    job_id = server.start(
        pool_id, "evaluations", strategies=["random"], sizes=[9], successor=ENDLESS | {"max_length": 2000}
    )
    [worker] = server.children_named("worker")
    until(lambda: server.job(job_id)["result"])

    def kill_the_trial():
        time.sleep(0.3)
        for child in worker.children():
            with suppress(psutil.NoSuchProcess):
                child.kill()
        return server.job(job_id)["error"]

    until(kill_the_trial)
    job = server.ended(job_id)
    assert (job["status"], job["error"]["code"]) == ("failed", "worker_died")


def test_workers_divide_the_trials_a_restart_repeats_none_and_cancel_stops_all(tmp_path):
    def trials(status):
        with Store(Settings(data_dir=tmp_path, database_url=None)).read() as connection:
            query = select(jobs.c.id, jobs.c.started_at).where(jobs.c.kind == "trial", jobs.c.status == status)
            return set(connection.execute(query))

    request = {"strategies": ["auto"], "sizes": list(range(2, 12)), **LINEAR}
    with Server(tmp_path, workers=2) as server:
        pool_id = server.pool(ITEMS)
        endless = server.start(pool_id, "evaluations", strategies=["random"], sizes=[120], successor=ENDLESS)
        until(lambda: len(trials("running")) == 2)
        busy = [child for worker in server.children_named("worker") for child in worker.children()]
        server.call("POST", f"/v1/jobs/{endless}/cancel")
        until(lambda: len(busy) == 2 and not alive(busy))
        assert len(trials("cancelled")) == 5
        job_id = server.start(pool_id, "evaluations", **request)
        early = until(lambda: (server.job(job_id)["result"] or {}).get("points"))
        # These go ahead of the trials, which could otherwise all end while the service stops.
        holds = [server.start(pool_id, size=1, model=ENDLESS | {"seed": seed}) for seed in (1, 2)]
        until(lambda: all(server.job(hold)["status"] == "running" for hold in holds))
    finished = trials("succeeded")
    assert 0 < len(finished) < 40
    with Server(tmp_path, PATH=str(tmp_path)) as server:
        for hold in holds:
            server.call("POST", f"/v1/jobs/{hold}/cancel")
        # Trials are dropped once their evaluation has ended, so this looks while it runs.
        assert finished < until(lambda: len(now := trials("succeeded")) > len(finished) and now)
        points = server.result(job_id)["points"]
    assert len(points) == 20 and all(point in points for point in early)


def test_the_command_prints_a_table_and_writes_a_report(server, tmp_path):
    flags = ["--simulate", "--purpose=train", "--strategies=auto", "--sizes=9,30", "--repeats=2", "--successor=linear"]
    run = invoke("evaluate", TICKETS, f"--url={server.url}", f"--report={tmp_path / 'out.html'}", *flags)
    assert run.returncode == 0, run.stderr
    assert [line.split()[:2] for line in run.stdout.splitlines()[1:5]] == [
        [s, n] for s in ("9", "30") for n in ("random", "auto")
    ]
    assert "100%" in run.stderr and "Learning curves" in (tmp_path / "out.html").read_text()
