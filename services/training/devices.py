"""Which device trains the networks."""

import os
from typing import Literal

import torch

from entropick.services.errors import UnavailableError


def resolve_device(wanted: str) -> Literal["cpu", "cuda"]:
    # The usual check starts CUDA, after which the forks that run jobs could not use it.
    os.environ["PYTORCH_NVML_BASED_CUDA_CHECK"] = "1"
    if wanted != "cpu" and torch.cuda.is_available():
        return "cuda"
    if wanted == "cuda":
        detail = f"ENTROPICK_DEVICE is cuda, and torch {torch.__version__} finds no CUDA device."
        raise UnavailableError("device_unavailable", f"{detail} Install its CUDA build and a driver, or use auto.")
    return "cpu"
