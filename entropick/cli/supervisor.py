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

from entropick.api.app import create_app
from entropick.api.context import Service
from entropick.cli.children import Child, stop
from entropick.cli.private_redis import find_server, private_redis
from entropick.cli.startup import opened_store, require_cuda, require_redis
from entropick.cli.terminal import say
from entropick.services.memory import keep_freed_memory
from entropick.services.settings import Settings
from entropick.workers.queues import open_queue


def supervise(settings: Settings, host: str, port: int, workers: int) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup is honoured
            signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(host, port))
        store = opened_store(settings)
        stack.callback(store.engine.dispose)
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
        app = create_app(Service(store, open_queue(settings), stopping))
        api = uvicorn.Server(uvicorn.Config(app, log_config=None, timeout_graceful_shutdown=5, timeout_keep_alive=30))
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


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        raise click.ClickException(f"Cannot listen on {host}:{port}: {error.strerror}. Try another --port.") from None
    # Connections inherit this. Without it, every answer on a kept connection waits 40 ms for an ACK.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _worker_environment(settings: Settings) -> dict[str, str]:
    return {
        **os.environ,
        "ENTROPICK_REDIS_URL": settings.redis_url or "",
        "ENTROPICK_SUPERVISED": "1",
    }
