"""The demo and the manual's code run as they stand and do what they say, and every link leads somewhere."""

import json
import os
import re
import subprocess
import sys
from itertools import count

import psutil
import pytest

from entropick import Client, ServiceError
from tests.fake_label_studio import LEGACY, FakeStudio
from tests.fake_llm import FakeLlm
from tests.project.reader import TRUE_LABELS, Reader, blocks_of, csv_rows, true_answer
from tests.samples import LABELED_TICKETS, ROOT, TICKETS, reviews
from tests.servers import clean_environment

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/**/*.md"))]


@pytest.fixture
def reader(server, tmp_path):
    with Reader(tmp_path, server.url) as reader:
        yield reader


@pytest.fixture
def operator(tmp_path):
    """A reader whose guide starts its own service."""
    with Reader(tmp_path, url="") as reader:
        yield reader


def guide(name):
    return blocks_of(f"docs/guides/{name}.md")


def assert_finished(rows, max_error, size=300):
    assert len(rows) == size and {row["source"] for row in rows} == {"human", "model"}
    assert sum(row["label"] != TRUE_LABELS[row["text"]] for row in rows) <= max_error * len(rows)


def test_the_demo_saves_most_of_the_reading_and_cleans_up(tmp_path):
    run = subprocess.run(
        [ROOT / "scripts/demo"], env=clean_environment(TMPDIR=str(tmp_path)), capture_output=True, text=True
    )
    assert run.returncode == 0, run.stderr
    answers, by_model, wrong, bound = map(int, re.findall(r"^\w[\w ]+: +(?:at most )?(\d+)", run.stdout, re.MULTILINE))
    assert answers + by_model == 600 and answers < 300
    assert wrong <= bound <= 30
    assert "made up and model-labelled" in run.stdout
    assert list(tmp_path.glob("entropick-*")) == []
    environments = [process.info["environ"] or {} for process in psutil.process_iter(["environ"])]
    assert os.fspath(tmp_path) not in [environment.get("TMPDIR") for environment in environments]


def test_the_demo_refuses_a_file_with_missing_labels():
    run = subprocess.run([sys.executable, ROOT / "examples/finish.py", TICKETS], capture_output=True, text=True)
    assert run.returncode == 1 and "with both filled in every row" in run.stderr


def test_the_readme_finishes_a_pool_and_gets_a_pick(reader):
    job = json.loads(reader.follow(blocks_of("README.md")))
    assert_finished(reader.rows("labels.csv"), max_error=0.05)
    assert job["result"]["ids"] in (["c"], ["d"])


def test_finish_a_pool(reader):
    reader.follow(guide("finish-a-pool"))
    assert_finished(reader.rows("labels.csv"), max_error=0.1)


def test_work_as_a_team(reader):
    turns = count()

    def answer_with_slips(prompt):
        slips = prompt.endswith("second: ") and next(turns) % 3 == 0
        return "account" if slips else true_answer(prompt)

    reader.answer = answer_with_slips
    reader.follow(guide("work-as-a-team"))
    pool = reader.variables["pool"]
    progress = pool.progress()
    assert progress.done and progress.disputed == 0 and progress.people_error is not None
    answers = {(answer.annotator, answer.final) for item in pool.items() for answer in item.annotations}
    assert answers >= {("first", False), ("second", False), ("lead", True)}


def test_use_an_llm(operator):
    with FakeLlm(lambda call: call.says(TRUE_LABELS[call.text])) as llm:
        operator.stand_ins["http://127.0.0.1:8080/v1"] = llm.url
        operator.follow(guide("use-an-llm"))
    assert set(llm.texts) == set(TRUE_LABELS)
    assert 0 < operator.variables["result"].cost <= 1
    assert operator.variables["progress"].suggestion_agreement.estimate > 0.9
    assert_finished(operator.rows("labels.csv"), max_error=0.05, size=600)


def test_find_one_class(reader):
    reader.follow(guide("find-one-class"))
    wanted = {row["id"] for row in csv_rows(TICKETS) if TRUE_LABELS[row["text"]] == "billing"}
    found = {row["id"] for row in reader.rows("billing.csv")}
    assert found <= wanted and len(found) >= 0.95 * len(wanted)
    assert reader.variables["batch"].result.recall.unread > 0


def test_cut_a_training_set(reader):
    printed = reader.follow(guide("cut-a-training-set"))
    assert "difference from the whole set" in printed and "<img" in (reader.folder / "report.html").read_text()
    half, whole = reader.rows("half.csv"), csv_rows(LABELED_TICKETS)
    assert len(half) == 300 and all(row in whole for row in half)


def test_deploy_a_model(reader, capsys):
    reader.follow(guide("deploy-a-model"))
    assert [line.split()[0] for line in capsys.readouterr().out.splitlines()[-2:]] == ["shipping", "billing"]
    rows = reader.rows("predicted.csv")
    assert len(rows) == 300 and sum(row["predicted_label"] == TRUE_LABELS[row["text"]] for row in rows) > 270


def test_connect_a_labeling_tool(reader):
    sync, write_picks, send_answers = guide("connect-a-labeling-tool")
    with FakeStudio([item["text"] for item in reviews(30)]) as studio:
        reader.stand_ins |= {"http://127.0.0.1:8080": studio.url, "YOUR_TOKEN": LEGACY}
        reader.follow([sync, write_picks])
    assert len(studio.queue()) == 20

    picks = map(json.loads, (reader.folder / "picks.jsonl").read_bytes().splitlines())
    answers = [json.dumps(pick | {"label": [TRUE_LABELS[pick["text"]]]}) for pick in picks]
    (reader.folder / "answers.jsonl").write_text("\n".join(answers))
    reader.follow([send_answers])
    assert reader.variables["pool"].progress().answers == 20


def test_run_the_service(operator):
    printed = operator.follow(guide("run-the-service"))
    assert '"counts":{"items":300' in printed
    key = (operator.folder / "entropick.key").read_text().strip()
    with pytest.raises(ServiceError) as refusal, Client(operator.url) as stranger:
        stranger.me()
    assert refusal.value.status == 401
    with Client(operator.url, key) as lead:
        [pool] = lead.pools()
    assert any(pool.id.encode() in file.read_bytes() for file in (operator.folder / "restored").glob("*.*"))


def test_the_reference_pages_examples_run(reader):
    for page in ROOT.glob("docs/reference/*.md"):
        assert '"status":"failed"' not in reader.follow(blocks_of(page))


def prose_of(page):
    return re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)


def anchors_of(page):
    """GitHub keeps a heading's letters, digits and hyphens, in lower case, and turns its spaces into hyphens."""
    headings = re.findall(r"^#+ (.*)", prose_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


def links_of(page):
    """Each is a file and an anchor, which may be empty."""
    links = re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose_of(page))
    return [((page.parent / path).resolve() if path else page, anchor) for path, anchor in links]


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_link_leads_somewhere(page):
    links = links_of(page)
    assert [file for file, _ in links if not file.exists()] == []
    assert [(file.name, anchor) for file, anchor in links if anchor and anchor not in anchors_of(file)] == []


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert {page.resolve() for page in others} <= {file for file, _ in links_of(readme)}
