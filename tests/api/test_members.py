import json
import sqlite3
from contextlib import closing

import pytest

from entropick import Client, ServiceError
from tests.samples import codes, refusal, reviews, texts, true_class
from tests.team import Person

QUICK = {"strategy": "random"}


def small_pool(server, count=8, **fields):
    return server.pool(reviews(count, labeled=False, **fields), classes=["pos", "neg"])


def test_a_key_is_shown_once_is_kept_nowhere_and_can_be_ended(keyed_server):
    server, pool_id = keyed_server, small_pool(keyed_server)
    path, invitation = f"/v1/pools/{pool_id}/members", {"json": {"name": " Zoë "}, "headers": {"Idempotency-Key": "z"}}
    member = server.call("POST", path, 201, **invitation)
    key, as_member = member["key"], {"Authorization": f"Bearer {member['key']}"}
    assert member["link"] == f"{server.url}/#join/{key}"
    assert server.call("GET", path) == {"members": [{"id": member["id"], "name": "Zoë", "role": "annotator"}]}
    assert server.call("GET", "/v1/me") == {"role": "operator", "name": None, "pool_id": None}
    assert server.call("GET", "/v1/me", headers=as_member) == {"role": "annotator", "name": "Zoë", "pool_id": pool_id}
    assert server.call("GET", "/v1/me", auth=("", key))["name"] == "Zoë"
    assert key not in json.dumps(server.call("POST", path, 409, **invitation))
    stored = [file for file in server.data_dir.iterdir() if file.is_file()]
    assert any(member["id"].encode() in file.read_bytes() for file in stored)
    assert not any(key.encode() in file.read_bytes() for file in stored)
    assert server.http.get("/").headers["referrer-policy"] == "no-referrer"

    server.call("DELETE", f"/v1/pools/{small_pool(server)}/members/{member['id']}", 404)
    server.call("DELETE", f"{path}/{member['id']}", 204)
    assert "link has ended" in refusal(server.http.get("/v1/me", headers=as_member), 401)


def test_an_ended_key_is_not_the_operators_on_a_service_without_keys(each_server):
    pool_id = small_pool(each_server, 2)
    leaving, staying = Person(each_server, pool_id, "leaving"), Person(each_server, pool_id, "staying")
    answered, unanswered = leaving.run(size=2, **QUICK)["result"]["ids"]
    leaving.answer(answered, "pos")
    each_server.call("DELETE", f"/v1/pools/{pool_id}/members/{leaving.invitation['id']}", 204)
    leaving.get("", 401)
    assert each_server.items(pool_id, annotator="leaving")[0]["id"] == answered
    assert staying.run(size=2, **QUICK)["result"]["ids"] == [unanswered]
    staying.get("/v1/jobs/%00", 404)
    each_server.call("DELETE", f"/v1/pools/{pool_id}", 204)
    staying.get("/v1/me", 401)
    assert each_server.call("GET", "/v1/me", headers={"Authorization": "Bearer stray"})["role"] == "operator"


def test_an_invitation_is_news_and_its_name_must_be_one_persons(server):
    path = f"/v1/pools/{small_pool(server)}/members"
    revision = server.call("GET", path.removesuffix("/members"))["revision"]
    server.call("POST", path, 201, json={"name": "First Reader"})
    assert server.call("GET", path.removesuffix("/members"))["revision"] > revision
    for name in ("First Reader", "first  reader", "First\u200b Reader"):
        assert "already a member" in refusal(server.http.post(path, json={"name": name}), 409)
    for fields in ({"name": " "}, {"name": "a\0"}, {}, {"name": "a", "role": "operator"}):
        assert refusal(server.http.post(path, json=fields))


@pytest.mark.parametrize(
    ("headers", "address"),
    [
        ({"X-Forwarded-Prefix": "/tools/picks", "Host": "picks.test"}, "http://picks.test/tools/picks"),
        ({"X-Forwarded-Proto": "https", "X-Forwarded-Host": "picks.test, inner.test"}, "https://picks.test"),
        ({"Origin": "https://picks.test:8443", "Host": "inner.test"}, "https://picks.test:8443"),
        ({"Origin": "null", "X-Forwarded-Proto": "javascript", "Host": "picks.test"}, "http://picks.test"),
    ],
)
def test_a_link_has_the_address_that_the_lead_used(keyed_server, headers, address):
    path = f"/v1/pools/{small_pool(keyed_server)}/members"
    member = keyed_server.call("POST", path, 201, json={"name": "a"}, headers=headers)
    assert member["link"] == f"{address}/#join/{member['key']}"


def test_a_member_acts_only_under_their_own_name(server):
    pool_id = small_pool(server)
    first, second = Person(server, pool_id, "first"), Person(server, pool_id, "second", "reviewer")
    same_request = {"json": {"size": 2, **QUICK}, "headers": {"Idempotency-Key": pool_id}, "expect": 202}
    own, other = (server.result(who.call("POST", "/selections", **same_request)["id"]) for who in (first, second))
    assert not set(own["ids"]) & set(other["ids"])

    entry = {"id": own["ids"][0], "label": "pos"}
    for method, path, body in (
        ("PUT", "/labels", {"labels": [entry], "annotator": "first"}),
        ("PUT", "/labels", {"labels": [entry, entry | {"annotator": "first"}]}),
        ("POST", "/selections", {"size": 1, "annotator": "first"}),
        ("POST", "/release", {"annotator": "first"}),
    ):
        assert second.call(method, path, 403, json=body)["code"] == "not_your_name"
    first.answer(entry["id"], "pos", 403, final=True)
    second.answer(entry["id"], "pos", 403, source="model")
    second.call("PUT", "/labels", 403, json={"labels": [entry], "source": "model"})
    assert server.call("GET", f"/v1/pools/{pool_id}/history")["history"] == []

    first.answer(entry["id"], "pos")
    second.answer(entry["id"], "neg", final=True, annotator=" second ")
    [item] = server.items(pool_id, id=entry["id"], versions=True)
    assert item["label"] == "neg" and [answer["annotator"] for answer in item["annotations"]] == ["first", "second"]
    assert codes(first.answer(entry["id"], "pos", seen=item["version"])) == ["settled"]

    second.call("POST", "/release", 204, json={})
    free = server.select(pool_id, size=8, **QUICK)["ids"]
    assert set(other["ids"]) <= set(free) and own["ids"][1] not in free


def test_a_member_cannot_choose_costly_work_or_a_goal_or_take_the_whole_pool(server):
    person = Person(server, small_pool(server, 510), "first", "reviewer")
    for options in (
        {"purpose": "train"},
        {"purpose": "check"},
        {"prune": True},
        {"evaluate": True},
        {"strategy": "committee"},
        {"model": {"kind": "cnn"}},
        {"size": None, "share": 1},
        {"target": "pos", "recall": 0.5},
        {"target": "pos", "confidence": 0.5},
    ):
        assert person.call("POST", "/selections", 403, json={"size": 1, **options})["code"] == "not_allowed"
    assert "'model'" in person.call("POST", "/audits", 403, json={"model": {"kind": "cnn"}})["detail"]
    job = person.run(size=10**6, duplicates="keep", prune=False, model=None, **QUICK)
    assert len(job["result"]["ids"]) == 500


def test_an_annotator_reads_only_their_own_texts_and_answers(each_server):
    server, pool_id = each_server, small_pool(each_server)
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": [{"text": server.items(pool_id)[0]["text"]}]})
    person = Person(server, pool_id, "first")
    assert codes(server.call("GET", f"/v1/pools/{pool_id}")) and codes(person.get("")) == []  # The warning quotes it.
    own, deleted = person.run(size=2, **QUICK)["result"]["ids"]
    foreign = next(item["id"] for item in server.items(pool_id) if item["id"] not in (own, deleted))

    for item_id in (foreign, "none"):
        assert person.get("/items", 403, id=[own, item_id])["params"] == {"ids": [item_id]}
        assert person.answer(item_id, "pos", 403)["code"] == "not_your_text"
    for query in ({}, {"q": "the"}, {"annotator": "second"}, {"id": own, "label": "pos"}, {"id": own, "disputed": 0}):
        person.get("/items", 403, **query)
    for query in ({}, {"id": own}, {"annotator": "second"}):
        person.get("/history", 403, **query)

    person.answer(own, "neg")
    server.label(pool_id, {own: "pos"}, final=True, annotator="second")
    [item] = person.get("/items", annotator="first")["items"]
    assert item["label"] == "neg" and [answer["annotator"] for answer in item["annotations"]] == ["first"]
    person.answer(own, None)
    assert (person.item(own)["label"], person.item(own)["split"]) == (None, "candidate")
    history = person.get("/history", annotator="first")["history"]
    assert [change["action"] for change in history] == [
        "withdraw",
        "label",
    ]

    server.delete(pool_id, deleted)
    assert [item["id"] for item in person.get("/items", id=[own, deleted])["items"]] == [own]
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": [{"id": deleted, "text": "another text"}]})
    person.get("/items", 403, id=deleted)


def test_an_answer_that_comes_after_its_hold_is_forgotten_is_saved(server):
    person = Person(server, small_pool(server), "first")
    job = person.run(size=1, **QUICK)
    with closing(sqlite3.connect(server.data_dir / "entropick.db", timeout=60)) as connection, connection:
        forget = "DELETE FROM reservations WHERE job_key = (SELECT key FROM jobs WHERE id = ?)"
        assert connection.execute(forget, [job["id"]]).rowcount == 1
    assert person.answer(job["result"]["ids"][0], "pos")["counts"]["labeled"] == 1


def test_no_route_shows_a_reviewer_the_answers_to_a_text_that_waits_for_theirs(each_server):
    server, pool_id = each_server, each_server.pool(reviews(12) + reviews(4, labeled=False))
    server.label(pool_id, {"u0": "neg"}, annotator="first")
    person = Person(server, pool_id, "second", "reviewer")
    audit = person.run("audits", model={"kind": "linear"})
    job = person.run(size=1, overlap=1, **QUICK)
    server.label(pool_id, {"u0": "pos"}, annotator="third")
    assert job["result"]["ids"] == ["u0"] and "u0" in audit["result"]["ids"]

    item = person.item("u0")
    assert (item["label"], item["annotations"], item["split"]) == (None, [], "candidate")
    assert item in person.get("/items", q=item["text"])["items"]
    assert person.get("/items")["total"] == 16
    for filters in ({"label": "pos"}, {"split": "train"}, {"disputed": True}, {"annotator": "first"}):
        whole, page = server.items(pool_id, **filters), person.get("/items", **filters)
        assert "u0" not in [item["id"] for item in page["items"]] and page["total"] == len(whole) - 1
    assert person.get("/history")["history"] == person.get("/history", id="u0")["history"] == []
    for query in ({}, {"current": True}):
        assert person.get(f"/v1/jobs/{job['id']}/export", format="jsonl", **query)["label"] is None
    for query in ({"original": True}, {"label": "neg"}, {"format": "ris"}):
        person.get(f"/v1/jobs/{job['id']}/export", 403, **query)
    for path in ("", "/export", "/events"):
        shown = person.request("GET", f"/v1/jobs/{audit['id']}{path}").text
        assert "l0" in shown and "u0" not in shown

    person.answer("u0", "pos")
    assert len(person.item("u0")["annotations"]) == len(person.get("/history")["history"]) == 3
    assert person.get("/items", disputed=True)["total"] == 1


@pytest.mark.parametrize("role", ["annotator", "reviewer"])
def test_no_route_shows_a_guess_for_a_check_that_waits_for_a_member(server, role):
    pool_id = server.pool(reviews(12) + reviews(2, labeled=False))
    server.label(pool_id, {"u0": "pos", "u1": "neg"}, source="model")
    person = Person(server, pool_id, "first", role)
    earlier = person.run(size=2, model={"kind": "linear"})
    assert all(pick["predicted_label"] for pick in earlier["result"]["items"]) and person.item("u0")["suggestion"]
    person.call("POST", f"/v1/jobs/{earlier['id']}/release")
    [check] = server.select(pool_id, size=1, purpose="check", annotator="first")["ids"]
    [other] = {"u0", "u1"} - {check}

    assert person.item(check)["suggestion"] is None and person.item(other)["suggestion"]
    path = f"/v1/jobs/{earlier['id']}"
    exported = map(json.loads, person.request("GET", f"{path}/export?format=jsonl").text.splitlines())
    answers = (person.get(path), person.call("POST", f"{path}/cancel"), person.call("POST", f"{path}/release"))
    for picks in (exported, *(job["result"]["items"] for job in answers)):
        assert [pick["id"] for pick in picks if pick["predicted_label"] or pick["confidence"]] == [other]
    if role == "reviewer":
        assert [change["id"] for change in person.get("/history")["history"]] == [other]
    person.answer(check, "pos")
    assert server.items(pool_id, id=check)[0]["split"] == "validation"


def test_a_member_finishes_a_pool_with_the_client(keyed_server):
    with Client(keyed_server.url, "first-secret", progress=False) as lead:
        pool = lead.create_pool(texts("great", "awful", "lovely", "boring"), classes=["pos", "neg"])
        invitation = pool.invite("first")
        assert [(member.name, member.role) for member in pool.members()] == [("first", "annotator")]
        with Client(keyed_server.url, invitation.key, progress=False) as client:
            own_pool = client.pool(client.me().pool_id)
            for batch in own_pool.batches():
                own_pool.label({pick.id: true_class(pick.text) for pick in batch})
            assert pool.progress().done and pool.count_items(annotator="first") == 4
            pool.remove_member(invitation.id)
            with pytest.raises(ServiceError, match="link has ended"):
                own_pool.progress()
