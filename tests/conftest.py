import shutil

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import settings

from tests.samples import HUB_NAME
from tests.servers import Postgres, Server, missing, require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


def pytest_make_parametrize_id(val, argname):
    # Every test process must collect the same names, and the bytes of a gzip file or a workbook hold the time.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def postgres():
    require("initdb")
    with Postgres() as cluster:
        yield cluster


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """SQLite, a private Redis where there is one, and one worker, so that a test can keep every job waiting."""
    with Server(tmp_path_factory.mktemp("sqlite"), ENTROPICK_WARM_UP="true") as running:
        yield running


@pytest.fixture(scope="session")
def postgres_server(tmp_path_factory, postgres):
    with Server(
        tmp_path_factory.mktemp("postgres"), ENTROPICK_DATABASE_URL=postgres.new_database(), ENTROPICK_WARM_UP="true"
    ) as running:
        yield running


@pytest.fixture(scope="session")
def keyed_server(tmp_path_factory):
    with Server(tmp_path_factory.mktemp("keyed"), ENTROPICK_API_KEYS="first-secret, second-secret") as running:
        running.http.headers["Authorization"] = "Bearer second-secret"
        yield running


@pytest.fixture
def api_alone(tmp_path):
    with Server(tmp_path, workers=0) as running:
        yield running


@pytest.fixture(params=["server", "postgres_server"], ids=["sqlite", "postgresql"])
def each_server(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def open_page(request):
    """Opens pages that share nothing. A console error, or a request that leaves this machine, fails the test."""
    from playwright.sync_api import sync_playwright

    faults = []

    def open_page(**options):
        tab = browser.new_page(**options)
        tab.faults = faults
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        local = ("http://127.0.0.1", "data:", "blob:", "file:")
        tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        return tab

    with sync_playwright() as playwright:
        if getattr(request, "param", "chromium") == "firefox":
            # This channel drives an ordinary Firefox, through WebDriver BiDi.
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=require("firefox"))
        else:
            browser = playwright.chromium.launch(executable_path=require("chromium"))
        yield open_page
        browser.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders") / "mini"
    folder.mkdir()
    try:
        for file in ("onnx/model.onnx", "tokenizer.json"):
            shutil.copy(hf_hub_download(HUB_NAME, file), folder)
    except Exception as error:
        missing(f"{HUB_NAME} cannot be downloaded: {error}")
    return folder
