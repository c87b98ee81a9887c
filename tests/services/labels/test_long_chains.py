"""A class that was merged into one that was merged into another, thousands of times over."""

from dataclasses import replace

import pytest

from entropick.services.items import NewClass
from entropick.services.labels import class_changes
from entropick.services.labels.classes import PoolClass
from entropick.services.limits import Limits
from entropick.services.store.contents import pools
from tests.samples import refusal, texts
from tests.server_store import store_of


def after_merges(classes, count):
    """Merge c0 into c1, that into c2, and so on, without one request for each. The last class must be c0."""
    *others, first = classes.entries
    merged = [PoolClass(f"c{n}", merged_into=len(others) + n + 1) for n in range(count)]
    last = PoolClass(f"c{count}", first.count, added=True, former_names=sorted(entry.name for entry in merged))
    return replace(classes, entries=(*others, *merged, last))


def declared(multi_label=False):
    return class_changes.declared([NewClass(name="other"), NewClass(name="c0")], Limits(), multi_label=multi_label)


def test_the_shortcut_gives_what_real_merges_do():
    classes = declared()
    for n in range(12):
        classes = class_changes.with_added(classes, [NewClass(name=f"c{n + 1}")], Limits())
        classes = class_changes.with_renamed(classes, {f"c{n}": f"c{n + 1}"})
    assert classes == after_merges(declared(), 12)


def test_each_link_of_a_chain_is_followed_once():
    class CountedEntries(tuple):
        reads = 0

        def __getitem__(self, number):
            self.reads += 1
            return super().__getitem__(number)

    classes = after_merges(declared(), 3000)
    classes = replace(classes, entries=CountedEntries(classes.entries))
    assert classes.label_table()[1] == [0, *[1] * 3001]
    assert classes.labels_with(3001) == list(range(1, 3002))
    assert classes.entries.reads < 2 * 3002


def test_a_chain_that_ends_in_a_removed_class_names_nothing():
    classes = class_changes.with_removed(after_merges(declared(), 3000), [3001])
    assert [classes.name_of(label) for label in (0, 1, 1500, 3001)] == ["other", None, None, None]


@pytest.mark.parametrize("multi_label", [False, True])
def test_a_pool_works_after_thousands_of_merges(server, multi_label):
    items = [{"id": name, "text": name, "label": name} for name in ("other", "c0")]
    pool_id = server.pool(items + texts("one", "two"), classes=["other", "c0"], multi_label=multi_label)
    with store_of(server) as store, pools.editing(store, pool_id) as edit:
        edit.save(replace(edit.pool, classes=after_merges(edit.pool.classes, 3000)))

    pool = server.label(pool_id, {"x0": "c7", "c0": "c3000"}, known_classes=True, annotator="first")
    assert pool["class_counts"] == {"other": 1, "c3000": 2}
    assert [item["id"] for item in server.items(pool_id, label="c3000")] == ["c0", "x0"]
    assert server.items(pool_id)[1]["label"] == (["c3000"] if multi_label else "c3000")
    assert server.items(server.copy_of(pool_id)) == server.items(pool_id)
    assert server.select(pool_id, size=1, strategy="random")["ids"] == ["x1"]
    assert server.change(pool_id, rename_classes={"c3000": "other"})["class_counts"] == {"other": 3}


def test_a_deeply_nested_class_is_refused(server):
    assert refusal(server.http.post("/v1/pools", params={"classes": '{"name":' + "[" * 3000}, content="text\na"))
