"""Start the API, Redis and the workers, keep them running, and stop them in order."""

import os
import shutil
import signal
import socket
import sys
import threading
from contextlib import ExitStack

import click

from entropick.cli.api_thread import api_server
from entropick.cli.children import Child, stop
from entropick.cli.private_redis import private_redis
from entropick.cli.startup import opened_store, require_key_beyond_loopback, require_redis
from entropick.cli.terminal import say
from entropick.services.runtime.memory import keep_freed_memory
from entropick.services.settings import Settings
from entropick.workers.devices import resolve_device


def supervise(settings: Settings, host: str, port: int, workers: int, quick_workers: int) -> None:
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN or number != signal.SIGHUP:  # nohup is honoured
            signal.signal(number, lambda *_: stopping.set())
    with ExitStack() as stack:
        listener = stack.enter_context(_listen(settings, host, port))
        store = stack.enter_context(opened_store(settings))
        keep_freed_memory()
        if workers and settings.device == "cuda":
            resolve_device("cuda")
        children = []
        if settings.redis_url:
            require_redis(settings.redis_url)
        elif server := shutil.which("redis-server") or shutil.which("valkey-server"):
            settings.redis_url, redis = stack.enter_context(private_redis(server, settings.data_dir))
            children.append(redis)
        else:
            say("No Redis was found (redis-server, or ENTROPICK_REDIS_URL), so jobs run in local child processes.")

        worker_processes: list[Child] = []
        stack.callback(stop, worker_processes)
        command = [sys.executable, "-P", "-m", "entropick", "worker"]
        commands = [command] * workers + [[*command, "--quick"]] * quick_workers
        environment = os.environ | {"ENTROPICK_REDIS_URL": settings.redis_url or "", "ENTROPICK_SUPERVISED": "1"}
        worker_processes.extend(Child("A worker", each, env=environment) for each in commands)

        api = stack.enter_context(api_server(store, listener, stopping))
        address = f"[{host}]" if ":" in host else host
        click.echo(f"Entropick is serving on http://{address}:{listener.getsockname()[1]}")
        while api.thread.is_alive() and not stopping.wait(0.2):
            for child in (*children, *worker_processes):
                child.restart_if_ended()
    if not stopping.is_set():
        raise click.ClickException("The API stopped by itself. The log above says why.")


def _listen(settings: Settings, host: str, port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        address = socket.getaddrinfo(host or "0.0.0.0", port, family)[0][4]
        require_key_beyond_loopback(settings, str(address[0]))
        return socket.create_server(address, family=family, backlog=2048)
    except OSError as error:
        detail = f"Cannot listen on {host}:{port}: {error.strerror}."
        raise click.ClickException(f"{detail} Try another --host or --port.") from None
