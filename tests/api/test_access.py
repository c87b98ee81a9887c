import re
import subprocess

import click
import httpx2
import pytest
from playwright.sync_api import expect

from entropick import Client, ServiceError
from entropick.cli.startup import require_key_beyond_loopback
from entropick.services.settings import Settings
from tests.samples import TICKETS, refusal, reviews, texts
from tests.servers import ENTROPICK, HANG_SECONDS, clean_environment, until

KEY = "second-secret"


def data_routes(server):
    paths = server.call("GET", "/openapi.json")["paths"]
    routes = [(method, re.sub(r"\{\w+\}", "x", path)) for path, methods in paths.items() for method in methods]
    assert len(routes) > 30
    return [route for route in routes if route[1] not in ("/healthz", "/readyz")]


def test_every_route_but_the_probes_needs_a_key(keyed_server):
    with httpx2.Client(base_url=keyed_server.url) as stranger:
        for method, path in data_routes(keyed_server):
            response = stranger.request(method, path)
            assert refusal(response, 401) and response.headers["www-authenticate"] == "Bearer"
        assert [stranger.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]


@pytest.mark.parametrize(
    "given", [b"Bearer second", b"Bearer ", b"Bearer \xe9", KEY.encode(), b"Basic !", b"Basic Og==", b"Basic \xe9"]
)
def test_a_wrong_key_is_a_401(keyed_server, given):
    assert refusal(keyed_server.http.get("/v1/pools", headers={"Authorization": given.strip()}), 401)


def test_each_key_works_as_a_bearer_and_as_a_password_under_any_name(keyed_server):
    for key in ("first-secret", KEY):
        for options in (
            {"auth": ("anyone", key)},
            {"headers": {"Authorization": f"bearer {key}", "Host": "picks.test"}},
        ):
            assert httpx2.get(f"{keyed_server.url}/v1/pools", trust_env=False, **options).status_code == 200


def test_a_password_that_a_browser_repeats_serves_no_other_site(keyed_server):
    assert refusal(keyed_server.http.get("/v1/pools", auth=("", KEY), headers={"Origin": "https://other.test"}), 403)


def test_the_client_and_the_command_line_work_with_a_key(keyed_server, tmp_path):
    with Client(keyed_server.url, "wrong") as client, pytest.raises(ServiceError, match="API key"):
        client.create_pool(["a"])
    command = [ENTROPICK, "select", TICKETS, "--size=2", f"--url={keyed_server.url}", f"--report={tmp_path / 'r.html'}"]
    ids = subprocess.check_output(command, env=clean_environment(ENTROPICK_API_KEY=KEY), text=True).split()
    assert len(ids) == 2 and ids[0] in (tmp_path / "r.html").read_text()


def test_the_page_asks_for_a_key_and_then_shows_reports_and_downloads(keyed_server, page):
    pool_id = keyed_server.pool(reviews(120))
    page.goto(f"{keyed_server.url}/#{pool_id}/cut/test")
    page.get_by_label("API key").fill(f"“{KEY}”")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("curly quote")
    for key in ("wrong", KEY):
        page.get_by_label("API key").fill(key)
        page.get_by_role("button", name="Continue").click()
        expect(page.get_by_text("That key was refused" if key == "wrong" else "Test the picks").last).to_be_visible()
    page.faults.clear()  # the browser logs each 401
    page.get_by_text("More options").click()
    page.get_by_label("Numbers of picks").fill("10, 20")
    page.get_by_label("Repeats").fill("2")
    page.get_by_label("Model to train on the picks").select_option("linear")
    page.get_by_role("button", name="Run the test").click()
    expect(page.frame_locator("iframe").get_by_role("img", name="Learning curves")).to_be_visible()
    page.get_by_role("link", name="Settings").click()
    page.get_by_label("Format").select_option("jsonl")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download pool").click()
    assert len(download.value.path().read_text().splitlines()) == 120


def test_logs_have_request_and_job_ids_and_neither_keys_nor_texts(keyed_server):
    body = {"size": 1, "name": "confidential", "items": [{"id": "confidential", "text": "confidential"}]}
    job = keyed_server.call("POST", f"/v1/select?wait={HANG_SECONDS}", json=body, headers={"X-Request-ID": "trace-7"})
    keyed_server.http.post("/v1/pools?name=confidential", content="confidential,b\n1,2\n")
    keyed_server.http.get(f"/v1/pools/confidential?key={KEY}", headers={"Authorization": "Bearer wrong-secret"})
    request_id = keyed_server.http.get(f"/confidential/{KEY}", headers={"X-Request-ID": "a b"}).headers["x-request-id"]
    until(lambda: f"[{request_id}]" in keyed_server.log and f"[{job['id']}]" in keyed_server.log)
    assert re.search(rf"\[trace-7\].*{job['id']}", keyed_server.log)
    assert not re.search("confidential|secret", keyed_server.log)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "rebound.test:8000"},
        {"Host": "localhost.other.test", "Origin": "http://localhost.other.test"},
        {"Origin": "https://other.test"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Origin": "null", "Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "script"},
    ],
)
def test_with_no_key_another_site_is_refused_on_every_route(server, headers):
    for method, path in data_routes(server):
        response = server.http.request(method, path, headers=headers)
        assert "ENTROPICK_ALLOWED_HOSTS" in refusal(response, 403)
        assert "access-control-allow-origin" not in response.headers


@pytest.mark.parametrize("host", ["localhost:8000", "[::1]:8000", "127.0.0.1"])
def test_with_no_key_our_own_page_is_served(server, host):
    assert server.call("GET", "/v1/pools", headers={"Host": host, "Origin": f"http://{host}"})


def test_our_own_page_is_served_where_the_browser_hides_its_origin(server):
    assert server.call("GET", "/v1/pools", headers={"Origin": "null", "Sec-Fetch-Site": "same-origin"})


def test_another_origins_page_in_a_real_browser_changes_nothing(server, keyed_server, page):
    pool_id = server.pool(texts("a"))
    page.goto(f"{keyed_server.url}/healthz")
    post = "url => fetch(url, {method: 'POST', mode: 'no-cors', body: '[\"planted\"]'}).then(answer => answer.type)"
    assert page.evaluate(post, f"{server.url}/v1/pools/{pool_id}/items") == "opaque"
    until(lambda: f"{pool_id}: 403" in server.log)
    assert len(server.items(pool_id)) == 1
    page.goto("about:blank")
    page.faults.clear()


def test_listening_beyond_loopback_needs_a_key_or_the_operators_word(tmp_path):
    command = [ENTROPICK, "serve", "--host=0.0.0.0", "--port=0", f"--data-dir={tmp_path}"]
    run = subprocess.run(command, env=clean_environment(), capture_output=True, text=True, timeout=HANG_SECONDS)
    assert run.returncode and "ENTROPICK_API_KEYS" in run.stderr and "--allow-no-key" in run.stderr
    with pytest.raises(click.ClickException):
        require_key_beyond_loopback(Settings(api_keys=""), "::")
    for settings in (Settings(api_keys="k"), Settings(allow_no_key=True)):
        require_key_beyond_loopback(settings, "0.0.0.0")
