"""Keep an LLM's answers in a file. They cost money, and a one-off command's pool ends with the command."""

import hashlib
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

import click
from pydantic import BaseModel, Field, ValidationError

from entropick.client import Pool, ServiceError
from entropick.services.items import as_list

SAVE_SECONDS = 1
IDS_PER_REQUEST = 50  # They go into a URL.


class KeptAnswer(BaseModel):
    """One line of the file. It is found by its text, so rows may be added, moved or labeled between two runs."""

    llm: str
    text_sha256: str
    label: str | list[str]
    confidence: float | None = Field(ge=0, le=1)


class AnswerFile:
    def __init__(self, path: Path, pool: Pool) -> None:
        self.path, self._pool = path, pool
        self.saved_count = 0
        self._saved_version = 0  # Every suggestion up to this version of the pool is in the file, or came with FILE.

    def restore(self, llm: str | None) -> int:
        """Give the pool's items the kept answers of this LLM, or of any, and return how many items got one."""
        classes = set(self._pool.info.classes)
        kept = {
            answer.text_sha256: answer
            for answer in self._read()
            if llm in (None, answer.llm) and classes.issuperset(as_list(answer.label))
        }
        items = self._pool.items() if kept else ()
        found = {item.id: answer for item in items if (answer := kept.get(_digest(item.text)))}
        if found:
            labels = {item_id: answer.label for item_id, answer in found.items()}
            confidence = {item_id: answer.confidence for item_id, answer in found.items()}
            self._pool.label(labels, source="model", confidence=confidence)
        return len(found)

    def _read(self) -> Iterator[KeptAnswer]:
        lines = self.path.read_bytes().splitlines() if self.path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                yield KeptAnswer.model_validate_json(line)
            except ValidationError:
                if not _was_cut_short(line):
                    detail = f"line {number} of {self.path} is no answer of an LLM. Name another file."
                    raise click.BadParameter(detail, param_hint="--answers") from None

    @contextmanager
    def saving(self, llm: str) -> Iterator[None]:
        """Add the pool's new suggestions to the file as they come, and the last ones however the block ends."""
        self._saved_version = self._pool.info.version
        ended = threading.Event()

        def save_until_ended() -> None:
            while not ended.wait(SAVE_SECONDS):
                with suppress(ServiceError):  # The next round saves these too.
                    self._save_new(llm)

        saver = threading.Thread(target=save_until_ended, daemon=True)
        saver.start()
        try:
            yield
        finally:
            ended.set()
            saver.join()
            self._save_new(llm)

    def _save_new(self, llm: str) -> None:
        changes = list(takewhile(lambda change: change.pool_version > self._saved_version, self._pool.history()))
        ids = [change.id for change in changes if change.source == "model"]
        for start in range(0, len(ids), IDS_PER_REQUEST):
            answers = [
                KeptAnswer(
                    llm=llm,
                    text_sha256=_digest(item.text),
                    label=item.suggestion,
                    confidence=item.suggestion_confidence,
                )
                for item in self._pool.items(id=ids[start : start + IDS_PER_REQUEST])
                if item.suggestion is not None
            ]
            self._append(answers)
        if changes:
            self._saved_version = changes[0].pool_version

    def _append(self, answers: list[KeptAnswer]) -> None:
        with self.path.open("a+b") as file:
            file.seek(max(file.tell() - 1, 0))
            if file.read(1) not in (b"", b"\n"):  # A crash has cut the last line short.
                file.write(b"\n")
            file.writelines(answer.model_dump_json().encode() + b"\n" for answer in answers)
        self.saved_count += len(answers)


def _digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def _was_cut_short(line: bytes) -> bool:
    opening = b'{"llm":'
    return opening.startswith(line[: len(opening)]) and not line.endswith(b"}")
