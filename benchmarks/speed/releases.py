"""Run an earlier commit of this repository, with today's libraries where it can use those."""

import subprocess
import sys
from pathlib import Path

from tests.samples import ROOT

RELEASE = "eeeaa0a"


def check_out_release(folder: Path) -> dict[str, str]:
    """Return the environment variables with which the `entropick` command runs the release."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=ROOT, check=True, capture_output=True).stdout
    subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
    for name in ("api", "services", "workers"):  # Its installer put these inside the package.
        (folder / name).rename(folder / "entropick" / name)
    install = [sys.executable, "-m", "pip", "install", "--no-deps", f"--target={folder}", "tokenizers>=1"]
    subprocess.run(install, check=True, capture_output=True)
    return {"PYTHONPATH": str(folder)}
