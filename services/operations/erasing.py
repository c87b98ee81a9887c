"""Remove the traces of deleted and replaced texts: their words in models and results, their caches, and their bytes."""

import time
from dataclasses import replace
from functools import cache

import numpy as np

from ..jobs.registry import JOB_KINDS
from ..models.abilities import ForgetsWords
from ..models.registry import MODEL_KINDS
from ..store.contents import erasures, pools, segments, snapshots
from ..store.contents.erasures import Erasure
from ..store.contents.pools import PoolRecord
from ..store.engine.database import Store
from ..store.labeling import loops
from ..store.work import job_arrays, jobs, models
from ..text.word_index import index_of, query_keys
from .housekeeping import drop_stale_caches

DELAY_SECONDS = 2
# A job that may have read the texts gets this long to finish, and then starts again.
GRACE_SECONDS = 20


def erase_traces(store: Store) -> bool:
    """Tell whether there were any. Every step may be repeated, so a crash in between loses nothing."""
    due = _due_erasures(store)
    if not due:
        return False
    with store.read() as connection:
        changed_pools = pools.with_ids(connection, [erasure.pool_id for erasure in due])
    for pool in changed_pools:
        _erase_words(store, pool)
        _erase_words_in_results(store, pool)
    with store.write() as connection:
        job_arrays.forget_those_of_ended_jobs(connection)
    drop_stale_caches(store)
    if erasures.rewrite_database(store):
        with store.write() as connection:
            erasures.finish(connection, due)
    return True


def _due_erasures(store: Store) -> list[Erasure]:
    """Return those whose texts no running job can still write into a cache or a model."""
    with store.read() as connection:
        noted = erasures.older_than(connection, DELAY_SECONDS)
        still_read = [erasure for erasure in noted if jobs.find_all(connection, erasures.readers_of(erasure), limit=1)]
    for erasure in still_read:
        if erasure.created_at < time.time() - GRACE_SECONDS:
            with store.write() as connection:
                jobs.restart(connection, erasures.readers_of(erasure))
    return [erasure for erasure in noted if erasure not in still_read]


def _erase_words(store: Store, pool: PoolRecord) -> None:
    """A model learned its words from the pool, so one that no text holds any more must have been erased."""
    with store.read_consistently() as connection:
        stored = [models.get(connection, model_id) for model_id in models.ids_of_pool(connection, pool.key)]
        texts = segments.load(connection, pool.key, None)
    erased = np.unique(np.concatenate([np.empty(0, np.uint64), *(model.vocabulary for model in stored)]))
    corpus = snapshots.open_corpus(store, pool, texts)
    for segment in corpus.segments:
        if len(erased):
            erased = np.setdiff1d(erased, index_of(corpus, segment).keys, assume_unique=True)

    for model in stored:
        kind, is_kept = MODEL_KINDS[model.kind], ~np.isin(model.vocabulary, erased)
        has_all_its_texts = np.isin(model.learned_texts, corpus.text_hashes).all()
        if has_all_its_texts and is_kept.all():
            continue
        with store.write() as connection:
            if has_all_its_texts and issubclass(kind, ForgetsWords):
                models.replace_arrays(connection, replace(model, arrays=kind.with_only_words(model.arrays, is_kept)))
            else:
                models.remove(connection, model)


def _erase_words_in_results(store: Store, pool: PoolRecord) -> None:
    kinds = [kind.name for kind in JOB_KINDS.values() if kind.result_has_words]
    with store.read_consistently() as connection:
        finished = jobs.succeeded(connection, pool.key, kinds)
        topic = loops.get(connection, pool.key).state.new_topic
        corpus = snapshots.open_corpus(store, pool, segments.load(connection, pool.key, None))

    @cache
    def is_erased(word: str) -> bool:
        keys = query_keys(word, corpus)
        return not any(len(index_of(corpus, segment).rows_with_all(keys)) for segment in corpus.segments)

    if erased := set(filter(is_erased, topic.words if topic else [])):
        with store.write() as connection:
            loops.forget_words(connection, pool.key, erased)
    for job in finished:
        with store.read() as connection:
            result = jobs.read_result(connection, job, JOB_KINDS[job.kind].result_type)
        if result and (cleaned := JOB_KINDS[job.kind].without_erased_words(result, is_erased)) != result:
            with store.write() as connection:
                jobs.replace_result(connection, job, cleaned)
