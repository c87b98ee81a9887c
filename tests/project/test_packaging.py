"""What users install works outside the checkout. The dependencies are borrowed, so that nothing is downloaded."""

import json
import shutil
import subprocess
import sys
import sysconfig
import zipfile
from importlib.metadata import Distribution, distribution
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from tests.releases.comparing import assert_holds
from tests.releases.model_files import TEXTS
from tests.releases.stores import RELEASES
from tests.samples import ROOT, TICKETS
from tests.servers import clean_environment

SOURCES = ("entropick", "api", "services", "workers")
LABELING_LOOP = """
import sys
from importlib.util import find_spec
from entropick import Client

assert find_spec("numpy") is None and find_spec("entropick.services") is None
pool = Client(sys.argv[1]).create_pool(["a fine film", "an awful film", "a fine cast", "an awful plot"])
for _ in range(2):
    pool.label({pick.id: pick.text.split()[1] for pick in pool.select(2)})
print(pool.info.class_counts)
"""
PREDICTING = """
import json, sys
from importlib.util import find_spec
import entropick

assert not any(map(find_spec, ["torch", "numba", "scipy", "sklearn", "entropick.services"]))
load_model = entropick.load_model
def answers(path):
    try:
        return [prediction.model_dump() for prediction in load_model(path).predict(json.loads(sys.argv[1]))]
    except Exception as error:
        return error.code
print(json.dumps([answers(path) for path in sys.argv[2:]]))
"""


@pytest.fixture
def source(tmp_path):
    copy = tmp_path / "source"
    for folder in (*SOURCES, "client"):
        shutil.copytree(ROOT / folder, copy / folder, symlinks=True, ignore=shutil.ignore_patterns("__pycache__"))
    for link in SOURCES[1:]:  # A zip archive and some checkouts have no links.
        (copy / "entropick" / link).unlink()
    for name in ("pyproject.toml", "setup.py", "README.md"):
        shutil.copy(ROOT / name, copy)
    return copy


def build_wheel(project, *flags):
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", *flags, project], check=True, capture_output=True)
    [wheel] = (project / "dist").glob("*.whl")
    return wheel


def install(wheel, environment):
    """Make an environment that holds only the wheel, and give its site-packages."""
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    pip = [sys.executable, "-m", "pip", "--python", environment / "bin/python"]
    subprocess.run([*pip, "install", "--no-deps", "--no-index", wheel], check=True, capture_output=True)
    return next(environment.glob("lib/*/site-packages"))


def link_requirements(requirements, site_packages, extra=""):
    for requirement in map(Requirement, requirements or []):
        if requirement.marker is None or requirement.marker.evaluate({"extra": extra}):
            installed = distribution(requirement.name)
            for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
                if not (site_packages / top).exists():
                    (site_packages / top).symlink_to(Path(installed.locate_file(top)))
            link_requirements(installed.requires, site_packages)


def test_the_wheel_is_complete_and_selects(source, tmp_path):
    files = {str(path.relative_to(source)) for folder in SOURCES for path in (source / folder).rglob("*.*")}
    wheel = build_wheel(source)
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {"entropick/" + name.removeprefix("entropick/") for name in files}

    # A path in a .pth file does not bring the checkout's editable install along.
    (install(wheel, tmp_path / "environment") / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)
    command = [tmp_path / "environment/bin/entropick", "select", TICKETS, "--size", "3"]
    run = subprocess.run(command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)
    assert len(run.stdout.split()) == 3, run.stderr


def test_the_client_alone_runs_a_labeling_loop_and_with_its_extra_predicts(source, tmp_path, server):
    site_packages = install(build_wheel(source / "client", "--wheel"), tmp_path / "environment")
    packed = {path.name for path in (site_packages / "entropick").iterdir()} - {"__pycache__"}
    assert packed == {"__init__.py", "py.typed", "client", "local_model.py", "prediction"}
    requirements = next(Distribution.discover(path=[str(site_packages)])).requires
    assert {Requirement(line).name for line in requirements if "extra" not in line} == {"httpx2", "pydantic", "tqdm"}
    link_requirements(requirements, site_packages)

    command = [tmp_path / "environment/bin/python", "-c", LABELING_LOOP, server.url]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert run.stdout == "{'awful': 2, 'fine': 2}\n", run.stderr

    models = RELEASES / "4f142b4" / "models"
    light, others = ["hybrid", "multi-label-hybrid", "linear", "multi-label-linear"], ["cnn", "hybrid-with-encoder"]
    files = [models / f"{name}.entropick" for name in light + others]
    command = [tmp_path / "environment/bin/python", "-c", PREDICTING, json.dumps(TEXTS["texts"]), *files]
    run = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)
    assert "pip install './client[predict]'" in run.stderr

    link_requirements(requirements, site_packages, extra="predict")
    run = subprocess.run(command, cwd=tmp_path, env={}, capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
    answers = dict(zip(light + others, json.loads(run.stdout), strict=True))
    recorded = json.loads((models / "predictions.json").read_text())
    for name in light:
        assert_holds(answers[name], recorded[name], name, 1e-4)
    assert [answers[name] for name in others] == ["needs_full_package"] * 2
