"""Named arrays, and the bytes in which they are stored."""

import io
import threading

import numpy as np

Arrays = dict[str, np.ndarray]

# NumPy reads an array's header with `ast`, which on Python 3.11 fails now and then if two threads use it at once.
PARSING_LITERALS = threading.Lock()


def pack(arrays: Arrays) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, **arrays)  # type: ignore[arg-type]
    return buffer.getvalue()


def unpack(data: bytes) -> Arrays:
    with PARSING_LITERALS, np.load(io.BytesIO(data), allow_pickle=False) as archive:
        return dict(archive)
