"""Compile a loop with Numba, for work on single bytes and words that NumPy can only do in many passes."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from importlib.util import find_spec
from pathlib import Path
from typing import Any, TypeVar, cast

import numpy as np
from xxhash import xxh32_hexdigest

Loop = TypeVar("Loop", bound=Callable)

# Python gets through this many in less time than it takes to import Numba and load the machine code.
INTERPRETED_ELEMENTS = 60_000
HAS_NUMBA = find_spec("numba") is not None


@cache
def _machine_code(loop: Callable) -> Callable:
    import numba

    # Numba writes a cache's index before its code. Under an unchanged name, an upgrade could find the old code.
    source = Path(loop.__code__.co_filename).read_bytes()
    loop.__qualname__ += "_" + xxh32_hexdigest(source)
    dispatcher = numba.njit(loop, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # Numba raises this if it can write to no folder.
        dispatcher.enable_caching()
    return dispatcher


def compiled(loop: Loop) -> Loop:
    """Turn a function into machine code that lets other threads run. The first call compiles and caches it."""
    return cast(Loop, wraps(loop)(lambda *arguments: _machine_code(loop)(*arguments)))


def compiled_once_worthwhile(loop: Loop) -> Loop:
    """Run a loop over its first argument as plain Python, until this process has given it enough to do.

    The loop must give the same bits either way. So a small file, or a search's few words, waits for no compiler.
    Where Numba is not installed, the loop stays plain Python.
    """
    element_count = 0

    @wraps(loop)
    def run(elements: np.ndarray, *others: Any) -> Any:
        nonlocal element_count
        element_count += len(elements)
        if HAS_NUMBA and element_count > INTERPRETED_ELEMENTS:
            return _machine_code(loop)(elements, *others)
        with np.errstate(over="ignore"):  # Hashes are meant to wrap around.
            return loop(elements, *others)

    return cast(Loop, run)
