"""`entropick backup` and `entropick restore`."""

from pathlib import Path

import click

from entropick.cli.imports import importing
from entropick.cli.settings import data_dir_flag, settings_for
from entropick.cli.terminal import say
from entropick.services.errors import counted


@click.command()
@click.argument("file", type=click.Path(dir_okay=False, path_type=Path))
@data_dir_flag
@click.option("--force", is_flag=True, help="Replace FILE if it exists.")
def backup(file: Path, data_dir: Path | None, force: bool) -> None:
    """Write all pools, labels, jobs and models to FILE. The service may be running."""
    with importing():
        from entropick.services.store.engine.backups import back_up

    if not file.parent.is_dir():
        raise click.BadParameter(f"the folder {file.parent} does not exist.", param_hint="FILE")
    count = back_up(settings_for(data_dir), file, replace=force)
    say(f"{file} holds {counted(count, 'pool')}.")


@click.command()
@click.argument("file", type=click.Path(exists=True, dir_okay=False, path_type=Path))
@data_dir_flag
@click.option("--force", is_flag=True, help="Replace a store that holds data, and keep it beside the new one.")
def restore(file: Path, data_dir: Path | None, force: bool) -> None:
    """Check the backup FILE, and make it the store. Stop the service first, or name another --data-dir."""
    with importing():
        from entropick.services.store.engine import backups

    count, moved = backups.restore(settings_for(data_dir), file, replace=force)
    say(f"Restored {counted(count, 'pool')}." + (f" The store that was there is now {moved}." if moved else ""))
