"""Arrays derived from a pool, in files that are named by their content. Any of them may be deleted at any time."""

import logging
import os
import shutil
import uuid
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import xxhash

from entropick.prediction.arrays import Arrays as Arrays
from entropick.prediction.arrays import pack as pack
from entropick.prediction.arrays import unpack as unpack

from .disk import has_room

log = logging.getLogger(__name__)

CHECKSUM_BYTES = 8


def content_key(*contents: str | np.ndarray) -> str:
    digest = xxhash.xxh3_128()
    for content in contents:
        data = content.encode() if isinstance(content, str) else content.tobytes()
        digest.update(len(data).to_bytes(8))
        digest.update(data)
    return digest.hexdigest()


def _checksum(key: str, data: bytes) -> bytes:
    """Every file ends with this, so that a file which is damaged, or has another's name, counts as missing."""
    return xxhash.xxh3_64_digest(data, seed=xxhash.xxh3_64_intdigest(key.encode()))


@dataclass(frozen=True)
class Cache:
    """A cache with no folder keeps nothing."""

    folder: Path | None = None
    # What workers on other machines computed for the running job. It is copied into the folder when it is read.
    from_other_workers: Mapping[str, Arrays] = field(default_factory=dict)

    def has(self, key: str) -> bool:
        in_folder = self.folder is not None and (self.folder / key).exists()
        return in_folder or key in self.from_other_workers

    def get(self, key: str) -> Arrays | None:
        arrays = self._read(key)
        if arrays is None and key in self.from_other_workers:
            arrays = self.from_other_workers[key]
            self.put(key, arrays)
        return arrays

    def _read(self, key: str) -> Arrays | None:
        if self.folder is None:
            return None
        try:
            stored = (self.folder / key).read_bytes()
            os.utime(self.folder / key)  # The files that were used longest ago are deleted first.
        except OSError:
            return None
        data, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:]
        return unpack(data) if checksum == _checksum(key, data) else None

    def put(self, key: str, arrays: Arrays) -> None:
        if self.folder is None:
            return
        data = pack(arrays)
        draft = self.folder / f"{key}.{uuid.uuid4().hex}"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            if has_room(self.folder, len(data)):
                draft.write_bytes(data + _checksum(key, data))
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
