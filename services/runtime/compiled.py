"""Compile a loop with Numba, for work on single bytes and words that NumPy can only do in many passes."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

import numba
from xxhash import xxh32_hexdigest

Loop = TypeVar("Loop", bound=Callable)


def compiled(loop: Loop) -> Loop:
    """Turn a function into machine code that lets other threads run. The first call compiles and caches it."""
    # Numba writes a cache's index before its code. Under an unchanged name, an upgrade could find the old code.
    source = Path(loop.__code__.co_filename).read_bytes()
    loop.__qualname__ += "_" + xxh32_hexdigest(source)
    dispatcher = numba.njit(loop, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # Numba raises this if it can write to no folder.
        dispatcher.enable_caching()
    return dispatcher
