"""Write an evaluation's points, or its recall curves."""

from ...errors import InvalidError
from ...tables.export_formats import ExportOptions, write_records
from ...tables.writing import Download
from ..exports import require_plain_format
from .result import EvaluationResult

SCORE_COLUMNS = ("strategy", "size", "accuracy", "accuracy_std", "macro_f1", "macro_f1_std")
GAIN_COLUMNS = {f"{gain}_{end}": (gain, end) for gain in ("gain", "macro_f1_gain") for end in ("mean", "low", "high")}
RECALL_COLUMNS = ("strategy", "size", "recall", "wss_95")


def export_evaluation(result: EvaluationResult, options: ExportOptions) -> Download:
    require_plain_format(options, "An evaluation's points export")
    if options.original:
        raise InvalidError("invalid_request", "An evaluation has no records to give, so leave original out.")
    if options.label:
        raise InvalidError("invalid_request", "An evaluation's points have no labels, so leave label out.")

    if result.finding:
        recalls = [
            {"strategy": curve.strategy, "size": size, "recall": recall, "wss_95": curve.wss_95}
            for curve in result.finding.curves
            for size, recall in zip(result.setup.sizes, curve.recall, strict=True)
        ]
        return write_records(recalls, RECALL_COLUMNS, options)

    points = [point.model_dump() for point in result.points]
    if not options.is_table:
        return write_records(points, (), options)
    flat = [point | {column: point[gain][end] for column, (gain, end) in GAIN_COLUMNS.items()} for point in points]
    multi_label_columns = ["micro_f1"] if result.setup.multi_label else []
    return write_records(flat, (*SCORE_COLUMNS, *GAIN_COLUMNS, *multi_label_columns), options)
