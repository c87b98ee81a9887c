"""Read the files of a zip in memory, within limits. Nothing that the zip says of its own size is trusted."""

import stat
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import PurePosixPath
from typing import IO, NamedTuple

from ...errors import InvalidError, quoted
from ...limits import Limits
from ..decoding import BLOCK, check_unpacked

DIRECTORY_ENTRY = b"PK\x01\x02"
ENCRYPTED_FLAG, UTF8_NAME_FLAG = 0x1, 0x800
# zipfile unpacks bzip2 and LZMA with no bound on one read, and a few bytes of those can give gigabytes.
SAFE_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)
# What macOS and Windows put into folders. It is no part of what a person packed.
SYSTEM_NAMES = frozenset({"__MACOSX", ".DS_Store", "Thumbs.db", "desktop.ini"})


class Member(NamedTuple):
    path: PurePosixPath
    entry: zipfile.ZipInfo

    @property
    def is_link(self) -> bool:
        return stat.S_ISLNK(self.entry.external_attr >> 16)


class Archive:
    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        _check_entry_count(file, limits)
        with _as_refusal():
            self._zip = zipfile.ZipFile(file)
        self._limits, self._unpacked = limits, 0

    def members(self) -> list[Member]:
        """Return the files, without the folders and the operating system's own."""
        files = (entry for entry in self._zip.infolist() if not entry.filename.endswith(("/", "\\")))
        members = (Member(_path_of(entry), entry) for entry in files)
        return [member for member in members if member.path.name and not _is_the_systems(member.path)]

    def read(self, member: Member, most_bytes: int) -> bytes:
        """Return the file, or its first `most_bytes`."""
        name = str(member.path)
        if member.entry.flag_bits & ENCRYPTED_FLAG:
            detail = f"The zip has a password, so {quoted(name)} cannot be read. Pack it again without one."
            raise InvalidError("bad_zip", detail, file=name)
        if member.entry.compress_type not in SAFE_METHODS:
            detail = f"In the zip, {quoted(name)} is packed in an unusual way. Pack it again with the usual Deflate."
            raise InvalidError("bad_zip", detail, file=name)
        blocks, size = [], 0
        with _as_refusal(), self._zip.open(member.entry) as packed:
            while block := packed.read(min(BLOCK, most_bytes - size)):
                blocks.append(block)
                size += len(block)
                check_unpacked(self._unpacked + size, self._limits)
        self._unpacked += size
        return b"".join(blocks)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, OSError, OverflowError, ValueError):
        raise InvalidError("bad_zip", "The zip file is damaged or cut short. Pack it again.") from None


def _check_entry_count(file: IO[bytes], limits: Limits) -> None:
    """Count the entries by their marks, because zipfile loads them all before it tells how many there are."""
    count, carried = 0, b""
    file.seek(0)
    while block := file.read(BLOCK):
        count += (carried + block).count(DIRECTORY_ENTRY)
        carried = block[1 - len(DIRECTORY_ENTRY) :]  # A mark may straddle two blocks.
        if count > limits.max_zip_files:
            raise limits.refusal("max_zip_files", "The zip has too many files and folders", "Send it in parts.")
    file.seek(0)


def _path_of(entry: zipfile.ZipInfo) -> PurePosixPath:
    """macOS writes names in UTF-8 without saying so, and some Windows programs write backslashes."""
    name = entry.filename
    if not entry.flag_bits & UTF8_NAME_FLAG:
        with suppress(UnicodeError):
            name = name.encode("cp437").decode()
    return PurePosixPath(name.replace("\\", "/").lstrip("/"))


def _is_the_systems(path: PurePosixPath) -> bool:
    return not SYSTEM_NAMES.isdisjoint(path.parts) or path.name.startswith("._")
