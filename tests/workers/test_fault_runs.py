import pytest

from benchmarks import faults, load
from tests.servers import require

# Every kind of victim dies here. `scripts/faults` kills each of them on both databases.
VICTIMS = {"sqlite": ("api", "worker's child", "worker and child"), "postgresql": ("api", "redis", "worker")}


@pytest.mark.parametrize("database", VICTIMS)
def test_random_kills_lose_nothing(request, server, tmp_path, database):
    require("redis-server")
    url = request.getfixturevalue("postgres").new_database() if database == "postgresql" else ""
    tally = faults.run(tmp_path, url, undisturbed=server, kills=3, seed=0, among=VICTIMS[database])
    assert tally["writes"] and tally["equal results"] and tally["killed api"] == 1


def test_fifty_clients_get_no_5xx(each_server):
    statuses, health_checks, _ = load.run(each_server, clients=50, seconds=2)
    assert max(statuses) < 400 and health_checks
