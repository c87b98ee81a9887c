"""Say what an evaluation's points mean, in sentences that a person can act on."""

from typing import Any

from entropick.services.errors import Notice, quoted
from entropick.services.evaluation.statistics import any_win_is_real, labels_to_match
from entropick.services.evaluation.wording import gain_of, gain_text, metric_name, verdict

Points = list[dict[str, Any]]

COLLAPSED_SHARE, COLLAPSED_PICKS = 0.95, 20
NOISY_MARGIN = 0.05
FEW_MEASURING = 50


def summarize(points: Points, setup: dict[str, Any]) -> dict[str, Any]:
    metric = setup["metric"]
    baseline = [point for point in points if point["strategy"] == "random"]
    rivals = [point for point in points if point["strategy"] != "random"]
    wins = [point for point in rivals if verdict(gain_of(point, metric)) == "better"]
    real = wins if wins and any_win_is_real([gain_of(point, metric) for point in rivals]) else []
    sizes = [
        _size_summary(at_size, [point for point in at_size if point in real], baseline, metric)
        for size in setup["sizes"]
        if (at_size := [point for point in rivals if point["size"] == size])
    ]
    text = _headline(rivals, wins, real, setup)
    if rivals and len(points) < len(setup["sizes"]) * len(setup["strategies"]):
        text = f"So far: {text}"
    return {"metric": metric, "text": text, "sizes": sizes}


def _size_summary(rivals: Points, winners: Points, baseline: Points, metric: str) -> dict[str, Any]:
    best = max(winners or rivals, key=lambda point: point[metric])
    size, gain = best["size"], gain_of(best, metric)
    figures = f"{gain_text(gain)} points of {metric_name(metric)}"
    if not winners:
        finding = "one repeat cannot tell" if gain["low"] is None else "no better than random"
        if verdict(gain) == "better":
            finding = "ahead of random, but among this many comparisons that may be luck"
        text = f"At {size:,} picks: {finding}. {best['strategy']} gives {figures}."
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
    text = f"At {size:,} picks: use {best['strategy']}, which gains {figures}."
    needed = f"more than {onward[-1]['size']:,}" if match is None else f"about {match:,}"
    return {
        "size": size,
        "best_strategy": best["strategy"],
        "beats_random": True,
        "gain": gain["mean"],
        "random_labels_to_match": match,
        "text": f"{text} Random needs {needed} labels to match it.",
    }


def _headline(rivals: Points, wins: Points, real: Points, setup: dict[str, Any]) -> str:
    if not rivals:
        return "Only random was evaluated." if len(setup["strategies"]) == 1 else "No comparison is finished yet."
    if setup["repeats"] == 1:
        return "One repeat cannot tell a win from luck. Ask for five."
    metric = setup["metric"]
    losses = [point for point in rivals if verdict(gain_of(point, metric)) == "worse"]
    if real:
        best = max(
            dict.fromkeys(point["strategy"] for point in real),
            key=lambda name: sum(
                gain_of(point, metric)["mean"] for point in real + losses if point["strategy"] == name
            ),
        )
        won = [point for point in real if point["strategy"] == best]
        most = max(gain_of(point, metric)["mean"] for point in won)
        by = f"{'up to ' if len(won) > 1 else ''}{100 * most:.1f} points of {metric_name(metric)}"
        sizes = _in_words([f"{point['size']:,}" for point in won])
        text = f"{best} beats random at {sizes} picks, by {by}."
        if setup["validation_items"] < FEW_MEASURING:
            text += f" Only {setup['validation_items']} items measure that, so take it as a hint."
    else:
        text = "On this pool, the picks are no better than random."
        gains = [gain_of(point, metric) for point in rivals]
        if wins:
            leader = max(wins, key=lambda point: gain_of(point, metric)["mean"])
            lead = f"{100 * gain_of(leader, metric)['mean']:.1f} points at {leader['size']:,} picks"
            text = f"{leader['strategy']} leads random by {lead}, but that may be luck: ask for more repeats."
        elif any(gain["low"] < 0 and gain["high"] > NOISY_MARGIN for gain in gains):
            text = "The picks are no better than random as far as this can tell, but it is noisy: ask for more repeats."
    if losses:
        text += f" Worse than random at some size: {', '.join(dict.fromkeys(point['strategy'] for point in losses))}."
    return text


def _in_words(parts: list[str]) -> str:
    return f"{', '.join(parts[:-1])} and {parts[-1]}" if len(parts) > 1 else parts[0]


def collapses(points: Points, setup: dict[str, Any]) -> list[Notice]:
    """Strategies whose picks were nearly all of one class, though the candidates are not."""
    notices = {}
    for point in points:
        name, share = max(point["class_mix"].items(), key=lambda entry: entry[1])
        usual = setup["candidate_mix"].get(name, 0)
        collapsed = share >= COLLAPSED_SHARE and 1 - share < (1 - usual) / 3
        if collapsed and point["strategy"] != "random" and point["size"] >= COLLAPSED_PICKS:
            remedy = "Its scorer finds few of the others." if point["strategy"] == "auto" else "Use balance, or auto."
            notices[point["strategy"]] = Notice(
                "one_sided_picks",
                f"{point['strategy']} collapses onto one class: {share:.0%} of its {point['size']:,} picks are "
                f"{quoted(name)}, against {usual:.0%} of the candidates. {remedy}",
            )
    return list(notices.values())
