"""Child processes that are restarted when they die, and never outlive their parent."""

import ctypes
import logging
import signal
import subprocess
import sys
import time
from collections.abc import Sequence
from typing import Any

log = logging.getLogger(__name__)

PR_SET_PDEATHSIG = 1
RESTART_SECONDS = 1
STOP_SECONDS = 8


_prctl = ctypes.CDLL(None).prctl if sys.platform == "linux" else None


def end_with_parent() -> None:
    """Call this in a child of the main thread: Linux signals a child when the thread that started it ends."""
    if _prctl:
        _prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def spawn(command: Sequence[str], **options: Any) -> subprocess.Popen:
    options["preexec_fn"] = end_with_parent
    # In a session of its own, Ctrl-C reaches only the parent, which stops the children in order.
    return subprocess.Popen(command, stdin=subprocess.DEVNULL, start_new_session=True, **options)


class Child:
    def __init__(self, name: str, command: Sequence[str], **options: Any) -> None:
        self._name, self._command, self._options = name, command, options
        self._start()

    def _start(self) -> None:
        self.process = spawn(self._command, **self._options)
        self._started = time.monotonic()

    def restart_if_ended(self) -> None:
        if self.process.poll() is not None and time.monotonic() - self._started > RESTART_SECONDS:
            log.warning("%s ended with status %s, and is started again", self._name, self.process.returncode)
            self._start()


def stop(children: Sequence[Child]) -> None:
    for child in children:
        child.process.terminate()
    deadline = time.monotonic() + STOP_SECONDS
    for child in children:
        try:
            child.process.wait(max(0, deadline - time.monotonic()))
        except subprocess.TimeoutExpired:
            child.process.kill()
            child.process.wait()
