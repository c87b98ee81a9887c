"""A report's charts, as SVG."""

import io
import threading
import warnings
from collections.abc import Callable, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import NullLocator, PercentFormatter
from scipy.special import stdtrit

from entropick.services.evaluation.wording import gain_of

GREY = "#6b7280"
# Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#5b3a9b", "#8c6d31"]
MARKERS = "os^DvP"
STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#9ca3af",
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",  # the browser draws the text, and has fonts for every script
    "svg.hashsalt": "entropick",
    "text.parse_math": False,  # a class may be called $5-$10
}
_STYLE_LOCK = threading.Lock()  # matplotlib's settings are global


def svg(draw: Callable[[Axes], None], height: float = 3.6) -> bytes:
    with _STYLE_LOCK, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(5.2, height), layout="constrained")
        draw(figure.subplots())
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
        return image.getvalue()


def _legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    shown = ["".join(c for c in name if c.isprintable()) for name in names]
    short = [name if len(name) <= 18 else name[:17] + "…" for name in shown]
    axes.figure.legend(handles, short, loc="outside upper center", ncols=3)


def _style(setup: dict[str, Any], strategy: str) -> dict[str, Any]:
    number = setup["strategies"].index(strategy) - 1
    if strategy == "random":
        return {"color": GREY, "marker": ".", "linestyle": "--"}
    return {"color": COLOURS[number % len(COLOURS)], "marker": MARKERS[number % len(MARKERS)]}


def _curves(axes: Axes, evaluation: dict[str, Any], band: Callable[[dict], tuple[float, float, float]]) -> None:
    setup, lines, names = evaluation["setup"], [], []
    # Strategies stand a little apart at each size, so that their intervals do not cover each other.
    step = 1 + max(np.log(setup["sizes"][-1] / setup["sizes"][0]), 2) / 90
    for number, strategy in enumerate(setup["strategies"]):
        points = [point for point in evaluation["points"] if point["strategy"] == strategy]
        if not points:
            continue
        sizes = np.array([point["size"] for point in points]) * step ** (number - (len(setup["strategies"]) - 1) / 2)
        (middle, low, high), style = 100 * np.array([band(point) for point in points]).T, _style(setup, strategy)
        axes.vlines(sizes, low, high, color=style["color"], alpha=0.4, linewidth=2.5)
        lines += axes.plot(sizes, middle, markersize=4.5, linewidth=1.7, **style)
        names.append(strategy)
    axes.set_xscale("log")
    axes.set_xlim(setup["sizes"][0] / 1.25, setup["sizes"][-1] * 1.25)
    ticks = [
        size for size, after in zip(setup["sizes"], [*setup["sizes"][1:], np.inf], strict=True) if after > 1.6 * size
    ]
    axes.set_xticks(ticks, [f"{size:,}" for size in ticks])
    axes.xaxis.set_minor_locator(NullLocator())
    axes.set_xlabel("Picks")
    axes.grid(axis="y", alpha=0.25)
    _legend(axes, lines, names)


def learning_curves(evaluation: dict[str, Any], metric: str) -> bytes:
    repeats = evaluation["setup"]["repeats"]

    def band(point: dict[str, Any]) -> tuple[float, float, float]:
        margin = stdtrit(repeats - 1, 0.975) * point[f"{metric}_std"] / repeats**0.5 if repeats > 1 else 0
        return point[metric], max(point[metric] - margin, 0), min(point[metric] + margin, 1)

    def draw(axes: Axes) -> None:
        _curves(axes, evaluation, band)
        axes.yaxis.set_major_formatter(PercentFormatter(decimals=0))

    return svg(draw)


def gain_curves(evaluation: dict[str, Any], metric: str) -> bytes:
    def band(point: dict[str, Any]) -> tuple[float, float, float]:
        gain = gain_of(point, metric)
        return (gain["mean"],) * 3 if gain["low"] is None else (gain["mean"], gain["low"], gain["high"])

    def draw(axes: Axes) -> None:
        _curves(axes, evaluation, band)
        axes.axhline(0, color=GREY, linewidth=0.8)
        axes.set_ylabel("Points above random")

    return svg(draw)


def entropy_histogram(
    profile: dict[str, Any], evaluation: dict[str, Any] | None, points: list[dict[str, Any]]
) -> bytes:
    picks = {"picks": (profile["pick_entropies"], COLOURS[0])}
    if evaluation:
        rivals = [point for point in points if point["entropies"] and point["strategy"] != "random"]
        picks |= {p["strategy"]: (p["entropies"], _style(evaluation["setup"], p["strategy"])["color"]) for p in rivals}

    def draw(axes: Axes) -> None:
        edges, counts = profile["entropy_edges"], profile["candidate_entropies"]
        steps = {
            "all candidates": axes.stairs(np.divide(counts, sum(counts)), edges, fill=True, color=GREY, alpha=0.35)
        }
        for name, (counts, colour) in picks.items():
            if sum(counts):
                steps[name] = axes.stairs(np.divide(counts, sum(counts)), edges, color=colour, linewidth=1.8)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_xlabel("Entropy in nats, from confident to uncertain")
        _legend(axes, list(steps.values()), list(steps))

    return svg(draw)


def class_mix(groups: dict[str, dict[str, float]]) -> bytes:
    """A bar for each group. The first group orders the classes, and the smallest are drawn as one."""
    shares = [{name: count / (sum(mix.values()) or 1) for name, count in mix.items()} for mix in groups.values()]
    classes = sorted(shares[0], key=lambda name: -shares[0][name])
    layers = [(name, [name], colour) for name, colour in zip(classes, COLOURS, strict=False)]
    if rest := classes[len(COLOURS) :]:
        layers.append((f"{len(rest)} others", rest, "#9ca3af"))

    def draw(axes: Axes) -> None:
        left, bars = np.zeros(len(groups)), []
        for _, members, colour in layers:
            widths = np.array([sum(mix.get(name, 0) for name in members) for mix in shares])
            bars.append(axes.barh(list(groups), widths, left=left, color=colour, height=0.7))
            labels = [f"{width:.0%}" if width >= 0.08 else "" for width in widths]
            axes.bar_label(bars[-1], labels, label_type="center", color="white", fontsize=9, fontweight="bold")
            left += widths
        axes.invert_yaxis()
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        _legend(axes, bars, [name for name, _, _ in layers])

    return svg(draw, height=max(3.6, 1.2 + 0.35 * len(groups)))
