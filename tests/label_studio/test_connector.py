import subprocess

import pytest

from entropick import Client, ServiceError
from entropick.label_studio.project import Project
from entropick.label_studio.sync import Connector
from tests.fake_label_studio import LEGACY, MULTIPLE_CONFIG, PERSONAL, FakeStudio, choice, stamped
from tests.samples import reviews, true_class
from tests.servers import ENTROPICK, clean_environment, running, until


@pytest.fixture
def studio():
    with FakeStudio([item["text"] for item in reviews(30)]) as fake:
        yield fake


def connect(studio, server, token=LEGACY, **options):
    return Connector(Project(studio.url, token, 1), Client(server.url, progress=False), {"size": 6}, **options)


def label_queue(studio):
    for prediction in studio.queue():
        studio.annotate(prediction["task"], true_class(studio.tasks[prediction["task"]]["data"]["text"]))


def states(connector):
    return {item.id: item.label or item.split for item in connector.client.pool(connector.pool_id).items()}


@pytest.mark.parametrize("token", [LEGACY, PERSONAL])
def test_picks_come_first_in_order_and_labels_come_back(studio, server, token):
    connector = connect(studio, server, token, suggest=True)
    for done in (0, 6, 12):
        outcome = connector.sync()
        assert outcome.pool["counts"] == {"items": 30, "labeled": done, "unlabeled": 30 - done}
        expected = [(int(pick.id), choice(pick.predicted_label) if done else []) for pick in outcome.selection]
        assert [(prediction["task"], prediction["result"]) for prediction in studio.queue()] == expected
        assert connector.sync().selection is None
        label_queue(studio)
        studio.access += " renewed"
    assert (studio.project["sampling"], len(studio.views)) == ("Uncertainty sampling", 1)


def test_the_pool_follows_every_kind_of_change_and_a_restart(studio, each_server):
    connector = connect(studio, each_server)
    for task, labels in {
        1: ["pos"],
        2: ["pos"],
        3: ["pos"],
        4: ["pos", "pos", "neg"],
        5: ["pos", "neg"],
        6: ["neg"],
        8: ["neg"],
    }.items():
        for label in labels:
            studio.annotate(task, label)
    studio.annotate(7, skip=True)
    assert "2 tasks" in connector.sync().pool["warnings"][0]["detail"]

    studio.tasks[1]["annotations"][0] |= {"result": choice("neg")}
    studio.tasks[2]["annotations"].clear()
    del studio.tasks[3]
    studio.tasks[6]["data"]["text"] = "an edited text"
    studio.tasks[8] = stamped(id=8, data={"text": "a new task under a reused id"}, annotations=[])
    for task in (1, 2, 6):
        studio.touch(task)
    version = connector.sync().pool["version"]
    found = states(connector)
    assert [found[str(n)] for n in range(1, 9)] == [
        "neg",
        "candidate",
        "skipped",
        "pos",
        "neg",
        "skipped",
        "candidate",
        "skipped",
    ]
    assert {item_id[0]: state for item_id, state in found.items() if "~" in item_id} == {"6": "neg", "8": "candidate"}

    restarted = connect(studio, each_server)
    restarted.request["size"] = 99
    outcome = restarted.sync()
    assert (outcome.pool["id"], outcome.pool["version"]) == (connector.pool_id, version)
    assert {prediction["task"] for prediction in studio.queue()} == {2, *range(8, 31)}


def test_a_deleted_annotation_is_gone_though_its_id_was_reused(studio, server):
    connector = connect(studio, server)
    studio.annotate(1, "pos")
    connector.sync()
    studio.tasks[1]["annotations"].clear()
    studio.annotation_count = 0
    studio.annotate(2, "neg")
    studio.touch(1)
    connector.sync()
    assert [states(connector)[task] for task in "12"] == ["candidate", "neg"]


@pytest.mark.parametrize(
    ("quirk", "named", "params"),
    [
        ("drops_picks", "only 5 of the 6", {"kept": 5, "count": 6}),
        ("ignores_sampling", "sampling", {"settings": ["sampling"]}),
    ],
)
def test_a_write_that_did_not_take_is_an_error(studio, server, quirk, named, params):
    setattr(studio, quirk, True)
    with pytest.raises(ServiceError, match=named) as refused:
        connect(studio, server).sync()
    assert refused.value.params == params


def test_a_wrong_token_and_a_multi_label_annotation_are_named(studio, server):
    with pytest.raises(ServiceError, match="refused the token"):
        connect(studio, server, "not.the.one").sync()
    studio.annotate(9, "pos", "neg")
    with pytest.raises(ServiceError, match="'9' has several labels"):
        connect(studio, server).sync()


def test_watching_outlives_an_outage_and_never_shows_the_token(studio, server, tmp_path):
    command = [
        ENTROPICK,
        "label-studio",
        "sync",
        "--project=1",
        "--size=4",
        "--watch",
        "--interval=0.2",
        f"--url={server.url}",
    ]
    environment = clean_environment(LABEL_STUDIO_URL=studio.url, LABEL_STUDIO_API_KEY=LEGACY)
    with (tmp_path / "log").open("w") as log, running(command, env=environment, stdout=log, stderr=subprocess.STDOUT):
        first = until(studio.queue)
        studio.down = True
        until(lambda: "Trying again" in (tmp_path / "log").read_text())
        label_queue(studio)
        studio.down = False
        until(lambda: "4 of 30 labeled" in (tmp_path / "log").read_text())
    assert len(studio.queue()) == 4 and not {p["task"] for p in first} & {p["task"] for p in studio.queue()}
    assert LEGACY not in (tmp_path / "log").read_text() + server.log


def test_the_connector_works_with_a_key(studio, keyed_server):
    command = [ENTROPICK, "label-studio", "sync", "--project=1", "--size=3", f"--label-studio-url={studio.url}"]
    environment = clean_environment(LABEL_STUDIO_API_KEY=LEGACY, ENTROPICK_API_KEY="first-secret")
    subprocess.run([*command, f"--url={keyed_server.url}"], env=environment, check=True)
    assert len(studio.queue()) == 3


def test_a_project_with_several_choices_gets_a_multi_label_pool(studio, server):
    studio.project["label_config"] = MULTIPLE_CONFIG
    for task_id in range(1, 21):
        studio.annotate(task_id, "pos", *["neg"] * (task_id % 2 == 0))
    outcome = connect(studio, server, suggest=True).sync()
    assert outcome.pool["multi_label"] and outcome.pool["class_counts"] == {"neg": 10, "pos": 20}
    expected = [choice(*pick.predicted_label[::-1]) for pick in outcome.selection]
    assert [prediction["result"] for prediction in studio.queue()] == expected and choice("pos", "neg") in expected
