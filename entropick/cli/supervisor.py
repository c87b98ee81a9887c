"""Start the API, Redis and the workers, keep them running, and stop them in order."""

import gc
import os
import signal
import socket
import sys
import threading
from contextlib import ExitStack

import click
import uvicorn

from entropick.cli.children import Child, stop
from entropick.cli.private_redis import find_server, private_redis
from entropick.cli.startup import opened_store, require_cuda, require_key_beyond_loopback, require_redis
from entropick.cli.terminal import say
from entropick.services.runtime.memory import keep_freed_memory
from entropick.services.settings import Settings
from entropick.services.store.database import Store
from entropick.workers.queues import open_queue


def supervise(settings: Settings, host: str, port: int, workers: int) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup is honoured
            signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(settings, host, port))
        store = stack.enter_context(opened_store(settings))
        keep_freed_memory()
        if workers and settings.device == "cuda":
            require_cuda()
        children = []
        if settings.redis_url:
            require_redis(settings.redis_url)
        elif server := find_server():
            settings.redis_url, redis = stack.enter_context(private_redis(server, settings.data_dir))
            children.append(redis)
        else:
            say("No Redis was found (redis-server, or ENTROPICK_REDIS_URL), so jobs run in local child processes.")

        crew: list[Child] = []
        stack.callback(stop, crew)
        command = [sys.executable, "-P", "-m", "entropick", "worker"]
        crew.extend(Child("A worker", command, env=_worker_environment(settings)) for _ in range(workers))

        settings.device = "cpu"  # the API predicts a few texts at a time, and leaves the GPU to the workers
        api = _api(store, stopping)
        gc.freeze()  # an upload makes millions of objects, and each full collection would scan the libraries again
        # This thread stays the main one, for signals and for starting children.
        thread = threading.Thread(target=api.run, args=([listener],), name="api", daemon=True)
        thread.start()
        address = f"[{host}]" if ":" in host else host
        click.echo(f"Entropick is serving on http://{address}:{listener.getsockname()[1]}")
        while thread.is_alive() and not stopping.wait(0.2):
            for child in (*children, *crew):
                child.revive()
        api.should_exit = True
        thread.join()
    if not stopping.is_set():
        raise click.ClickException("The API stopped by itself. The log above says why.")


def _api(store: Store, stopping: threading.Event) -> uvicorn.Server:
    # Imported this late so that the workers are starting meanwhile.
    from entropick.api.app import create_app
    from entropick.api.context import Service

    app = create_app(Service(store, open_queue(store.settings), stopping))
    return uvicorn.Server(
        uvicorn.Config(app, log_config=None, access_log=False, timeout_graceful_shutdown=5, timeout_keep_alive=30)
    )


def _listen(settings: Settings, host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host or "0.0.0.0", port, family)[0][4]
        require_key_beyond_loopback(settings, str(address[0]))
        listener = socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        detail = f"Cannot listen on {host}:{port}: {error.strerror}."
        raise click.ClickException(f"{detail} Try another --host or --port.") from None
    # Connections inherit this. Without it, every answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _worker_environment(settings: Settings) -> dict[str, str]:
    return {
        **os.environ,
        "ENTROPICK_REDIS_URL": settings.redis_url or "",
        "ENTROPICK_SUPERVISED": "1",
    }
