"""The part of `entropick complete` that asks an LLM: its flags, the estimate, and the job."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from entropick.cli.answer_file import AnswerFile
from entropick.cli.flags import Decorator
from entropick.cli.settings import llm_flags
from entropick.cli.terminal import say, show_warnings
from entropick.client import Pool
from entropick.client.results import Suggestions
from entropick.services.jobs.suggestions.request import SuggestionsOptions
from entropick.services.models.abilities import WeighsSuggestions
from entropick.services.models.hybrid.estimator import Hybrid
from entropick.services.models.registry import MODEL_KINDS
from entropick.services.settings import Settings

FLAGS: list[Decorator] = [
    llm_flags,
    click.option("--max-items", type=int, help="Ask the LLM about at most this many rows."),
    click.option("--max-tokens", type=int, help="Spend at most this many of its tokens, input and output together."),
    click.option("--max-cost", type=float, help="Spend at most this much, at the prices in ENTROPICK_LLM_PRICES."),
    click.option("--estimate", is_flag=True, help="Show the LLM's prompt and what it would cost, and stop."),
    click.option(
        "--answers",
        type=click.Path(dir_okay=False, path_type=Path),
        help="Keeps the LLM's answers, so that no run pays for them again. Without a limit, its answers are used and "
        "nothing is sent. [default: FILE.answers.jsonl]",
    ),
]


def asking_flags(command: Callable) -> Callable:
    for flag in reversed(FLAGS):
        command = flag(command)
    return command


def _limits(values: dict[str, Any]) -> dict[str, Any]:
    return {name: values[name] for name in ("max_items", "max_tokens", "max_cost") if values[name] is not None}


def _wants_llm(values: dict[str, Any]) -> bool:
    """An LLM in the environment alone is no wish to spend."""
    return bool(_limits(values) or values["estimate"] or values["llm_url"] or values["llm_model"])


def _answers_path(values: dict[str, Any]) -> Path:
    file = values["file"].resolve()
    return values["answers"] or file.with_name(f"{file.name}.answers.jsonl")


def model_for_answers(values: dict[str, Any], options: dict[str, Any]) -> dict[str, Any]:
    """Return the options of a model that uses the answers. `auto` would pass them over for a file's own vectors."""
    if not (_wants_llm(values) or values["answers"]):
        return options
    kind = options.get("kind", "auto")
    if kind == "auto":
        return options | {"kind": Hybrid.kind}
    if not issubclass(MODEL_KINDS[kind], WeighsSuggestions):
        raise click.BadParameter(f"{kind} would ignore the LLM's answers. Use {Hybrid.kind}.", param_hint="--model")
    return options


def check_asking_flags(values: dict[str, Any]) -> None:
    """Fail before the work, and above all before the spending."""
    SuggestionsOptions.model_validate(_limits(values))
    if values["url"] and (values["llm_url"] or values["llm_model"]):
        raise click.UsageError("The service at --url decides which LLM it asks. Leave out --llm-url and --llm-model.")
    if _wants_llm(values) and not values["url"] and not Settings().has_llm:
        raise click.UsageError("Name the LLM with --llm-url and --llm-model. Its key goes in ENTROPICK_LLM_KEY.")
    if not (_wants_llm(values) or values["answers"]):
        return
    path = _answers_path(values)
    if path.resolve() in [values[name].resolve() for name in ("file", "output", "save_model") if values[name]]:
        raise click.BadParameter(f"{path} is already FILE or an output.", param_hint="--answers")
    if not _wants_llm(values) and not path.exists():
        raise click.BadParameter(f"{path} does not exist. To ask the LLM, give a limit.", param_hint="--answers")
    if _limits(values) and not os.access(path if path.exists() else path.parent, os.W_OK):
        raise click.BadParameter(f"the LLM's answers cannot be written to {path}.", param_hint="--answers")


def add_suggestions(pool: Pool, values: dict[str, Any]) -> None:
    """Give the pool the answers of earlier runs, and buy more as far as the flags allow."""
    if not _wants_llm(values):
        if values["answers"]:
            _restore(AnswerFile(values["answers"], pool), llm=None)
        return

    limits, kept = _limits(values), AnswerFile(_answers_path(values), pool)
    estimate = pool.suggest(**limits, estimate=True)
    if _restore(kept, estimate.llm_model):
        estimate = pool.suggest(**limits, estimate=True)
    if values["estimate"]:
        _show_prompt(estimate)
    say(f"Estimate for {estimate.llm_model}: {_summary(estimate)}. That leaves {estimate.left:,} rows without one.")
    if values["estimate"]:
        show_warnings(estimate.warnings)
    elif limits:
        _buy(pool, limits, kept, estimate.llm_model)
    elif estimate.suggested:
        raise click.UsageError("Nothing was sent. To go ahead, give --max-items, --max-tokens or --max-cost.")


def _restore(kept: AnswerFile, llm: str | None) -> int:
    if count := kept.restore(llm):
        say(f"{count:,} rows have an answer in {kept.path}, and are not asked about again.")
    return count


def _show_prompt(estimate: Suggestions) -> None:
    for message in estimate.prompt:
        say(f"[{message.role}]")
        for line in message.content.splitlines():
            say(f"  {line}")


def _buy(pool: Pool, limits: dict[str, Any], kept: AnswerFile, llm: str) -> None:
    try:
        with kept.saving(llm):
            bought = pool.suggest(**limits)
    finally:
        if kept.saved_count:
            say(f"{kept.saved_count:,} new answers are in {kept.path}. Another run uses them, and asks about the rest.")
    show_warnings(bought.warnings)
    say(f"Bought: {_summary(bought)}. {bought.failed:,} rows failed, and {bought.left:,} were not asked about.")


def _summary(result: Suggestions) -> str:
    cost = "" if result.cost is None else f", costing {result.cost:.4f}"
    return f"{result.suggested:,} suggestions for {result.tokens.input + result.tokens.output:,} tokens{cost}"
