"""Run an earlier commit of this repository, with today's libraries where it can use those."""

import subprocess
import sys
from pathlib import Path

from tests.samples import ROOT

RELEASE = "eeeaa0a"
ITEM_BY_ITEM = "4f142b4"  # It checked, stored and exported each item alone.
KEPT_FOLDER = ROOT / "benchmarks" / "work" / "commits"


def _unpack(commit: str, folder: Path) -> None:
    archive = subprocess.run(["git", "archive", commit], cwd=ROOT, check=True, capture_output=True).stdout
    folder.mkdir(parents=True, exist_ok=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)


def check_out(commit: str) -> dict[str, str]:
    """Return the variables that run a commit of today's layout. It is kept, so its loops are compiled only once."""
    folder = KEPT_FOLDER / commit
    if not folder.exists():
        _unpack(commit, folder)
    return {"PYTHONPATH": str(folder)}


def check_out_release(folder: Path) -> dict[str, str]:
    """Return the environment variables with which the `entropick` command runs the release."""
    _unpack(RELEASE, folder)
    for name in ("api", "services", "workers"):  # Its installer put these inside the package.
        (folder / name).rename(folder / "entropick" / name)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", f"--target={folder}", "tokenizers>=1"]
    subprocess.run(install, check=True, capture_output=True)
    return {"PYTHONPATH": str(folder)}
