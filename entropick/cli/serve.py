"""`entropick serve` and `entropick worker`. Their heavy imports wait until they run."""

import os
import socket
from pathlib import Path

import click

from entropick.cli.imports import importing
from entropick.cli.settings import allow_encoder_flag, data_dir_flag, llm_flags, settings_for
from entropick.cli.terminal import say
from entropick.services.runtime.logs import start_logging


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", default=8000, show_default=True, type=click.IntRange(0, 65535), help="0 takes a free one.")
@data_dir_flag
@click.option("--workers", default=1, show_default=True, type=click.IntRange(0), help="0 is the API alone.")
@click.option(
    "--quick-workers",
    type=click.IntRange(0),
    envvar="ENTROPICK_QUICK_WORKERS",
    show_envvar=True,
    help="More workers, which only take people's batches. [default: 1, or 0 for the API alone]",
)
@click.option(
    "--allow-no-key", is_flag=True, help="Listen beyond loopback with no API key. Anyone there can then call."
)
@allow_encoder_flag
@llm_flags
def serve(
    host: str,
    port: int,
    data_dir: Path | None,
    workers: int,
    quick_workers: int | None,
    allow_no_key: bool,
    **_: object,
) -> None:
    """Run the API, the queue and the workers, and restart any of them that dies.

    Ctrl-C or SIGTERM stops them all, and a job that was running goes back to the queue.
    """
    with importing():
        from entropick.cli.supervisor import supervise

    start_logging()
    settings = settings_for(data_dir)
    settings.allow_no_key |= allow_no_key
    supervise(settings, host, port, workers, min(workers, 1) if quick_workers is None else quick_workers)


@click.command()
@data_dir_flag
@click.option("--check", is_flag=True, help="Start none: fail unless a worker is alive on this host.")
@click.option("--quick", is_flag=True, help="Take only people's batches, so that those never wait for a long job.")
@allow_encoder_flag
@llm_flags
def worker(data_dir: Path | None, check: bool, quick: bool, **_: object) -> None:
    """Run one more worker.

    On another machine, set ENTROPICK_DATABASE_URL and ENTROPICK_REDIS_URL. Beside `entropick serve`, give it the
    same data folder.
    """
    with importing():
        from entropick.cli.private_redis import running_url
        from entropick.cli.startup import opened_store, require_redis
        from entropick.workers.queues import open_queue

    start_logging()
    if quick:
        os.environ["ENTROPICK_QUICK_ONLY"] = "true"
    settings = settings_for(data_dir)
    settings.redis_url = settings.redis_url or running_url(settings.data_dir)
    if check:
        if socket.gethostname() not in [name.rpartition(".")[0] for name in open_queue(settings).live_workers() or []]:
            raise click.ClickException("No worker is alive on this host.")
        return
    click.get_current_context().with_resource(opened_store(settings)).engine.dispose()
    if settings.redis_url:
        require_redis(settings.redis_url)
        os.environ["ENTROPICK_REDIS_URL"] = settings.redis_url
    elif "ENTROPICK_SUPERVISED" not in os.environ:
        say("No Redis was found, so this worker takes its jobs straight from the database.")

    with importing():
        from entropick.workers.main import work

    work()
