"""Every route, for each role. A new route or field fails here until someone has decided what members get of it."""

import pytest

from entropick.api.app import app_of_routes
from entropick.services.jobs.purposes.purpose import Pick
from entropick.services.labels.entries import Label, NewLabels
from entropick.services.pools.annotators import LabelChange
from entropick.services.pools.listing import ListedItem
from tests.samples import refusal, reviews
from tests.team import Person

MEMBERS = ("annotator", "reviewer")
ROUTES_BY_ROLES = {
    MEMBERS: """
        liveness readiness get_me get_pool get_progress
        select_from_pool release_batches list_items set_labels list_history
        list_jobs get_job job_events export_job cancel_job release_job
    """,
    ("reviewer",): "get_agreement audit",
    (): """
        create_pool list_pools change_pool delete_pool download_pool preview_table
        append_items change_items delete_items invite_member list_members end_membership
        select evaluate complete train_model find_topics ask_llm report_job list_strategies list_vectors
        list_rounds get_checks count_completed get_model_labels get_model predict download_model download_onnx
        backend_health backend_setup backend_versions backend_predict backend_webhook mirror_tasks metrics
    """,
}
ROLES_BY_ROUTE = {name: roles for roles, names in ROUTES_BY_ROLES.items() for name in names.split()}
# These speak of single items. `services/members` hides what a member may not see, and refuses what they may not say.
DECIDED_FIELDS = {
    ListedItem: "id text label split meta annotations suggestion suggestion_confidence version model_label",
    LabelChange: "id action label annotator source final origin at pool_version count",
    Pick: "id rank entropy predicted_label confidence",
    NewLabels: "labels annotator source known_classes",
    Label: "id label skip annotator source confidence final seen",
}


def operations():
    paths = app_of_routes().openapi()["paths"]
    return {own["operationId"]: (method, path, own) for path in paths for method, own in paths[path].items()}


@pytest.fixture(scope="module")
def teams(keyed_server):
    """Two pools whose members have the same names, each with a batch."""

    def team():
        pool_id = keyed_server.pool(reviews(12) + reviews(8, labeled=False))
        people = {role: Person(keyed_server, pool_id, role, role) for role in MEMBERS}
        for person in people.values():
            person.batch = person.run(size=2, model={"kind": "linear"})
        return people

    return team(), team()


def ids_of(person):
    job = person.batch
    ids = {"pool_id": person.pool_id, "job_id": job["id"], "member_id": person.invitation["id"]}
    return ids | {"model_id": job["result"]["model"]["id"]}


def fair_request(route, person):
    """What a member who is let in would send."""
    own_id = person.batch["result"]["ids"][0]
    return {
        "select_from_pool": {"json": {"size": 1, "strategy": "random"}},
        "set_labels": {"json": {"labels": [{"id": own_id, "label": "pos"}]}},
        "list_items": {"params": {"id": own_id}},
        "list_history": {"params": {"annotator": person.name}},
    }.get(route, {})


def test_every_route_has_been_decided_on_and_says_so():
    routes = operations()
    assert routes.keys() == ROLES_BY_ROUTE.keys()
    for name, (_, _, described) in routes.items():
        roles = ROLES_BY_ROUTE[name] if "security" in described else ()
        assert described.get("description", "").partition("Open to members: ")[2].rstrip(".") == ", ".join(roles), name


@pytest.mark.parametrize("shape", DECIDED_FIELDS, ids=lambda shape: shape.__name__)
def test_every_field_that_reaches_a_member_has_been_decided_on(shape):
    assert set(shape.model_fields) == set(DECIDED_FIELDS[shape].split())


@pytest.mark.parametrize("role", MEMBERS)
def test_in_their_own_pool_a_member_gets_the_routes_of_their_role_and_no_other(keyed_server, teams, role):
    person = teams[0][role]
    for name, (method, path, _) in operations().items():
        url = path.format(**ids_of(person))
        response = keyed_server.http.request(method, url, headers=person.headers, **fair_request(name, person))
        if role in ROLES_BY_ROUTE[name]:
            assert response.is_success, (name, response.text)
        else:
            assert refusal(response, 403) and response.json()["code"] == "not_allowed", name


@pytest.mark.parametrize("role", MEMBERS)
def test_to_a_member_another_pool_is_like_one_that_does_not_exist(keyed_server, teams, role):
    person, namesake = teams[0][role], teams[1][role]
    before = keyed_server.call("GET", f"/v1/pools/{namesake.pool_id}")

    def answer(name, method, path, ids):
        options = fair_request(name, namesake)
        response = keyed_server.http.request(method, path.format(**ids), headers=person.headers, **options)
        return response.status_code, response.json()["code"]

    for name, (method, path, _) in operations().items():
        if "{" in path:
            of_other = answer(name, method, path, ids_of(namesake))
            assert of_other[0] in (403, 404), name
            assert of_other == answer(name, method, path, dict.fromkeys(ids_of(namesake), "none")), name
    assert person.get("/v1/jobs", 404, pool_id=namesake.pool_id)["code"] == "pool_not_found"
    assert {job["pool_id"] for job in person.get("/v1/jobs")["jobs"]} == {person.pool_id}
    assert keyed_server.call("GET", f"/v1/pools/{namesake.pool_id}") == before


@pytest.mark.parametrize(("role", "colleague"), [MEMBERS, MEMBERS[::-1]])
def test_a_colleagues_job_is_like_one_that_does_not_exist(teams, role, colleague):
    person, job_id = teams[0][role], teams[0][colleague].batch["id"]
    for name, (method, path, _) in operations().items():
        if path.startswith("/v1/jobs/") and ROLES_BY_ROUTE[name]:
            assert person.call(method, path.format(job_id=job_id), 404)["code"] == "job_not_found"
    listed = [job["id"] for job in person.get("/v1/jobs")["jobs"]]
    assert person.batch["id"] in listed and job_id not in listed
