"""ONNX Runtime sessions."""

import onnxruntime


def open_session(graph: bytes | str) -> onnxruntime.InferenceSession:
    """One thread a call: callers run several calls at once, which scales better and gives the same numbers."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    return onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
