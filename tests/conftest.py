import gc
import json
import os
import shutil
from pathlib import Path

import pytest
from huggingface_hub import hf_hub_download
from hypothesis import settings
from safetensors.numpy import load_file, save_file
from threadpoolctl import threadpool_limits

from tests.samples import HUB_NAME, TRAINABLE_HUB_NAME
from tests.servers import HANG_SECONDS, SAME_DRAWS, Postgres, Server, find_program, missing, require

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")
os.environ.update(SAME_DRAWS)  # for the services that a test calls in its own process


def pytest_make_parametrize_id(val, argname):
    # Every test process must collect the same names, and the bytes of a gzip file or a workbook hold the time.
    return argname if isinstance(val, bytes) else None


def pytest_collection_finish():
    gc.freeze()  # Every library is loaded by now, and each full collection would scan them all again.


@pytest.fixture(scope="session", autouse=True)
def one_thread():
    """The idle threads of BLAS and OpenMP spin, and would take a core from the other test process."""
    with threadpool_limits(1):
        yield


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


@pytest.fixture(scope="module")
def browser(request):
    """Playwright runs an event loop, which would disturb other modules' tests if it lasted for the session."""
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=HANG_SECONDS * 1000)
    with sync_playwright() as playwright:
        if getattr(request, "param", "chromium") == "firefox":
            # This channel drives an ordinary Firefox, through WebDriver BiDi.
            launched = playwright.firefox.launch(channel="moz-firefox", executable_path=require("firefox"))
        else:
            # The headless shell has no window around the page, and so takes far less time.
            program = find_program("chromium-headless-shell") or require("chromium")
            launched = playwright.chromium.launch(executable_path=program)
        yield launched
        launched.close()


@pytest.fixture
def open_page(browser):
    """Opens pages that share nothing. A console error, or a request that leaves this machine, fails the test."""
    tabs, faults = [], []

    def open_page(**options):
        tab = browser.new_page(**options)
        tab.set_default_timeout(HANG_SECONDS * 1000)
        tab.faults = faults
        tab.on("console", lambda message: message.type == "error" and faults.append(message.text))
        tab.on("pageerror", lambda error: faults.append(str(error)))
        local = ("http://127.0.0.1", "data:", "blob:", "file:")
        tab.on("request", lambda request: request.url.startswith(local) or faults.append(request.url))
        tabs.append(tab)
        return tab

    yield open_page
    for tab in tabs:
        tab.close()
    assert faults == []


@pytest.fixture
def page(open_page):
    return open_page()


def download(repository, file):
    try:
        return Path(hf_hub_download(repository, file))
    except Exception as error:
        missing(f"{repository} cannot be downloaded: {error}")


@pytest.fixture(scope="session")
def encoder_folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("encoders") / "mini"
    folder.mkdir()
    for file in ("onnx/model.onnx", "tokenizer.json"):
        shutil.copy(download(HUB_NAME, file), folder)
    return folder


@pytest.fixture(scope="session")
def changing_encoder_folder(tmp_path_factory, encoder_folder):
    """One test may change its files."""
    return shutil.copytree(encoder_folder, tmp_path_factory.mktemp("encoders") / "changing")


@pytest.fixture(scope="session")
def tiny_encoder_folder(tmp_path_factory):
    """A narrow slice of a real encoder's first layer, which is quick to fine-tune and to store."""
    folder = tmp_path_factory.mktemp("encoders") / "tiny"
    folder.mkdir()
    shutil.copy(download(TRAINABLE_HUB_NAME, "tokenizer.json"), folder)
    config = json.loads(download(TRAINABLE_HUB_NAME, "config.json").read_text())
    sizes = {"hidden_size": 48, "intermediate_size": 96}
    (folder / "config.json").write_text(json.dumps(config | sizes | {"num_hidden_layers": 1}))

    new_lengths = {config[name]: size for name, size in sizes.items()}
    weights = {
        name: array[tuple(slice(new_lengths.get(length)) for length in array.shape)].copy()
        for name, array in load_file(download(TRAINABLE_HUB_NAME, "model.safetensors")).items()
        if name.startswith(("embeddings.", "encoder.layer.0.", "pooler."))
    }
    save_file(weights, folder / "model.safetensors", metadata={"format": "pt"})
    return folder


@pytest.fixture(scope="session")
def encoding_server(tmp_path_factory, encoder_folder, changing_encoder_folder, tiny_encoder_folder):
    """Its default encoder has an ONNX file, the next can be fine-tuned, and the others are folders."""
    encoders = f"{HUB_NAME},{TRAINABLE_HUB_NAME},{encoder_folder},{changing_encoder_folder},{tiny_encoder_folder}"
    # A job process is replaced after fine-tuning. That of a warm worker has torch already.
    with Server(tmp_path_factory.mktemp("encoding"), ENTROPICK_ENCODERS=encoders, ENTROPICK_WARM_UP="true") as running:
        yield running
