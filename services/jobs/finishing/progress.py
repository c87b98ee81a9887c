"""The one account of how a pool stands: how good the model is, what is left, and what comes next."""

from typing import Literal

from pydantic import BaseModel, Field

from ...errors import Notice, counted
from ...finishing.forecast import LEAST_TEACHING, Range
from ...finishing.goal import Goal
from ...finishing.intervals import Interval, exact_interval
from ...finishing.loop import LEAST_TO_RECONSIDER, Stage
from ...finishing.people import sum_of
from ...finishing.sources import SourceCounts
from ...items import Split
from ...store.contents import pools, snapshots
from ...store.engine.database import Store
from .added_texts import new_topic_warnings
from .delivery import check_rows_of
from .pool_loop import PoolLoop
from .quality import ClassProgress, Quality
from .searching import SearchProgress, search_progress
from .suggestion_agreement import suggestion_agreement

# Until a model has seen them, people are taken to read this fraction of the texts, and at least the second.
USUALLY_READ, LEAST_READ = 0.4, 0.05
STRETCHES_PER_SEARCH = 2  # Each find starts the dry stretch that ends a search anew.


class Guarantee(BaseModel):
    """What `error_bound` says, in texts."""

    most_wrong: int = Field(description="The model's labels that may be wrong.")
    confidence: float
    second_looks: bool = Field(
        description="Whether a label is wrong only if two people would both have said otherwise."
    )
    loops: Literal["one", "several"] = Field(description="With several, the confidence holds for each one's part.")


class PoolProgress(BaseModel):
    """`counts` and `error_bound` are those of the export as it is now, so the model has no labels until a loop ends."""

    done: bool = Field(
        description="Every text has a label, no answers are tied, and `error_bound` meets the goal. "
        "A spent budget waives the last two. If a batch is empty before then, a warning says whom the loop waits for.",
    )
    stage: Stage = Field(description="What the next batch is for.")
    completion: str | None = Field(description="The last finished loop's job id, for the export.")
    counts: SourceCounts
    answers: int = Field(description="Those given to this loop's picks.")
    answers_left: Range
    error_bound: float | None = Field(description="The wrong model labels, at most, as a fraction of the items.")
    accuracy: Interval | None = Field(
        description="Of the model, on the texts that nobody has read. Until the checks are in, it is only the model's "
        "own rough estimate.",
    )
    suggestion_agreement: Interval | None = Field(
        description="How often a suggestion is what a person would say. Those that nobody has read are judged by the "
        "checks, or else by the model.",
    )
    people_error: Interval | None = Field(
        description="How often one person's answer is wrong. Null while nothing measures it."
    )
    total_error: Interval | None = Field(description="The wrong fraction of all labels, people's included.")
    classes: list[ClassProgress]
    detail: str
    warnings: list[Notice]
    # These have defaults, because a stored selection may be from before they existed.
    goal: Goal = Goal()
    guarantee: Guarantee | None = Field(default=None, description="Null while the model has labeled nothing.")
    disputed: int = Field(default=0, description="The items whose answers differ, with no final one.")
    ties: int = Field(default=0, description="Those of them with no majority. The loop cannot end while there are any.")
    skipped: int = Field(default=0, description="The items that people skipped, which get no label.")
    texts_added: int = Field(default=0, description="Since the last finished loop. 0 before then.")
    completed_by_hand: str | None = Field(
        default=None, description="The last completion's job id, until a loop begins."
    )
    search: SearchProgress | None = Field(default=None, description="For a pool with a target. A selection has none.")


def get_progress(store: Store, pool_id: str) -> PoolProgress:
    with store.read_consistently() as connection:
        pool = pools.get(connection, pool_id)
        loop = PoolLoop.load(connection, pool, snapshots.load(connection, pool))
        search = search_progress(connection, pool, loop.snapshot)
    return progress_of(loop).model_copy(update={"search": search})


def progress_of(loop: PoolLoop) -> PoolProgress:
    completion, stage, answers_left = loop.stored.state.completion, _stage(loop), _answers_left(loop)
    quality, agreement = Quality(loop), suggestion_agreement(loop)
    detail = _when_done(loop) if loop.is_done else _while_running(loop, stage, answers_left)
    if agreement and agreement.items >= LEAST_TEACHING:
        detail += f" {_on_suggestions(agreement)}"
    return PoolProgress(
        done=loop.is_done,
        stage=stage,
        completion=completion,
        counts=loop.delivery.counts,
        answers=loop.answers_given,
        answers_left=answers_left,
        error_bound=loop.delivery.error_bound if completion or loop.is_done else None,
        accuracy=_accuracy(loop),
        suggestion_agreement=agreement,
        people_error=loop.team.people_error,
        total_error=quality.total_error,
        classes=quality.classes,
        detail=detail,
        warnings=_warnings(loop) + new_topic_warnings(loop) + quality.warnings(),
        goal=loop.goal,
        guarantee=_guarantee(loop),
        disputed=loop.pool.disputed_count,
        ties=len(loop.ties),
        skipped=_skipped_count(loop),
        texts_added=_added_count(loop) if completion else 0,
        completed_by_hand=loop.completed_by_hand,
    )


def _guarantee(loop: PoolLoop) -> Guarantee | None:
    stored = loop.delivery.stored
    if not loop.delivery.counts.model:
        return None
    return Guarantee(
        most_wrong=loop.delivery.most_wrong,
        confidence=loop.goal.confidence,
        second_looks=bool(check_rows_of(stored) & loop.team.opinions.doubted_in.keys()),
        loops="several" if len(stored.parts or ()) > 1 and stored.first_position else "one",
    )


def _skipped_count(loop: PoolLoop) -> int:
    return int(loop.snapshot.has_split(Split.SKIPPED).sum())


def _added_count(loop: PoolLoop) -> int:
    delivered_count = len(loop.delivery.stored.verdicts)
    return int(loop.delivery.answers.is_counted[delivered_count:].sum())


def _stage(loop: PoolLoop) -> Stage:
    if loop.is_done:
        return "done"
    work, foreseen = loop.work, loop.stored.state.outlook.stage
    if work.loop.is_checking:
        return "check"
    if len(work.closing) or len(work.uncovered) <= LEAST_TEACHING:
        return "close"
    return "teach" if foreseen == "done" else foreseen


def _answers_left(loop: PoolLoop) -> Range:
    if loop.is_done:
        return Range.exactly(0)
    is_closing = _stage(loop) == "close" and len(loop.work.uncovered) <= LEAST_TEACHING
    first_answers = _left_to_close(loop) if is_closing else _left_by_forecast(loop)
    second_looks = sum(not loop.state.is_held[row] for row in loop.team.second_looks)  # The held ones are unsettled.
    left = first_answers.plus(loop.state.unsettled_count + second_looks)
    most = loop.goal.max_answers
    return left if most is None else left.within(0, max(most - loop.answers_given, 0))


def _left_to_close(loop: PoolLoop) -> Range:
    """The texts that are left can be counted, but for those that the searches for small classes will take."""
    work = loop.work
    known = len(work.waiting_checks) + len(work.closing)
    left = Range.exactly(known + len(work.uncovered))
    if known >= LEAST_TO_RECONSIDER and loop.stored.state.outlook.stage != "close":
        left.low = round(LEAST_READ * known)  # A new sample may turn out to be cheaper.
    searching = sum(search.reads_left for search in loop.searches(work))
    left = left.plus(searching)
    left.high = min(left.high + STRETCHES_PER_SEARCH * searching, int(loop.draft_answers.is_open.sum()))
    return left.within(0, left.high)


def _left_by_forecast(loop: PoolLoop) -> Range:
    """Bring the last forecast up to date with the texts that have been added or answered since."""
    work, outlook = loop.work, loop.stored.state.outlook
    unlabeled = int(loop.draft_answers.is_open.sum())
    added, answered = max(unlabeled - outlook.unlabeled, 0), max(outlook.unlabeled - unlabeled, 0)
    forecast = outlook.answers_left
    left = Range(
        estimate=forecast.estimate + round(USUALLY_READ * added),
        low=forecast.low + round(LEAST_READ * added),
        high=forecast.high + added,
    )
    known = len(work.waiting_checks) + len(work.closing)
    return left.plus(-answered).within(known, unlabeled)


def _accuracy(loop: PoolLoop) -> Interval | None:
    """Checks are the best evidence, once they have been looked at, and while no newer model is at work."""
    checked = [part for part in loop.work.loop.standing_parts if part.looked_in is not None and part.is_check.any()]
    outlook = loop.stored.state.outlook
    if not checked or outlook.stage in ("teach", "check"):
        return outlook.accuracy
    text_count, weighted = sum(len(part.order) for part in checked), []
    for part in checked:
        own = exact_interval(~part.is_error(loop.draft_answers)[part.is_check], loop.goal.confidence)
        weighted.append(len(part.order) / text_count * own.as_array())
    estimate, low, high = sum_of(weighted).clip(0, 1)
    return Interval(estimate=estimate, low=low, high=high, items=sum(len(part.checks) for part in checked))


def _on_suggestions(agreement: Interval) -> str:
    estimate, low, high = (f"{share:.0%}" for share in (agreement.estimate, agreement.low, agreement.high))
    spread = "" if low == high else f" (likely between {low} and {high})"
    return f"The suggestions agree with people on about {estimate} of the texts that have one{spread}."


def _when_done(loop: PoolLoop) -> str:
    counts, most_wrong = loop.delivery.counts, loop.delivery.most_wrong
    sentences = [f"The pool is done. People labeled {counted(counts.human, 'text')}, and the model {counts.model:,}."]
    if guarantee := _guarantee(loop):
        who = "the first two people asked would both" if guarantee.second_looks else "the person asked would"
        sentences.append(
            f"With {100 * loop.goal.confidence:.10g}% confidence, at most {most_wrong:,} of the model's labels are "
            f"wrong, in that {who} have said otherwise. That is {most_wrong / counts.model:.1%} of those, and "
            f"{loop.delivery.error_bound:.1%} of the pool."
        )
    if guarantee and guarantee.loops == "several":
        sentences.append("That is the sum over several loops, and each loop's part has its own confidence.")
    if skipped := _skipped_count(loop):
        sentences.append(f"The export leaves {counted(skipped, 'text')} that people skipped without a label.")
    return " ".join(sentences)


def _while_running(loop: PoolLoop, stage: Stage, left: Range) -> str:
    if not left.high:
        return "Every answer that is needed is in. When the next batch is asked for, the model labels the rest."
    doing = {
        "teach": "The next texts teach the model. They are those that it can learn most from.",
        "check": "The model has learned enough. The next texts are a random sample, which measures it.",
        "close": "The next texts are the last ones. The model is too unsure of them, or they may be of a small class.",
    }[stage]
    if not loop.draft_answers.is_open.any() or (stage == "close" and left.high == len(loop.ties)):
        tied = counted(len(loop.ties), "text")
        doing = f"People's answers are tied on {tied}. Another answer or a final label settles each."
    if loop.work.loop.is_checking and not len(loop.work.waiting_checks):
        second_looks = "Those on which a person and the model differ now get a second look from a colleague."
        doing = f"The checks are in. {second_looks if loop.team.second_looks else 'The next batch shows what is left.'}"
    if left.low == left.high:
        return f"{doing} The pool needs {counted(left.estimate, 'more answer')}."
    spread = f"likely between {left.low:,} and {left.high:,}"
    return f"{doing} The pool needs about {counted(left.estimate, 'more answer')} ({spread})."


def _warnings(loop: PoolLoop) -> list[Notice]:
    goal, bound, ties = loop.goal, loop.delivery.error_bound, len(loop.ties)
    is_above_goal = loop.delivery.most_wrong > loop.error_budget
    params = {"error_bound": bound, "max_error": goal.max_error}
    if loop.is_done and (is_above_goal or ties):
        shortfalls = []
        if is_above_goal:
            shortfalls.append(f"up to {bound:.1%} of the pool may be wrong, and not {goal.max_error:.1%}")
        if ties:
            shortfalls.append(f"people's answers are tied on {counted(ties, 'text')}")
        detail = f"The budget is spent, so {', and '.join(shortfalls)}. Allow more answers in the goal to go on."
        return [Notice("budget_spent", detail, **params, max_answers=goal.max_answers, ties=ties)]
    if is_above_goal:
        detail = (
            f"Up to {loop.delivery.most_wrong:,} of the model's labels may be wrong, and the goal allows "
            f"{loop.error_budget:,}, so the loop goes on."
        )
        if not loop.stored.state.waived_goal:
            detail += " That comes of checks that were changed or deleted, of a smaller pool, or of a stricter goal."
        return [Notice("bound_above_goal", detail, **params)]
    if loop.completed_by_hand and not loop.is_done:
        detail = (
            "This pool was completed by hand, and that completion has its own labels, bound and export. The loop does "
            "not count them, because its guarantee needs checks that nothing has looked at."
        )
        return [Notice("completed_by_hand", detail, job_id=loop.completed_by_hand)]
    return []
