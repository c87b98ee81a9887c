"""Draw charts as SVG, in one style."""

import io
import threading
import warnings
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

GREY, LIGHT_GREY, GREEN = "#6b7280", "#9ca3af", "#0a6b4d"
# These are Okabe and Ito's colours, which colour-blind readers can tell apart.
COLOURS = ["#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#5b3a9b", "#8c6d31"]
STYLE: dict[Any, Any] = {
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": LIGHT_GREY,
    "font.size": 10,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "svg.fonttype": "none",  # The browser draws the text, because it has fonts for every script.
    "svg.hashsalt": "entropick",
    "text.parse_math": False,  # A class may be called $5-$10.
}
LEGEND_LETTERS = 28
_STYLE_LOCK = threading.Lock()  # Matplotlib's settings are global.


def svg(draw: Callable[[Axes], None], height: float = 3.6) -> bytes:
    with _STYLE_LOCK, matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph")
        figure = Figure(figsize=(5.2, height), layout="constrained")
        draw(figure.subplots())
        image = io.BytesIO()
        figure.savefig(image, format="svg", metadata={"Date": None, "Creator": None, "Format": None, "Type": None})
        return image.getvalue()


def add_legend(axes: Axes, handles: Sequence[Any], names: Sequence[str]) -> None:
    printable = ["".join(filter(str.isprintable, name)) for name in names]
    shortened = [name if len(name) <= LEGEND_LETTERS else name[: LEGEND_LETTERS - 1] + "…" for name in printable]
    is_wide = max(map(len, shortened), default=0) > LEGEND_LETTERS // 2
    axes.figure.legend(handles, shortened, loc="outside upper center", ncols=2 if is_wide else 3)


def entropy_histogram(
    edges: Sequence[float], candidate_counts: Sequence[int], picks: Mapping[str, tuple[Sequence[int], str]]
) -> bytes:
    """`picks` has the counts and the colour of each named group of picks."""

    def draw(axes: Axes) -> None:
        fractions = np.divide(candidate_counts, sum(candidate_counts))
        steps: dict[str, Artist] = {"all texts": axes.stairs(fractions, edges, fill=True, color=GREY, alpha=0.35)}
        for name, (counts, colour) in picks.items():
            if sum(counts):
                steps[name] = axes.stairs(np.divide(counts, sum(counts)), edges, color=colour, linewidth=1.8)
        axes.yaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.set_xlabel("The model's doubt (entropy), from sure to unsure")
        add_legend(axes, list(steps.values()), list(steps))

    return svg(draw)


def class_mix(groups: Mapping[str, Mapping[str, float]]) -> bytes:
    """Draw a bar for each group. The first group orders the classes, and the smallest are drawn as one."""
    mixes = [{name: count / (sum(mix.values()) or 1) for name, count in mix.items()} for mix in groups.values()]
    classes = sorted(mixes[0], key=lambda name: -mixes[0][name])
    layers = [(name, [name], colour) for name, colour in zip(classes, COLOURS, strict=False)]
    if smallest := classes[len(COLOURS) :]:
        layers.append((f"{len(smallest)} others", smallest, LIGHT_GREY))

    def draw(axes: Axes) -> None:
        lefts, bars = np.zeros(len(groups)), []
        for _, members, colour in layers:
            widths = np.array([sum(mix.get(name, 0) for name in members) for mix in mixes])
            bars.append(axes.barh(list(groups), widths, left=lefts, color=colour, height=0.7))
            labels = [f"{width:.0%}" if width >= 0.08 else "" for width in widths]
            axes.bar_label(bars[-1], labels, label_type="center", color="white", fontsize=9, fontweight="bold")
            lefts += widths
        axes.invert_yaxis()
        axes.set_xlim(0, 1)
        axes.xaxis.set_major_formatter(PercentFormatter(1))
        add_legend(axes, bars, [name for name, _, _ in layers])

    return svg(draw, height=max(3.6, 1.2 + 0.35 * len(groups)))
