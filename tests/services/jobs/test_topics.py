import csv
import io

from entropick.client import Client
from tests.commands import invoke
from tests.samples import HUB_NAME, SUBJECTS, TICKETS, codes, on_subjects, refusal, texts
from tests.servers import until

ITEMS = on_subjects(food=30, money=20, sport=10)


def find(server, pool_id, **request):
    job_id = server.start(pool_id, "topics", **request)
    return job_id, server.result(job_id)


def ids(items):
    return [item["id"] for item in items]


def test_every_text_is_in_one_topic_which_the_export_and_the_filter_agree_on(each_server):
    server = each_server
    pool_id = server.pool([*ITEMS, *texts(" ", "gone")])
    server.delete(pool_id, "x1")
    job_id, result = find(server, pool_id, count=3)
    assert [(topic["topic"], topic["size"]) for topic in result["topics"]] == [(0, 30), (1, 20), (2, 10)]
    for topic, subject in zip(result["topics"], ("food", "money", "sport"), strict=True):
        assert topic["words"] and set(topic["words"]) <= set(SUBJECTS[subject])
        assert topic["examples"] and all(item_id.startswith(subject) for item_id in topic["examples"])
    assert [row["topic"] for row in server.exported(job_id)] == [0] * 30 + [1] * 20 + [2] * 10 + [None]
    original = server.http.get(f"/v1/jobs/{job_id}/export?original=true").text
    assert next(csv.DictReader(io.StringIO(original)))["entropick_topic"] == "0"

    assert ids(server.items(pool_id, topic=2)) == ids(ITEMS[50:])
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": [{"text": "a later goal"}]})
    find(server, pool_id, count=1)
    assert len(server.items(pool_id, topic=0)) == 61
    assert ids(server.items(pool_id, topic=1, topics=job_id, id=["money3", "food3"])) == ["money3"]


def test_the_mix_of_classes_leaves_out_the_labels_of_candidates(server):
    items = [item | {"split": "candidate", "label": "hidden"} for item in ITEMS]
    for row, label in enumerate(("<b>meal", "drink", "drink")):
        items[row] = ITEMS[row] | {"split": "train", "label": label}
    job_id, result = find(server, server.pool(items), count=3)
    mixes = [(topic["labeled"], list(topic["classes"].items())) for topic in result["topics"]]
    assert mixes == [(3, [("drink", 2), ("<b>meal", 1)]), (0, []), (0, [])]

    shown = server.http.get(f"/v1/jobs/{job_id}/report").raise_for_status().text
    assert "3 topics in 60 texts" in shown and "&lt;b&gt;meal" in shown and "hidden" not in shown
    assert shown.count("No label yet") == 2


def test_a_text_with_several_labels_counts_for_each(server):
    items = [ITEMS[0] | {"label": ["hot", "sweet"]}, ITEMS[1] | {"label": []}, *ITEMS[2:]]
    [topic] = find(server, server.pool(items, multi_label=True), count=1)[1]["topics"]
    assert (topic["labeled"], topic["classes"]) == (2, {"hot": 1, "sweet": 1})


def test_an_erased_text_leaves_its_topic_and_takes_its_own_words_along(server):
    pool_id = server.pool(texts("zqgone soup", "zqedited soup", "宫保鸡丁"))
    job_id, result = find(server, pool_id, count=1)
    assert set(result["topics"][0]["words"]) >= {"zqgone", "zqedited", "soup", "宫保鸡丁"}
    server.delete(pool_id, "x0", "x2")
    server.edit(pool_id, {"id": "x1", "text": "other soup"})
    until(lambda: server.result(job_id)["topics"][0]["words"] == ["soup"])
    assert [(row["id"], row["topic"]) for row in server.exported(job_id)] == [("x1", None)]
    assert server.items(pool_id, topic=0) == []
    assert "other soup" not in server.http.get(f"/v1/jobs/{job_id}/report").raise_for_status().text


def test_copies_give_fewer_topics_with_a_warning(server):
    _, result = find(server, server.pool(texts("soup", "soup", "my bank")), count=10)
    assert [topic["size"] for topic in result["topics"]] == [2, 1]
    assert codes(result) == ["fewer_topics"]


def test_what_cannot_work_is_refused_with_its_cause(server):
    pool_id, other_id = server.pool(ITEMS[:5]), server.pool(texts(" ", "gone"))
    server.delete(other_id, "x1")

    def listing(pool_id, **filters):
        return server.http.get(f"/v1/pools/{pool_id}/items", params=filters)

    assert "no text" in refusal(server.http.post(f"/v1/pools/{other_id}/topics", json={}))
    for count in (0, 501):
        assert "count" in refusal(server.http.post(f"/v1/pools/{pool_id}/topics", json={"count": count}))
    assert "no topics yet" in refusal(listing(pool_id, topic=0), 409)
    job_id, _ = find(server, pool_id)
    assert "0 to 1" in refusal(listing(pool_id, topic=2))
    assert "needs a topic" in refusal(listing(pool_id, topics=job_id))
    assert "of this pool" in refusal(listing(other_id, topic=0, topics=job_id))
    assert "csv" in refusal(server.http.get(f"/v1/jobs/{job_id}/export?format=doccano"))


def test_an_allowed_encoder_is_used(encoding_server):
    _, result = find(encoding_server, encoding_server.pool(ITEMS), count=3)
    assert (result["encoder"], [topic["size"] for topic in result["topics"]]) == (HUB_NAME, [30, 20, 10])


def test_the_client_makes_a_class_of_a_topic_and_labels_nothing(server):
    with Client(server.url, progress=False) as client:
        pool = client.create_pool(ITEMS)
        money = pool.topics(3).topics[1]
        assert [item.id for item in pool.items(topic=money.topic)] == ids(ITEMS[30:50])
        info = pool.add_class_from(money, "money")
    assert info.counts.labeled == 0
    assert info.class_descriptions == {"money": ", ".join(money.words)}


def test_the_command_prints_the_topics_and_writes_the_rows(server, tmp_path):
    output = tmp_path / "topics.csv"
    run = invoke("topics", TICKETS, f"--url={server.url}", "--count=4", f"--output={output}")
    assert run.returncode == 0, run.stderr
    assert [line[:2] for line in run.stdout.splitlines() if line[0] != " "] == ["0.", "1.", "2.", "3."]
    with output.open() as file:
        rows = list(csv.DictReader(file))
    assert len(rows) == 300 and {row["topic"] for row in rows} == {"0", "1", "2", "3"}
