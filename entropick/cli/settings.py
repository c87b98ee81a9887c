"""The flags that become the service's settings."""

import os
from collections.abc import Callable
from pathlib import Path

import click

from entropick.services.settings import Settings

data_dir_flag = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="For the SQLite database and the caches. [default: ENTROPICK_DATA_DIR, or ~/.entropick]",
)


def _allow_encoders(_context: click.Context, _flag: click.Parameter, sources: tuple[str, ...]) -> tuple[str, ...]:
    if sources:
        # Through the environment, which workers and their jobs inherit.
        os.environ["ENTROPICK_ENCODERS"] = ",".join(dict.fromkeys([*sources, *Settings().encoder_sources]))
    return sources


allow_encoder_flag = click.option(
    "--allow-encoder",
    multiple=True,
    metavar="NAME",
    callback=_allow_encoders,
    help="A sentence encoder's folder, or its name on the Hugging Face hub, which is then fetched. Repeat for each.",
)


def _set_variable(_context: click.Context, flag: click.Parameter, value: str | None) -> str | None:
    if value is not None:
        os.environ[f"ENTROPICK_{flag.name}".upper()] = value  # Workers and their jobs inherit it.
    return value


def llm_flags(command: Callable) -> Callable:
    """The key has no flag, because every user of a machine can read a command line."""
    url = click.option(
        "--llm-url",
        metavar="URL",
        callback=_set_variable,
        help="An OpenAI-compatible server, such as http://127.0.0.1:8080/v1. Its key goes in ENTROPICK_LLM_KEY. "
        "[default: ENTROPICK_LLM_URL]",
    )
    model = click.option(
        "--llm-model", metavar="NAME", callback=_set_variable, help="The model there. [default: ENTROPICK_LLM_MODEL]"
    )
    return url(model(command))


def settings_for(data_dir: Path | None) -> Settings:
    # Through the environment, which workers and their jobs inherit.
    os.environ["ENTROPICK_DATA_DIR"] = str((data_dir or Settings().data_dir).expanduser().resolve())
    return Settings()
