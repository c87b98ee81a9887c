"""The words for a gain, shared by the summary, the report and the terminal."""

from typing import Any

Gain = dict[str, Any]


def metric_name(metric: str) -> str:
    return "macro-F1" if metric == "macro_f1" else "accuracy"


def gain_of(point: dict[str, Any], metric: str) -> Gain:
    return point["macro_f1_gain" if metric == "macro_f1" else "gain"]


def verdict(gain: Gain) -> str:
    if gain["low"] is None:
        return "unknown"
    if gain["low"] > 0:
        return "better"
    return "worse" if gain["high"] < 0 else "no clear difference"


def gain_text(gain: Gain) -> str:
    """In points."""
    interval = "" if gain["low"] is None else f" ({100 * gain['low']:+.1f} to {100 * gain['high']:+.1f})"
    return f"{100 * gain['mean']:+.1f}{interval}"
