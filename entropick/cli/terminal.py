"""Write to the terminal."""

import re
from collections.abc import Iterable

import click

from entropick.client import answers
from entropick.services.errors import Notice

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")
QUOTED = r"""(?<!\S)(?:'(?:[^'\\]|\\.)*'|"[^"]*")"""  # a user's own value in a message

# The service's messages name these options, and each has a flag of the same name.
OPTIONS = (
    *("text_column", "label_column", "label_columns", "annotator_column", "id_column", "ignore_column"),
    *("label_separator", "max_items", "max_tokens", "max_cost"),
)
# Where an option's name is an ordinary word, or its flag is spelled otherwise, the phrase around it is replaced.
PHRASES = {
    "multi_label=true": "--multi-label",
    "unlabeled=": "--unlabeled=",
    "header=false": "--no-header",
    "header=true": "--header",
    "quote=": "--quote=",
    "set exact=true": "add --exact",
    "take XLSX": "write XLSX with --output NAME.xlsx",
    "set prune: true": "add --prune",
    "Set sheet": "Set --sheet",
    "set encoding": "set --encoding",
    "declare the classes": "name the classes with --classes",
    "Add some with add_classes": "Name them with --classes",
    "Check ENTROPICK_LLM_URL": "Check --llm-url or ENTROPICK_LLM_URL",
    "Check ENTROPICK_LLM_MODEL": "Check --llm-model or ENTROPICK_LLM_MODEL",
    "Send Authorization: Bearer KEY": "Set --api-key or ENTROPICK_API_KEY",
}


def as_flags(detail: str) -> str:
    """Reword a message of the service for someone who gives flags. What it quotes stays as it is."""

    def reworded(match: re.Match[str]) -> str:
        if option := match["option"]:
            return "--" + option.replace("_", "-")
        return PHRASES[match["phrase"]] if match["phrase"] else match[0]

    options, phrases = "|".join(OPTIONS), "|".join(map(re.escape, PHRASES))
    # A quotation is matched as a whole, so that nothing inside it is.
    return re.sub(rf"{QUOTED}|\b(?P<option>{options})\b|(?P<phrase>{phrases})", reworded, detail)


def printable(text: str) -> str:
    """Escape the control characters of a user's text, so that it stays one line and cannot steer the terminal."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def show_warnings(warnings: Iterable[Notice | answers.Notice]) -> None:
    for warning in warnings:
        say(f"Warning: {as_flags(warning.detail)}")
