"""An upload's bytes as text."""

import codecs
import gzip
import io
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tempfile import TemporaryFile
from typing import IO, Any

import chardet

from ..errors import InvalidError, Notice
from ..limits import Limits

# With more candidates, such as Windows-1251 or Korean, short Western files are sometimes taken for those.
ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "gb18030", "cp932"]
DETECTED_BYTES = 64 * 2**20
BLOCK, SMALL_BLOCK = 2**20, 2**16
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
            raise InvalidError("bad_gzip", f"The gzip data is damaged or cut short: {error}.", reason=error) from None
        plain.seek(0)
        yield plain


def _detect(file: IO[bytes], byte_count: int) -> Any:
    found = chardet.detect(file.read(byte_count + 1), max_bytes=byte_count, include_encodings=[*ENCODINGS, "ascii"])
    file.seek(0)
    return found


def _is_large_and_utf8(file: IO[bytes]) -> bool:
    """This spares chardet all but the start of the usual large file."""
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    if size <= BLOCK or _detect(file, SMALL_BLOCK)["encoding"] not in ("ascii", "utf-8"):
        return False
    decoder = codecs.getincrementaldecoder("utf-8")()
    try:
        while file.tell() < DETECTED_BYTES and (block := file.read(SMALL_BLOCK)):
            decoder.decode(block, final=file.tell() == size)
    except UnicodeDecodeError:
        return False
    finally:
        file.seek(0)
    return True


def _detected(file: IO[bytes], warnings: list[Notice]) -> str:
    if _is_large_and_utf8(file):
        return "utf-8"
    found = _detect(file, DETECTED_BYTES)
    if found["encoding"] is None and found["mime_type"] != "application/octet-stream":
        detail = f"This is not text, but {found['mime_type']}. Send CSV, JSON, XLSX or Parquet."
        raise InvalidError("not_text", detail, media_type=found["mime_type"])
    encoding = found["encoding"] or "utf-8"  # Control characters make chardet give up, and a text may hold them.
    if not encoding.lower().startswith(("utf", "ascii")):
        detail = f"The file is not UTF-8, so it was read as {encoding}. If letters look wrong, set encoding."
        warnings.append(Notice("encoding_assumed", detail, encoding=encoding))
    return "utf-8" if encoding == "ascii" else encoding


@contextmanager
def decoded(file: IO[bytes], encoding: str | None, warnings: list[Notice]) -> Iterator[IO[str]]:
    encoding = encoding or _detected(file, warnings)
    is_utf8 = encoding.lower().replace("_", "").replace("-", "") == "utf8"
    text = io.TextIOWrapper(file, "utf-8-sig" if is_utf8 else encoding, newline="")
    try:
        yield text
    except UnicodeError as error:
        reason = getattr(error, "reason", error)
        detail = f"The file cannot be read as {encoding} ({reason}). Save it as UTF-8, or set encoding."
        raise InvalidError("bad_encoding", detail, encoding=encoding, reason=reason) from None
    finally:
        text.detach()
