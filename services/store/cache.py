"""Arrays derived from a pool, in files named by their content. Any of them may be deleted at any time."""

import io
import logging
import os
import shutil
import uuid
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import xxhash

from entropick.services.store.outages import has_room

log = logging.getLogger(__name__)

Arrays = dict[str, np.ndarray]
SEAL_BYTES = 8


def content_key(*parts: str | np.ndarray) -> str:
    digest = xxhash.xxh3_128()
    for part in parts:
        data = part.encode() if isinstance(part, str) else part.tobytes()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack(data: bytes) -> Arrays:
    with np.load(io.BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)


def _seal(key: str, data: bytes) -> bytes:
    """Ends each file, so that one which is damaged, or is under another's name, is a miss."""
    return xxhash.xxh3_64_digest(data, xxhash.xxh3_64_intdigest(key.encode()))


@dataclass(frozen=True)
class Cache:
    """With no folder, nothing is kept."""

    folder: Path | None = None

    def get(self, key: str) -> Arrays | None:
        if self.folder is None:
            return None
        try:
            stored = (self.folder / key).read_bytes()
            os.utime(self.folder / key)  # the least recently used go first
        except OSError:
            return None
        data, seal = stored[:-SEAL_BYTES], stored[-SEAL_BYTES:]
        return unpack(data) if seal == _seal(key, data) else None

    def has(self, key: str) -> bool:
        return self.folder is not None and (self.folder / key).exists()

    def put(self, key: str, arrays: Arrays) -> None:
        if self.folder is None:
            return
        draft = self.folder / f"{key}.{uuid.uuid4().hex}"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if has_room(self.folder, len(data := pack(arrays))):
                draft.write_bytes(data + _seal(key, data))
                draft.replace(self.folder / key)
        except OSError as error:
            log.warning("A cache file was not written: %s", error)
            with suppress(OSError):
                draft.unlink()

    def get_or_compute(self, key: str, compute: Callable[[], Arrays]) -> Arrays:
        arrays = self.get(key)
        if arrays is None:
            arrays = compute()
            self.put(key, arrays)
        return arrays

    def clear(self) -> None:
        if self.folder is not None:
            shutil.rmtree(self.folder, ignore_errors=True)
