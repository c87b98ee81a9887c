"""No container engine is needed: the compose file's commands and settings run as plain processes."""

import json
import os
import re
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from entropick.services.settings import Settings
from tests.samples import ROOT, reviews
from tests.servers import HANG_SECONDS, clean_environment, find_program, free_port, require, running, until


def composed_services(**variables):
    command = [require("docker-compose"), "--env-file", os.devnull, "config", "--format=json"]
    return json.loads(subprocess.check_output(command, cwd=ROOT, env=clean_environment(**variables)))["services"]


@pytest.fixture(scope="module")
def services():
    return composed_services()


def test_only_the_api_is_published_and_on_loopback(services):
    published = {name: [port["host_ip"] for port in s["ports"]] for name, s in services.items() if "ports" in s}
    assert published == {"api": ["127.0.0.1"]}
    assert all("healthcheck" in service and "container_name" not in service for service in services.values())


def test_compose_does_not_waive_the_key_by_itself(services):
    assert services["api"]["environment"]["ENTROPICK_ALLOW_NO_KEY"] == ""


def test_the_settings_of_an_llm_reach_the_api_and_the_workers():
    settings = {f"ENTROPICK_{name.upper()}": name for name in Settings.model_fields if name.startswith("llm_")}
    assert "ENTROPICK_LLM_URL" in settings
    services = composed_services(**settings)
    for name in ("api", "worker", "quick-worker"):
        assert settings.items() <= services[name]["environment"].items()


def test_settings_come_from_the_shell_the_env_file_or_the_compose_file_as_documented(tmp_path):
    shutil.copy(ROOT / "docker-compose.yml", tmp_path)
    names = [f"ENTROPICK_{name}" for name in ("LLM_MODEL", "ENCODERS", "REDIS_URL", "LLM_KEY")]
    (tmp_path / ".env").write_text("".join(f"{name}=file\n" for name in names))
    shell = clean_environment(**dict.fromkeys(names[:3], "shell"))
    output = subprocess.check_output([require("docker-compose"), "config", "--format=json"], cwd=tmp_path, env=shell)
    variables = json.loads(output)["services"]["worker"]["environment"]
    assert [variables[name] for name in names] == ["shell", "file", "redis://redis:6379/0", "file"]


def test_any_password_reaches_the_database_and_encoders_outlast_a_container():
    variables = composed_services(POSTGRES_PASSWORD="p@ss/w:rd#")["worker"]["environment"]
    assert variables["PGPASSWORD"] == "p@ss/w:rd#" and "p@ss" not in variables["ENTROPICK_DATABASE_URL"]
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert "HF_HOME=/data/" in dockerfile and "VOLUME /data" in dockerfile and "[parquet]" in dockerfile


def test_the_image_has_cpu_torch_at_the_pinned_version_and_no_root():
    dockerfile = (ROOT / "Dockerfile").read_text()
    pin = re.search(r"torch==[\d.]+", (ROOT / "pyproject.toml").read_text())[0]
    assert f"{pin} --index-url https://download.pytorch.org/whl/cpu" in dockerfile
    assert re.findall(r"^USER (.+)", dockerfile, re.MULTILINE) == ["10001"]


def test_the_composed_services_select_together(services, postgres, tmp_path):
    require("redis-server")
    api_port, redis_port = str(free_port()), str(free_port())
    addresses = {
        "0.0.0.0": "127.0.0.1",
        "8000": api_port,
        "redis:6379": f"127.0.0.1:{redis_port}",
        "postgres:5432": f"127.0.0.1:{postgres.port}",
    }
    extra_flags = {"redis": ["--bind", "127.0.0.1", "--port", redis_port]}
    check_flags = {"redis": ["-p", redis_port], "postgres": ["--port", str(postgres.port)]}

    def local(text):
        return re.sub("|".join(map(re.escape, addresses)), lambda match: addresses[match[0]], text)

    def options(name, folder):
        variables = {key: local(value) for key, value in services[name].get("environment", {}).items()}
        path = f"{Path(sys.executable).parent}:{Path(find_program('pg_isready')).parent}:{os.environ['PATH']}"
        environment = clean_environment(PATH=path, ENTROPICK_DATA_DIR=str(tmp_path / folder), **variables)
        return {"env": environment, "cwd": tmp_path, "stdout": subprocess.DEVNULL}

    def healthy(name):
        program, *arguments = map(local, services[name]["healthcheck"]["test"][1:])
        command = [program, *check_flags.get(name, []), *arguments]
        return subprocess.run(command, stderr=subprocess.DEVNULL, **options(name, "check")).returncode == 0

    database = services["postgres"]["environment"]
    postgres.execute(f"CREATE USER {database['POSTGRES_USER']} PASSWORD '{database['POSTGRES_PASSWORD']}'")
    postgres.execute(f"CREATE DATABASE {database['POSTGRES_DB']} OWNER {database['POSTGRES_USER']}")
    assert healthy("postgres")
    with ExitStack() as stack:

        def start(name, folder):
            command = [*map(local, services[name]["command"]), *extra_flags.get(name, [])]
            stack.enter_context(running(command, **options(name, folder)))

        start("redis", "redis")
        until(lambda: healthy("redis"))
        assert not healthy("worker")
        for folder, name in enumerate(["api", "worker", "quick-worker"]):
            start(name, str(folder))
        until(lambda: healthy("api") and healthy("worker"))
        http = stack.enter_context(httpx2.Client(base_url=f"http://127.0.0.1:{api_port}", timeout=None))
        ready = {"status": "ready", "database": "postgresql", "queue": "redis", "workers": 1, "quick_workers": 1}
        until(lambda: http.get("/readyz").json() == ready)
        job = http.post(
            f"/v1/select?wait={HANG_SECONDS}", json={"size": 1, "items": reviews(10) + reviews(1, labeled=False)}
        ).json()
        assert job["result"]["ids"] == ["u0"]
