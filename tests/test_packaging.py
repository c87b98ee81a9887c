import csv
import shutil
import subprocess
import sys
import sysconfig
import zipfile

from tests.samples import ROOT, reviews
from tests.servers import clean_environment

SOURCES = ("entropick", "api", "services", "workers")


def test_the_wheel_is_complete_and_works_outside_the_checkout(tmp_path):
    source, environment = tmp_path / "source", tmp_path / "environment"
    for folder in SOURCES:
        shutil.copytree(ROOT / folder, source / folder, ignore=shutil.ignore_patterns("__pycache__"))
    for name in ("pyproject.toml", "README.md"):
        shutil.copy(ROOT / name, source)
    files = {str(path.relative_to(source)) for folder in SOURCES for path in (source / folder).rglob("*.*")}
    subprocess.run([sys.executable, "-m", "build", "--no-isolation", source], check=True, capture_output=True)
    [wheel] = (source / "dist").glob("*.whl")
    packed = {name for name in zipfile.ZipFile(wheel).namelist() if ".dist-info/" not in name}
    assert packed == {"entropick/" + name.removeprefix("entropick/") for name in files}

    # The dependencies are borrowed. A path in a .pth file does not bring the checkout's editable install along.
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", environment], check=True)
    install = ["-m", "pip", "--python", environment / "bin/python", "install", "--no-deps", "--no-index", wheel]
    subprocess.run([sys.executable, *install], check=True, capture_output=True)
    (next(environment.glob("lib/*/site-packages")) / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    shutil.rmtree(source)
    with (tmp_path / "pool.csv").open("w", newline="") as file:
        table = csv.DictWriter(file, ["id", "text", "label"])
        table.writeheader()
        table.writerows(reviews(40) + reviews(1, labeled=False))
    command = [environment / "bin/entropick", "select", "pool.csv", "--size", "1"]
    run = subprocess.run(command, cwd=tmp_path, env=clean_environment(), capture_output=True, text=True)
    assert run.stdout == "u0\n", run.stderr
