import pytest

from tests.endless import ITEMS
from tests.samples import QUICK, reviews
from tests.servers import Server, until


def test_only_new_items_are_tokenized_and_warm_equals_cold(server):
    pool_id = server.pool(reviews(60) + reviews(200, labeled=False))
    cache = server.data_dir / "cache" / pool_id
    server.select(pool_id, size=5)
    before = {file: file.stat().st_ino for file in cache.iterdir()}
    server.call("POST", f"/v1/pools/{pool_id}/items", json={"items": reviews(50, labeled=False, prefix="n")})
    server.label(pool_id, {"u0": "pos"})
    warm = server.select(pool_id, size=20)
    assert {file: file.stat().st_ino for file in before} == before

    for file in cache.iterdir():
        file.write_bytes(file.read_bytes()[:-40])
    assert server.select(pool_id, size=20)["items"] == warm["items"]


def test_caches_and_models_stay_within_their_bounds(tmp_path):
    with Server(tmp_path, ENTROPICK_MAX_CACHE_BYTES="20000", ENTROPICK_MODELS_KEPT="2") as server:
        pool_id = server.pool(reviews(30) + reviews(900, labeled=False))
        ids = [server.select(pool_id, size=1, model={"seed": seed})["model"]["id"] for seed in (0, 1, 0, 2)]
        assert [server.http.get(f"/v1/models/{model_id}").status_code for model_id in ids] == [200, 404, 200, 200]
        (tmp_path / "cache/pool_deleted_elsewhere").mkdir()
        until(lambda: not (tmp_path / "cache/pool_deleted_elsewhere").exists())
        until(lambda: 0 < sum(file.stat().st_size for file in tmp_path.glob("cache/*/*")) <= 20_000)


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"", lambda data: data[: len(data) // 2], lambda data: data[:300] + bytes(64) + data[364:]],
    ids=["emptied", "cut", "overwritten"],
)
def test_a_damaged_cache_is_rebuilt(server, damage):
    pool_id = server.pool(ITEMS)
    picks = server.select(pool_id, size=5, model=QUICK)["items"]
    files = {file: file.read_bytes() for file in (server.data_dir / "cache" / pool_id).iterdir()}
    for file, data in files.items():
        file.write_bytes(damage(data))
    assert server.select(pool_id, size=5, model=QUICK)["items"] == picks
    assert files and all(file.read_bytes() != damage(data) for file, data in files.items())
