"""Decide whether a worker trains on the CPU or on a GPU."""

import os
from importlib.metadata import version
from typing import Literal

from ..services.errors import UnavailableError


def resolve_device(wanted: str) -> Literal["cpu", "cuda"]:
    if wanted != "cpu" and _has_cuda():
        return "cuda"
    if wanted == "cuda":
        detail = f"ENTROPICK_DEVICE is cuda, and torch {version('torch')} finds no CUDA device."
        raise UnavailableError("device_unavailable", f"{detail} Install its CUDA build and a driver, or use auto.")
    return "cpu"


def _has_cuda() -> bool:
    if version("torch").endswith("+cpu"):
        return False  # This spares the seconds that importing torch takes.
    # The usual check starts CUDA, after which the forks that run jobs could not use it.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    import torch

    return torch.cuda.is_available()
