"""Loops over single bytes, words and windows, which NumPy can only do in many passes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numba
from xxhash import xxh32_hexdigest

Loop = TypeVar("Loop", bound=Callable)


def compiled(loop: Loop) -> Loop:
    """As machine code that lets other threads run. It is compiled at its first call, and then kept on disk."""
    # Numba writes a cache's index before its code, so under an old name, an upgrade could find the old code.
    loop.__qualname__ += "_" + xxh32_hexdigest(Path(loop.__code__.co_filename).read_bytes())
    dispatcher = numba.njit(loop, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # no folder can be written to
        dispatcher.enable_caching()
    return dispatcher
