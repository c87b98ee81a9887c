"""A worker that dies after it has stored its step, and before it has stored its result."""

from benchmarks.pools import open_store
from benchmarks.quality.finishing import Project
from entropick.services.jobs import running
from entropick.services.jobs.selection.job import SelectionJob
from entropick.services.jobs.selection.request import SelectionOptions
from entropick.services.jobs.starting import start_job
from entropick.services.labels.entries import NewLabels
from entropick.services.pools import editing
from entropick.services.runtime.progress import Progress
from entropick.workers.queues import open_queue
from tests.samples import reviews


def test_a_selection_that_runs_again_gives_the_same_batch_in_every_stage(tmp_path):
    store = open_store(tmp_path, encoder=False)
    project, queue, stages = Project(store, reviews(500), seed=0, model={}), open_queue(store.settings), []
    while "done" not in stages:
        job_id = start_job(store, queue, SelectionJob, project.pool_id, SelectionOptions(size=50, purpose="finish"))
        job, _ = running.claim(store, job_id, "dying", "host")
        lost = running.run_steps(store, queue, job, Progress())[0].result
        running.record_death(store, job_id, "dying", "it was killed")
        job, _ = running.claim(store, job_id, "living", "host")
        outcome, checkpoint = running.run_steps(store, queue, job, Progress())
        running.record_outcome(store, queue, job, outcome, checkpoint)

        result = outcome.result
        assert result.ids[: len(lost.ids)] == lost.ids and result.progress.completion == lost.progress.completion
        stages.append(result.progress.stage)
        labels = [{"id": item_id, "label": project.truth[item_id]} for item_id in result.ids]
        editing.set_labels(store, project.pool_id, NewLabels.model_validate({"labels": labels}))
    assert {"teach", "check"} <= set(stages) and project.outcome(job_id)["read"] < 60
