"""The service beside the real programs that operators put around it."""

import os
import shutil
import socket
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import httpx2
import pytest
from playwright.sync_api import expect
from redis import Redis

from entropick.services.settings import Settings
from entropick.services.store.engine.database import Store
from tests.samples import QUICK, refusal, reviews, texts
from tests.servers import HANG_SECONDS, Server, free_port, require, running, until

NGINX = """daemon off; master_process off; pid {folder}/pid; error_log stderr; events {{}}
http {{ access_log off; client_body_temp_path {folder}; proxy_temp_path {folder}; fastcgi_temp_path {folder};
  uwsgi_temp_path {folder}; scgi_temp_path {folder};
  server {{ listen 127.0.0.1:{port}; proxy_http_version 1.1; proxy_read_timeout 1h;
    location /plain/ {{ proxy_pass {url}/; proxy_set_header Host $http_host; }}
    location /told/ {{ proxy_pass {url}/; proxy_set_header X-Forwarded-Prefix /told; }}
    location /kept/ {{ proxy_pass {url}; proxy_set_header Host $http_host; proxy_set_header X-Forwarded-Prefix /kept; }}
}} }}"""
REMEMBER_STATUS = "source.addEventListener('message', (event) => seen.push(JSON.parse(event.data).status))"
PGBOUNCER = """[databases]
* = host=127.0.0.1 port={database_port} user=postgres
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = {port}
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 5
server_round_robin = 1
"""


def listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def configured(command, template, **values):
    with TemporaryDirectory() as folder:
        port, file = free_port(), Path(folder, "settings")
        file.write_text(template.format(port=port, folder=folder, **values))
        Path(folder).chmod(0o777)
        with running([*command, file], **({"user": "nobody"} if os.geteuid() == 0 else {})):
            until(lambda: listens(port))
            yield port


@pytest.fixture(scope="module")
def proxy(server):
    with configured([require("nginx"), "-e", "stderr", "-c"], NGINX, url=server.url) as port:
        yield f"http://127.0.0.1:{port}"


@pytest.mark.parametrize("prefix", ["/plain", "/told", "/kept"])
def test_addresses_keep_a_proxys_prefix(proxy, prefix):
    created = httpx2.post(f"{proxy}{prefix}/v1/pools", json={"items": texts("a")})
    path = f"/v1/pools/{created.json()['id']}"
    assert created.headers["location"] == (path if prefix == "/plain" else prefix + path)
    redirected = httpx2.get(f"{proxy}{prefix}{path}/items/?limit=1", follow_redirects=True)
    assert (redirected.status_code, redirected.url) == (200, f"{proxy}{prefix}{path}/items?limit=1")


def test_the_page_and_the_reference_work_under_a_prefix_and_without_a_cdn(server, proxy, page):
    server.pool(texts("a"), name="Behind a proxy")
    page.goto(f"{proxy}/plain/")
    page.get_by_text("Behind a proxy").wait_for()
    page.get_by_text("API reference").click()
    page.locator(".opblock-summary-path", has_text="/v1/select").first.click()
    page.get_by_placeholder("wait").fill(str(HANG_SECONDS))
    with page.expect_response(f"{proxy}/plain/v1/select?wait={HANG_SECONDS}"):
        page.get_by_role("button", name="Execute").click()
    expect(page.locator(".live-responses-table")).to_contain_text('"succeeded"')


def test_pgbouncer_in_transaction_mode_and_a_short_idle_timeout(postgres, tmp_path):
    database = postgres.new_database().rpartition("/")[2]
    postgres.execute(f"ALTER DATABASE {database} SET idle_in_transaction_session_timeout = '2s'")
    with configured([require("pgbouncer"), "-q"], PGBOUNCER, database_port=postgres.port) as port:
        url = f"postgresql://postgres@127.0.0.1:{port}/{database}"
        with Server(tmp_path, ENTROPICK_DATABASE_URL=url) as server, ThreadPoolExecutor(6) as threads:
            pool_id, *_ = threads.map(lambda _: server.pool(reviews(30)), range(60))
            appended = server.call("POST", f"/v1/pools/{pool_id}/items", json=reviews(20_000, labeled=False))
            assert appended["counts"]["items"] == 20_030
            assert len(server.select(pool_id, size=3, model=QUICK)["ids"]) == 3
            assert "database failed" not in server.log

        store = Store(Settings(data_dir=tmp_path, database_url=url))
        with store.read() as reader, store.read_consistently() as steady_reader, store.write() as writer:
            for pause_seconds in (0, 2.5):
                time.sleep(pause_seconds)
                answers = [each.exec_driver_sql("SELECT 1").scalar() for each in (reader, steady_reader, writer)]
                assert answers == [1, 1, 1]


def test_nothing_is_acknowledged_once_the_data_folder_is_gone(api_alone):
    pool_id = api_alone.pool(texts("a"))
    shutil.rmtree(api_alone.data_dir)
    api_alone.data_dir.mkdir()
    response = api_alone.http.put(f"/v1/pools/{pool_id}/labels", json={"labels": [{"id": "x0", "label": "a"}]})
    assert "removed" in refusal(response, 503) and "removed" in refusal(api_alone.http.get("/readyz"), 503)


def test_a_worker_says_when_redis_is_out_of_memory(tmp_path):
    with configured(
        [require("redis-server")], 'port {port}\nbind 127.0.0.1\nsave ""\ndir {folder}\nloglevel warning'
    ) as port:
        url = f"redis://127.0.0.1:{port}"
        with Server(tmp_path, ENTROPICK_REDIS_URL=url) as server:
            Redis.from_url(url).config_set("maxmemory", 1)
            until(lambda: "this worker gets no jobs" in server.log)
            assert "maxmemory" in server.log


def test_a_browser_stops_listening_to_a_finished_job(server, page):
    job_id = server.start(server.pool(texts("a")), size=1)
    page.goto(server.url)
    page.evaluate(f"window.seen = []; window.source = new EventSource('v1/jobs/{job_id}/events'); {REMEMBER_STATUS}")
    until(lambda: page.evaluate("source.readyState === EventSource.CLOSED"))
    assert page.evaluate("seen").count("succeeded") == 1


def test_head_works_wherever_get_does_and_allow_names_every_method(server):
    path = f"/v1/pools/{server.pool(reviews(500))}"
    for each in ("/healthz", "/", path, f"{path}/export"):
        response = server.http.head(each)
        assert (response.status_code, response.content) == (200, b"")
    response = server.http.put(path)
    assert (response.status_code, response.headers["allow"]) == (405, "GET, PATCH, DELETE, HEAD")
    assert "HeadersSent" not in server.log
