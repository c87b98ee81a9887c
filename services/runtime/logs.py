"""Log lines that say which request or job they belong to, and never hold a user's text."""

import logging
import traceback
from contextvars import ContextVar
from typing import Any

# The id of the request or the job that is being worked on.
subject: ContextVar[str] = ContextVar("subject", default="-")


class Formatter(logging.Formatter):
    def __init__(self) -> None:
        super().__init__("%(asctime)s %(levelname)s [%(subject)s] %(name)s: %(message)s")

    def format(self, record: logging.LogRecord) -> str:
        record.subject = subject.get()
        return super().format(record)

    def formatException(self, info: Any) -> str:
        """Return the error's place and type. Its message is left out, because it may quote a text."""
        return f"Traceback:\n{''.join(traceback.format_tb(info[2]))}{type(info[1]).__name__}"


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(Formatter())
    logging.basicConfig(level=logging.WARNING, handlers=[handler])
    logging.getLogger("entropick").setLevel(logging.INFO)
