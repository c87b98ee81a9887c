"""Ask for batch after batch, until a pool is done."""

import time
from collections.abc import Callable, Generator
from contextlib import suppress

from . import answers
from .results import Selection
from .transport import ServiceError, Transport

BAR_FORMAT = "{desc:<12}{percentage:3.0f}% |{bar:30}| {n_fmt} of about {total_fmt} answers"
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 5.0


def batches_until_done(client: Transport, select: Callable[[], Selection]) -> Generator[Selection, None, None]:
    """`select` runs one selection for purpose `finish`."""
    pause = FIRST_PAUSE_SECONDS
    with client.progress_bar(total=1, desc="starting", bar_format=BAR_FORMAT) as bar:
        while True:
            batch = select()
            progress = batch.result.progress
            assert progress is not None
            bar.n, bar.total = progress.answers, progress.answers + progress.answers_left.estimate
            bar.set_description_str(progress.stage if batch or progress.done else "waiting")
            if batch:
                yield from _released_if_abandoned(batch)
                pause = FIRST_PAUSE_SECONDS
            elif progress.done:
                return
            else:
                _refuse_to_wait_in_vain(progress)
                time.sleep(pause)
                pause = min(2 * pause, LONGEST_PAUSE_SECONDS)


def _released_if_abandoned(batch: Selection) -> Generator[Selection, None, None]:
    try:
        yield batch
    except BaseException:
        # The hold ends by itself, so a lost service or a closed client (RuntimeError) is not worth another error.
        with suppress(ServiceError, RuntimeError):
            batch.release()
        raise


def _refuse_to_wait_in_vain(progress: answers.PoolProgress) -> None:
    for warning in progress.warnings:
        if warning.code == "needs_another_person":
            raise ServiceError(warning.code, warning.detail, params=warning.params)
