"""The service of a one-off command: the API in a thread, and workers that take their jobs from a new database."""

import gc
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from tempfile import TemporaryDirectory

from entropick.cli.children import STOP_SECONDS, end_with_parent
from entropick.cli.settings import settings_for
from entropick.cli.terminal import say
from entropick.services.settings import Settings
from entropick.services.store.engine.database import Store
from entropick.services.store.schema import metadata

SHARED_STATE = ("ENTROPICK_DATABASE_URL", "ENTROPICK_REDIS_URL", "ENTROPICK_API_KEYS", "ENTROPICK_QUICK_ONLY")


@contextmanager
def temporary_service(worker_count: int) -> Iterator[str]:
    """Start a service with a store of its own, whatever the environment names, and yield its URL."""
    gc.disable()  # What the libraries make at import is no garbage, and scanning it again and again takes long.
    from entropick.cli.api_thread import api_server
    from entropick.workers.devices import resolve_device

    for name in SHARED_STATE:
        os.environ.pop(name, None)
    os.environ.setdefault("ENTROPICK_VECTORS_DIR", str(Settings().vectors_folder))
    os.environ.setdefault("ENTROPICK_WARM_UP", "false")  # Its one job loads only the libraries that it needs.
    with ExitStack() as stack:
        folder = Path(stack.enter_context(TemporaryDirectory(prefix="entropick-")))
        store = Store(settings_for(folder))
        if store.settings.device == "cuda":
            resolve_device("cuda")
        metadata.create_all(store.engine)  # This database is never opened again, so it needs no migrations.
        store.engine.dispose()  # A connection must not be used on both sides of a fork.
        stack.callback(store.engine.dispose)
        workers = [stack.enter_context(_worker(folder / "log")) for _ in range(worker_count)]

        logging.basicConfig(filename=folder / "log")
        for number in (signal.SIGTERM, signal.SIGHUP):  # Dying at once would leave the folder, and the texts in it.
            if signal.getsignal(number) != signal.SIG_IGN:
                signal.signal(number, lambda received, _: sys.exit(128 + received))
        stopping = threading.Event()
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0)))
        api = stack.enter_context(api_server(store, listener, stopping))
        gc.enable()

        def stop_without_workers() -> None:
            wait([worker.sentinel for worker in workers])
            if not stopping.is_set():
                say(f"A worker has ended:\n{(folder / 'log').read_text()[-2000:]}")
                stopping.set()
                api.should_exit = True
                api.thread.join()
                listener.close()

        threading.Thread(target=stop_without_workers, daemon=True).start()
        stack.callback(stopping.set)
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"


@contextmanager
def _worker(log_file: Path) -> Iterator[BaseProcess]:
    from entropick.workers.job_process import PROCESSES

    # A fork has this process's libraries already.
    worker = PROCESSES.Process(target=_work, args=(log_file,))
    worker.start()
    try:
        yield worker
    finally:
        worker.terminate()
        worker.join(STOP_SECONDS)
        worker.kill()


def _work(log_file: Path) -> None:
    from entropick.prediction.static_vectors import load_wordllama
    from entropick.workers.main import work

    end_with_parent()
    os.setsid()  # Ctrl-C is for the command, which then stops this.
    with log_file.open("a") as log:
        for descriptor in (1, 2):
            os.dup2(log.fileno(), descriptor)
    gc.enable()
    _ = load_wordllama().float32_table  # The default model's vectors load while the command is still starting the API.
    work()
