"""Write to the terminal."""

import re
from collections.abc import Iterable

import click

CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069]")


def printable(text: str) -> str:
    """Users' text with its control characters spelled out, so that it stays one inert line."""
    return CONTROL.sub(lambda match: ascii(match[0])[1:-1], text)


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def show_warnings(warnings: Iterable[dict[str, str]]) -> None:
    for warning in warnings:
        say(f"Warning: {warning['detail']}")
