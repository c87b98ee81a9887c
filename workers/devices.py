"""Decide whether a worker trains on the CPU or on a GPU."""

import logging
import subprocess
import sys
from importlib.metadata import version
from typing import Literal

from ..services.errors import UnavailableError

log = logging.getLogger(__name__)

NO_CARD = 3  # the probe's exit status
# A card may be counted, and still run nothing: its driver may be too old, or the card too old for this torch.
PROBE = f"""
import sys, torch
if not torch.cuda.device_count():
    sys.exit({NO_CARD})
ones = torch.ones(1, 2, 4, device="cuda")
assert (torch.nn.functional.conv1d(ones, ones)[0] @ ones[0, :1]).sum().item() == 32
"""
PROBE_SECONDS = 120


def resolve_device(wanted: str) -> Literal["cpu", "cuda"]:
    if wanted == "cpu":
        return "cpu"
    fault = _cuda_fault()
    if fault is None:
        return "cuda"
    detail = f"torch {version('torch')} finds no CUDA device that works" + (f" ({fault})." if fault else ".")
    if wanted == "cuda":
        remedy = "Install its CUDA build and a driver, or use auto."
        params = {"torch": version("torch"), "cause": fault or None}
        raise UnavailableError("device_unavailable", f"ENTROPICK_DEVICE is cuda, and {detail} {remedy}", **params)
    if fault:
        log.warning("%s This worker uses the CPU.", detail)
    return "cpu"


def _cuda_fault() -> str | None:
    """Return None if a kernel has run, and else the cause, which is empty where there is no card."""
    if version("torch").endswith("+cpu"):
        return ""  # This spares the seconds that importing torch takes.
    # In a process of its own, because the forks that run jobs could not use CUDA once this one had started it.
    command = [sys.executable, "-P", "-c", PROBE]
    try:
        probe = subprocess.run(command, capture_output=True, text=True, timeout=PROBE_SECONDS)
    except subprocess.TimeoutExpired:
        return f"no answer in {PROBE_SECONDS} s"
    if probe.returncode in (0, NO_CARD):
        return "" if probe.returncode else None
    errors = [line for line in probe.stderr.splitlines() if "Error" in line]
    return errors[-1] if errors else f"exit status {probe.returncode}"
