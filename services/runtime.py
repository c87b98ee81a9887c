"""ONNX Runtime sessions."""

import onnxruntime

from entropick.services.errors import UnavailableError

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def scoring_device(device: str) -> str:
    """CUDA only where the device is a GPU and ONNX Runtime was built for it."""
    return "cuda" if device == "cuda" and CUDA in onnxruntime.get_available_providers() else "cpu"


def open_session(graph: bytes | str, device: str) -> onnxruntime.InferenceSession:
    """One thread a call: callers run several calls at once, which scales better and gives the same numbers."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    providers = [CUDA, CPU] if scoring_device(device) == "cuda" else [CPU]
    session = onnxruntime.InferenceSession(graph, options, providers=providers)
    if session.get_providers()[0] != providers[0]:
        raise UnavailableError(
            "device_unavailable", "ONNX Runtime cannot start CUDA. Mend that, or set ENTROPICK_DEVICE=cpu."
        )
    return session
