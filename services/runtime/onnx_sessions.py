"""Open ONNX Runtime sessions. The library is imported on first use, because many jobs need none."""

from typing import TYPE_CHECKING

from ..errors import UnavailableError

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

CPU, CUDA = "CPUExecutionProvider", "CUDAExecutionProvider"


def onnx_device(device: str) -> str:
    """ONNX Runtime uses CUDA only if the worker's device is a GPU, and the library was built for one."""
    import onnxruntime

    return "cuda" if device == "cuda" and CUDA in onnxruntime.get_available_providers() else "cpu"


def open_session(graph: bytes | str, device: str) -> "InferenceSession":
    """Each call runs on one thread. Callers make several at once, which scales better and gives the same numbers."""
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    providers = [CUDA, CPU] if onnx_device(device) == "cuda" else [CPU]
    # By default, a failure on the GPU is printed and tried again on the CPU, while the result still says cuda.
    session = onnxruntime.InferenceSession(graph, options, providers=providers, enable_fallback=False)
    session.disable_fallback()
    if session.get_providers()[0] != providers[0]:
        detail = "ONNX Runtime cannot start CUDA. Mend that, or set ENTROPICK_DEVICE=cpu."
        raise UnavailableError("device_unavailable", detail)
    return session
