"""The memory that a request's settings would take in a worker. Too much is refused before there is a job.

The factors count the copies that are alive at the peak. `benchmarks.limits` holds them against real workers.
"""

from entropick.services.limits import Limits
from entropick.services.options import NetworkOptions

WEIGHT_BYTES = 32  # with its gradient, Adam's two moments, and the copies that store it and make the ONNX graph
LINEAR_WEIGHT_BYTES = 300  # L-BFGS keeps over twenty copies, in float64
TABLE_BYTES = 24  # an entry of the ONNX graph's lookup tables
ACTIVATION_BYTES = 24
SCORING_BATCH = 32  # small enough that a batch's activations stay in the processor's cache
# For each item and class: to rank by the scores, to judge labels by them, or to write them into an answer.
RANKING_CELL_BYTES, JUDGING_CELL_BYTES, ANSWER_CELL_BYTES = 20, 100, 300
PICK_BYTES = 2500


def network_bytes(options: NetworkOptions, tokens: int, classes: int) -> int:
    """`auto` counts as local pooling, which is the larger."""
    filters, kernel, length = options.filters, options.kernel_size, options.max_length
    positions = 1 if options.pooling == "global" else (length + 1) // 2
    weights = options.embedding_dim * (tokens + kernel * filters) + options.hidden_units * (
        positions * filters + classes
    )
    activations = (options.batch_size * positions + SCORING_BATCH * length) * filters
    activations += options.batch_size * (length + classes)
    return WEIGHT_BYTES * weights + TABLE_BYTES * tokens * kernel * filters + ACTIVATION_BYTES * activations


def check_network_size(limits: Limits, field: str, size: int) -> None:
    if size > limits.max_model_bytes:
        remedy = "Lower max_length, filters, hidden_units, vocabulary_size or batch_size, or set pooling to global."
        raise limits.refusal("max_model_bytes", f"{field}: this network would take about {size} bytes", remedy)


def check_linear_size(limits: Limits, dimensions: int, classes: int) -> None:
    if (size := LINEAR_WEIGHT_BYTES * dimensions * classes) > limits.max_model_bytes:
        what = f"A model of {classes} classes on embeddings of {dimensions} numbers would take about {size} bytes"
        raise limits.refusal("max_model_bytes", what, "Use shorter embeddings, or model.kind linear.")


def check_score_size(limits: Limits, items: int, classes: int, picks: int = 0, *, cell_bytes: int) -> None:
    size = items * classes * cell_bytes + picks * PICK_BYTES
    if size > limits.max_score_bytes:
        what = f"Scoring {items} items in {classes} classes and listing {picks} would take about {size} bytes"
        raise limits.refusal("max_score_bytes", what, "Use fewer items or classes, or a smaller size.")
