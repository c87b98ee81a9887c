"""The luck of a loop's checks and second opinions."""

from itertools import cycle

import pytest

from benchmarks.pools import open_store
from benchmarks.quality.finishing import Project
from entropick.services.jobs.selection.job import SelectionJob
from entropick.services.labels.entries import NewLabels
from entropick.services.pools import editing
from tests.samples import reviews


def draws_of_a_new_pool(store):
    """Give the texts that went to a second person while two people taught the model, and the first checks."""
    project, answered, doubles = Project(store, reviews(800), seed=0, model={}), set(), []
    for name in cycle("ab"):
        _, batch = project.run(SelectionJob, size=50, purpose="finish", annotator=name)
        doubles += [item_id for item_id in batch.ids if item_id in answered]
        if batch.progress.stage != "teach":
            return doubles, [item_id for item_id in batch.ids if item_id not in answered]
        answered |= set(batch.ids)
        labels = [{"id": item_id, "label": project.truth[item_id]} for item_id in batch.ids]
        editing.set_labels(store, project.pool_id, NewLabels.model_validate({"labels": labels, "annotator": name}))


@pytest.mark.parametrize("is_seeded", [False, True])
def test_draws_differ_from_pool_to_pool_unless_the_operator_sets_a_seed(tmp_path, monkeypatch, is_seeded):
    if not is_seeded:
        monkeypatch.delenv("ENTROPICK_DRAW_SEED")
    store = open_store(tmp_path, encoder=False)
    (doubles, checks), (other_doubles, other_checks) = draws_of_a_new_pool(store), draws_of_a_new_pool(store)
    assert (doubles == other_doubles) == is_seeded
    assert (checks == other_checks) == is_seeded
