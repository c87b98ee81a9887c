"""Write to the terminal."""

import re
from collections.abc import Iterable

import click

from entropick.client import answers
from entropick.services.errors import Notice

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
QUOTED = r"""(?<!\S)(?:'(?:[^'\\]|\\.)*'|"[^"]*")"""  # a user's own value in a message
FLAGS = {
    "text_column": "--text-column",
    "label_columns": "--label-columns",
    "label_separator": "--label-separator",
    "multi_label=true": "--multi-label",
    "ignore_column": "--ignore-column",
    "unlabeled=": "--unlabeled=",
    "label_column": "--label-column",
    "annotator_column": "--annotator-column",
    "id_column": "--id-column",
    "header=false": "--no-header",
    "header=true": "--header",
    "quote=": "--quote=",
    "set exact=true": "add --exact",
    "take XLSX": "write XLSX with --output NAME.xlsx",
    "set prune: true": "add --prune",
    "Set sheet": "Set --sheet",
    "declare the classes": "name the classes with --classes",
    "set encoding": "set --encoding",
    "Add some with add_classes": "Name them with --classes",
    "max_items": "--max-items",
    "max_tokens": "--max-tokens",
    "max_cost": "--max-cost",
    "Check ENTROPICK_LLM_URL": "Check --llm-url or ENTROPICK_LLM_URL",
    "Check ENTROPICK_LLM_MODEL": "Check --llm-model or ENTROPICK_LLM_MODEL",
    "Send Authorization: Bearer KEY": "Set --api-key or ENTROPICK_API_KEY",
}


def as_flags(detail: str) -> str:
    """Replace the API's parameters in a message by the flags that set them. What it quotes stays as it is."""
    return re.sub("|".join([QUOTED, *FLAGS]), lambda match: FLAGS.get(match[0], match[0]), detail)


def printable(text: str) -> str:
    """Escape the control characters of a user's text, so that it stays one line and cannot steer the terminal."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def show_warnings(warnings: Iterable[Notice | answers.Notice]) -> None:
    for warning in warnings:
        say(f"Warning: {as_flags(warning.detail)}")
