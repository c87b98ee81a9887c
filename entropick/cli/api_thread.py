"""Run the API in a thread, which leaves the main one for signals and for starting children."""

import gc
import socket
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import uvicorn
from threadpoolctl import threadpool_limits

from entropick.cli.imports import importing
from entropick.services.store.engine.database import Store
from entropick.workers.queues import open_queue


class ApiServer(uvicorn.Server):
    thread: threading.Thread


@contextmanager
def api_server(store: Store, listener: socket.socket, stopping: threading.Event) -> Iterator[ApiServer]:
    # Imported this late so that the workers are starting meanwhile.
    with importing():
        from entropick.api.app import create_app
        from entropick.api.context import Service

    # Connections inherit this. Without it, every answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    threadpool_limits(1)  # After each small product, the threads of BLAS would spin on the workers' cores.
    store.settings.device = "cpu"  # The API predicts a few texts at a time, and leaves the GPU to the workers.
    app = create_app(Service(store, open_queue(store.settings), stopping))
    config = uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5, timeout_keep_alive=30)
    server = ApiServer(config)
    gc.freeze()  # An upload makes millions of objects, and each full collection would scan the libraries again.
    gc.set_threshold(20_000)  # A run of its rows is then gone again before it is ever scanned.
    server.thread = threading.Thread(target=server.run, args=([listener],), name="api", daemon=True)
    server.thread.start()
    try:
        yield server
    finally:
        server.should_exit = True
        server.thread.join()
