"""The CNN as an ONNX graph, written straight from its weights: exporting from torch takes longer than scoring."""

import json
from functools import partial, reduce

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from entropick.services.store.models import Model

OPSET, IR_VERSION = 18, 8
TO_THE_END = np.iinfo(np.int64).max


class _Graph:
    def __init__(self) -> None:
        self.nodes: list = []
        self.constants: list = []

    def add(self, operator: str, *inputs: str | np.ndarray | list[int], **attributes: int) -> str:
        """Append a node and return its output's name. Arrays and lists among the inputs become constants."""
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"{operator.lower()}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], None, None, None, None, **attributes))
        return output


def cnn_graph(model: Model) -> bytes:
    """`tokens` (batch, length) int64 to `logits` (batch, classes). Its metadata holds the classes and the words."""
    weights, settings = model.arrays, model.settings
    kernel, local = settings["kernel_size"], settings["pooling"] == "local"
    graph = _Graph()
    # Embedding and convolution are both linear, so each kernel position folds into one table of (token, filter).
    tables = [weights["embedding"] @ weights["convolution"][:, :, offset].T for offset in range(kernel)]
    tables[0] += weights["convolution_bias"]
    spare = settings["max_length"] % 2 if local else 0
    padded = graph.add("Pad", "tokens", [0, kernel // 2, 0, (kernel - 1) // 2 + spare])

    def convolve(first: int, step: int) -> str:
        terms = []
        for offset, table in enumerate(table_names):
            stop = offset + 1 - kernel or TO_THE_END
            terms.append(graph.add("Gather", table, graph.add("Slice", padded, [first + offset], [stop], [1], [step])))
        return reduce(partial(graph.add, "Add"), terms)  # (batch, positions, filters); in place, unlike Sum

    table_names = [graph.add("Identity", table) for table in tables]
    if local:
        pooled = graph.add("Flatten", graph.add("Max", convolve(0, 2), convolve(1, 2)))
    else:
        pooled = graph.add("ReduceMax", convolve(0, 1), [1], keepdims=0)
    hidden = graph.add("Gemm", graph.add("Relu", pooled), weights["hidden"], weights["hidden_bias"], transB=1)
    graph.add("Gemm", graph.add("Relu", hidden), weights["output"], weights["output_bias"], transB=1)
    graph.nodes[-1].output[0] = "logits"

    length = settings["max_length"] if local else "length"
    proto = helper.make_model(
        helper.make_graph(
            graph.nodes,
            "entropick_cnn",
            [helper.make_tensor_value_info("tokens", TensorProto.INT64, ["batch", length])],
            [helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(model.classes)])],
            graph.constants,
        ),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="entropick",
    )
    words = weights["spellings"].tobytes().decode().split()
    properties = {
        "classes": model.classes,
        "vocabulary": words,
        "settings": settings,
        "temperature": model.metrics.get("temperature"),
    }
    helper.set_model_props(proto, {name: json.dumps(value) for name, value in properties.items()})
    return proto.SerializeToString()
