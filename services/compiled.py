"""Loops over single bytes, words and windows, which NumPy can only do in many passes."""

from collections.abc import Callable
from typing import TypeVar

import numba

Loop = TypeVar("Loop", bound=Callable)


def compiled(loop: Loop) -> Loop:
    """As machine code that lets other threads run. It is compiled at its first call, and then kept on disk."""
    return numba.njit(loop, cache=True, nogil=True, error_model="numpy")
