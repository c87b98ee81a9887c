"""The network as an ONNX graph. It is written straight from the weights, because torch's export outlasts scoring."""

import json
from functools import partial, reduce

import numpy as np
from onnx import NodeProto, TensorProto, helper, numpy_helper

from ..trained import TrainedModel

OPSET, IR_VERSION = 18, 8
TO_THE_END = np.iinfo(np.int64).max


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def add(self, operator: str, *inputs: str | np.ndarray | list[int], **attributes: int) -> str:
        """Append a node, and return the name of its output. Arrays and lists among the inputs become constants."""
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator.lower()}_{len(self.nodes)}"
        node = helper.make_node(operator, names, [output])
        node.attribute.extend(helper.make_attribute(name, value) for name, value in attributes.items())
        self.nodes.append(node)
        return output

    def _constant(self, value: np.ndarray | list[int]) -> str:
        name = f"constant_{len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def onnx_graph(model: TrainedModel) -> bytes:
    """It takes `tokens`, (batch, length) int64, and gives `logits`. Its metadata holds the classes and the words."""
    graph = _Graph()
    _add_network(graph, model)
    graph.nodes[-1].output[0] = "logits"

    length = model.settings["max_length"] if model.settings["pooling"] == "local" else "length"
    tokens = helper.make_tensor_value_info("tokens", TensorProto.INT64, ["batch", length])
    logits = helper.make_tensor_value_info("logits", TensorProto.FLOAT, ["batch", len(model.classes)])
    file = helper.make_model(
        helper.make_graph(graph.nodes, "entropick_cnn", [tokens], [logits], graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET)],
        ir_version=IR_VERSION,
        producer_name="entropick",
    )
    metadata = {
        "classes": model.classes,
        "vocabulary": model.arrays["spellings"].tobytes().decode().split(),
        "settings": model.settings,
        "temperature": model.metrics.temperature,
    }
    helper.set_model_props(file, {name: json.dumps(value) for name, value in metadata.items()})
    return file.SerializeToString()


def _add_network(graph: _Graph, model: TrainedModel) -> None:
    weights, kernel = model.arrays, model.settings["kernel_size"]
    is_local = model.settings["pooling"] == "local"
    to_complete_last_pair = model.settings["max_length"] % 2 if is_local else 0
    padded = graph.add("Pad", "tokens", [0, kernel // 2, 0, (kernel - 1) // 2 + to_complete_last_pair])

    # The embedding and the convolution are both linear, so each place in the kernel is one table of (tokens, filters).
    tables = [weights["embedding"] @ weights["convolution"][:, :, offset].T for offset in range(kernel)]
    tables[0] += weights["convolution_bias"]
    table_names = [graph.add("Identity", table) for table in tables]

    def convolve(first_window: int, step: int) -> str:
        """Return (batch, windows, filters), for every `step`-th window."""
        lookups = []
        for offset, table in enumerate(table_names):
            stop = offset + 1 - kernel or TO_THE_END
            tokens = graph.add("Slice", padded, [first_window + offset], [stop], [1], [step])
            lookups.append(graph.add("Gather", table, tokens))
        return reduce(partial(graph.add, "Add"), lookups)  # Unlike Sum, Add works in place.

    if is_local:
        pair_maxima = graph.add("Max", convolve(0, 2), convolve(1, 2))
        pooled = graph.add("Flatten", pair_maxima)  # (batch, positions * filters)
    else:
        pooled = graph.add("ReduceMax", convolve(0, 1), [1], keepdims=0)  # (batch, filters)
    hidden = graph.add("Gemm", graph.add("Relu", pooled), weights["hidden"], weights["hidden_bias"], transB=1)
    graph.add("Gemm", graph.add("Relu", hidden), weights["output"], weights["output_bias"], transB=1)
