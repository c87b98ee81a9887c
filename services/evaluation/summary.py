"""Say what an evaluation's points mean, in sentences that a person can act on."""

from collections import Counter
from typing import Any

from entropick.services.errors import Notice, quoted
from entropick.services.evaluation.statistics import labels_to_match
from entropick.services.evaluation.wording import gain_of, gain_text, metric_name, verdict

Points = list[dict[str, Any]]

COLLAPSED_SHARE, COLLAPSED_PICKS = 0.95, 20


def summarize(points: Points, setup: dict[str, Any]) -> dict[str, Any]:
    metric = setup["metric"]
    baseline = [point for point in points if point["strategy"] == "random"]
    rivals = [point for point in points if point["strategy"] != "random"]
    sizes = [
        _size_summary(at_size, baseline, metric)
        for size in setup["sizes"]
        if (at_size := [point for point in rivals if point["size"] == size])
    ]
    return {"metric": metric, "text": _headline(rivals, sizes, setup), "sizes": sizes}


def _size_summary(rivals: Points, baseline: Points, metric: str) -> dict[str, Any]:
    winners = [point for point in rivals if verdict(gain_of(point, metric)) == "better"]
    best = max(winners or rivals, key=lambda point: point[metric])
    size, gain = best["size"], gain_of(best, metric)
    figures = f"{gain_text(gain)} points of {metric_name(metric)}"
    if not winners:
        finding = "one repeat cannot tell" if gain["low"] is None else "no better than random"
        text = f"At {size:,} picks: {finding}. The closest is {best['strategy']}, with {figures}."
        return {
            "size": size,
            "best_strategy": "random",
            "beats_random": False,
            "gain": 0.0,
            "random_labels_to_match": size,
            "text": text,
        }
    onward = [point for point in baseline if point["size"] >= size]
    match = labels_to_match(best[metric], [point["size"] for point in onward], [point[metric] for point in onward])
    text = f"At {size:,} picks: {best['strategy']} is best, with {figures}."
    needed = f"more than {onward[-1]['size']:,}" if match is None else f"about {match:,}"
    return {
        "size": size,
        "best_strategy": best["strategy"],
        "beats_random": True,
        "gain": gain["mean"],
        "random_labels_to_match": match,
        "text": f"{text} Random needs {needed} labels to match it.",
    }


def _headline(rivals: Points, sizes: list[dict[str, Any]], setup: dict[str, Any]) -> str:
    if not rivals:
        return "Only random was evaluated." if len(setup["strategies"]) == 1 else "No comparison is finished yet."
    if setup["repeats"] == 1:
        return "One repeat cannot tell a win from luck. Ask for five."
    metric = setup["metric"]
    wins, losses = (
        Counter(point["strategy"] for point in rivals if verdict(gain_of(point, metric)) == outcome)
        for outcome in ("better", "worse")
    )
    text = "On this pool, the strategies tried are no better than random."
    if wins:
        gains = {name: [gain_of(p, metric)["mean"] for p in rivals if p["strategy"] == name] for name in wins}
        best = max(wins, key=lambda name: (wins[name] - losses[name], sum(gains[name])))
        where = f"at {wins[best]} of {len(sizes)} sizes" if len(sizes) > 1 else f"at {sizes[0]['size']:,} picks"
        by = f"{'up to ' if len(sizes) > 1 else ''}{100 * max(gains[best]):.1f} points of {metric_name(metric)}"
        text = f"{best} beats random {where}, by {by}."
    if losses:
        text += (
            f" Worse than random: {', '.join(f'{name} at {count} of {len(sizes)}' for name, count in losses.items())}."
        )
    return text


def collapses(points: Points, setup: dict[str, Any]) -> list[Notice]:
    """Strategies whose picks were nearly all of one class, though the candidates are not."""
    notices = {}
    for point in points:
        name, share = max(point["class_mix"].items(), key=lambda entry: entry[1])
        usual = setup["candidate_mix"].get(name, 0)
        if point["strategy"] != "random" and point["size"] >= COLLAPSED_PICKS and share >= COLLAPSED_SHARE > usual:
            notices[point["strategy"]] = Notice(
                "one_sided_picks",
                f"{point['strategy']} collapses onto one class: {share:.0%} of its {point['size']:,} picks are "
                f"{quoted(name)}, against {usual:.0%} of the candidates. Use balance: true, or auto.",
            )
    return list(notices.values())
