"""An upload's bytes as text."""

import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO

import charset_normalizer

from ..errors import InvalidError, Notice
from ..limits import Limits

ENCODINGS = ["utf_8", "utf_16", "cp1252"]
BLOCK = 2**20
GZIP_MAGIC = b"\x1f\x8b"


def starts_with(file: IO[bytes], magic: bytes) -> bool:
    file.seek(0)
    head = file.read(len(magic))
    file.seek(0)
    return head == magic


def check_unpacked(size: int, limits: Limits) -> None:
    if size > limits.max_body_bytes:
        raise limits.refusal("max_body_bytes", "Unpacked, the upload is too large", "Send it in parts.")


@contextmanager
def inflated(file: IO[bytes], limits: Limits) -> Iterator[IO[bytes]]:
    if not starts_with(file, GZIP_MAGIC):
        yield file
        return
    with TemporaryFile() as plain, gzip.GzipFile(fileobj=file, mode="rb") as packed:
        try:
            while block := packed.read(BLOCK):
                plain.write(block)
                check_unpacked(plain.tell(), limits)
        except (gzip.BadGzipFile, EOFError, zlib.error) as error:
            raise InvalidError("bad_gzip", f"The gzip data is damaged or cut short: {error}.") from None
        plain.seek(0)
        yield plain


def _first_telling_block(file: IO[bytes]) -> bytes:
    """Give the first block that is not all ASCII, which tells the encodings apart. It ends between characters."""
    block = bytearray(next((block for block in iter(lambda: file.read(BLOCK), b"") if not block.isascii()), b""))
    while block and (len(block) % 2 or block[-1] > 127) and (more := file.read(1)):
        block += more
    return bytes(block)


@contextmanager
def decoded(file: IO[bytes], encoding: str | None, notices: list[Notice]) -> Iterator[IO[str]]:
    if encoding is None:
        # No threshold: odd-looking text is still UTF-8 if it decodes as that.
        matches = charset_normalizer.from_bytes(
            _first_telling_block(file), cp_isolation=ENCODINGS, threshold=float("inf"), preemptive_behaviour=False
        )
        possible = [name for match in matches for name in match.could_be_from_charset]
        encoding = min(possible, key=ENCODINGS.index, default="utf_8")
        file.seek(0)
        if encoding == "cp1252":
            detail = "The file is not UTF-8, so it was read as Windows-1252. If letters look wrong, set encoding."
            notices.append(Notice("encoding_assumed", detail))
    is_utf8 = encoding.lower().replace("_", "").replace("-", "") == "utf8"
    text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else encoding, newline="")
    try:
        yield text
    except UnicodeError as error:
        reason = getattr(error, "reason", error)
        detail = f"The file cannot be read as {encoding} ({reason}). Save it as UTF-8, or set encoding."
        raise InvalidError("bad_encoding", detail) from None
    finally:
        text.detach()
