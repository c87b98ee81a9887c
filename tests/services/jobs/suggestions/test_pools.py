"""Which of a pool's texts the LLM sees, also while people change the pool."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from entropick.services.jobs.following import get_job
from entropick.services.labels.entries import NewLabels
from entropick.services.operations import erasing
from entropick.services.pools import editing
from tests.samples import reviews, texts, true_class

UNLABELED = reviews(12, labeled=False)


@contextmanager
def in_the_middle_of(service, llm, job_id):
    """One answer is stored, and four requests are in flight."""
    llm.reset(passes=1)
    with ThreadPoolExecutor() as threads:
        run = threads.submit(service.run, job_id)
        llm.wait_for(lambda: len(llm.calls) == 5)
        try:
            yield
        finally:
            llm.open()
    assert run.result().status == "succeeded"


def delete(service, pool_id, *ids):
    editing.delete_items(service.store, pool_id, editing.ItemIds(ids=ids), None)


def test_only_open_texts_are_asked_about_and_only_teaching_labels_are_examples(service, llm):
    items = [
        {"text": "great example", "label": "pos"},
        {"text": "awful example", "label": "neg"},
        {"text": "great check", "label": "pos", "split": "validation"},
        {"text": "great check", "label": "pos"},
        {"text": "dreary and hidden", "label": "secret class", "split": "candidate"},
        {"text": "great and skipped", "split": "skipped"},
        {"text": "great and suggested", "suggestion": "neg"},
        {"text": " "},
        {"text": "lovely and open"},
    ]
    result = service.result(service.pool(items, classes=None))
    assert (sorted(llm.texts), result.suggested, result.left) == (["dreary and hidden", "lovely and open"], 2, 0)
    instructions, *examples, _ = (message["content"] for message in llm.calls[0].body["messages"])
    assert "secret" not in instructions and sorted(examples[::2]) == ["awful example", "great example"]


def test_the_prompt_has_the_descriptions_and_the_guidelines(service):
    pool_id = service.pool(texts("great"))
    changes = editing.PoolChanges(guidelines="Irony is negative.", class_descriptions={"pos": "They liked it."})
    editing.change_pool(service.store, pool_id, changes, None)
    instructions = service.result(pool_id, estimate=True).prompt[0].content
    assert "Irony is negative." in instructions and '"pos": They liked it.' in instructions


def test_answers_in_flight_follow_a_renaming(service, llm):
    pool_id = service.pool(UNLABELED)
    with in_the_middle_of(service, llm, service.start(pool_id, max_items=5)):
        swap = [{"pos": "good"}, {"neg": "pos"}]
        for renaming in swap:
            editing.change_pool(service.store, pool_id, editing.PoolChanges(rename_classes=renaming), None)
    renamed = {item["id"]: {"pos": "good", "neg": "pos"}[true_class(item["text"])] for item in UNLABELED}
    labels = {item_id: label for item_id, (label, _) in service.suggestions(pool_id).items()}
    assert len(labels) == 5 and labels.items() <= renamed.items()


def test_what_is_edited_deleted_or_labeled_meanwhile_is_left_alone(service, llm):
    pool_id, id_of = service.pool(UNLABELED), {item["text"]: item["id"] for item in UNLABELED}
    with in_the_middle_of(service, llm, job_id := service.start(pool_id, max_items=100)):
        in_flight = [id_of[text] for text in llm.texts[1:]]
        to_come = [item_id for text, item_id in id_of.items() if text not in llm.texts]
        delete(service, pool_id, in_flight[0], to_come[0])
        edits = [{"id": item_id, "text": "another text"} for item_id in (in_flight[1], to_come[1])]
        editing.change_items(service.store, pool_id, editing.ItemChanges(items=edits), None)
        editing.set_labels(service.store, pool_id, NewLabels(labels=[{"id": to_come[2], "label": "pos"}]))
    assert service.suggestions(pool_id).keys() == set(id_of.values()) - {*in_flight[:2], *to_come[:3]}
    result = get_job(service.store, job_id).result
    assert (len(llm.calls), result.suggested, result.left) == (9, 7, 2)


def test_a_deleted_example_is_erased_and_no_longer_sent(service, llm, monkeypatch):
    for name in ("DELAY_SECONDS", "GRACE_SECONDS"):
        monkeypatch.setattr(erasing, name, 0)
    pool_id = service.pool([{"id": "private", "text": "great zanzibar", "label": "pos"}, *UNLABELED])
    estimate = service.job(pool_id, estimate=True)
    assert estimate.result.prompt[1].content == "great zanzibar"
    with in_the_middle_of(service, llm, service.start(pool_id, max_items=100)):
        delete(service, pool_id, "private")
        assert erasing.erase_traces(service.store)
    assert ["zanzibar" in str(call.body) for call in llm.calls] == [True] * 5 + [False] * 7
    assert get_job(service.store, estimate.id).result.prompt[1].content == "(a deleted text)"
    assert service.has_stored(UNLABELED[0]["text"]) and not service.has_stored("zanzibar")
