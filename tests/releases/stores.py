"""The stores that releases made, ready for today's service to open."""

import gzip
import json
import subprocess
from pathlib import Path

from tests.servers import find_program

RELEASES = Path(__file__).parent


def sqlite_store(folder, release="eeeaa0a"):
    folder.mkdir(exist_ok=True)
    file = folder / "entropick.db"
    file.write_bytes(gzip.decompress((RELEASES / release / "sqlite.db.gz").read_bytes()))
    return file


def postgresql_store(postgres, release="eeeaa0a"):
    """The URL of a new database that holds the release's dump."""
    url = postgres.new_database()
    dump = gzip.decompress((RELEASES / release / "postgresql.sql.gz").read_bytes())
    subprocess.run([find_program("psql"), "--set=ON_ERROR_STOP=1", url], input=dump, check=True, capture_output=True)
    return url


def recording(release, database):
    """The `answers` that the release gave from its store, and the results of the jobs that it left `unfinished`."""
    return json.loads(gzip.decompress((RELEASES / release / f"{database}.json.gz").read_bytes()))
