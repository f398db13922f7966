import subprocess
import sys
from datetime import timedelta

import psutil
import pytest

from core.casework.datasets import datasets
from core.errors import InputError
from core.jobs import jobs, workers
from core.jobs.runner import CRASHED
from core.storage import schema
from core.storage.workspace import open_workspace
from tests import ROOT
from tests.core.storage.filling import add_dataset
from tests.services import redis, wait_until


class Queue:
    def __init__(self, workspace):
        self.workspace = workspace

    def start(self, work, **arguments):
        job_id = jobs.submit(self.workspace, f"tests.core.jobs.job_work:{work}", arguments, "analyst")
        workers.wake_runner(self.workspace)
        return job_id

    def state(self, job_id):
        return jobs.job_state(self.workspace, job_id, "analyst")

    def ending(self, job_id):
        wait_until(lambda: self.state(job_id).status not in jobs.ACTIVE, "the job ends")
        return self.state(job_id).status, self.state(job_id).outcome

    def process(self, job_id):
        wait_until(lambda: self.state(job_id).share_done == 0.5, "the job reports progress")
        return psutil.Process(int(self.state(job_id).step))


@pytest.fixture
def queue(any_workspace, tmp_path):
    """With Redis, served by a real worker that has a folder of its own."""
    if any_workspace.redis_url is None:
        yield Queue(any_workspace)
        return
    worker = subprocess.Popen([sys.executable, "cli.py", "worker", "--workspace", tmp_path / "worker"], cwd=ROOT)
    try:
        wait_until(lambda: workers.worker_answers(any_workspace), "the worker answers")
        yield Queue(any_workspace)
    finally:
        worker.kill()
        worker.wait()


def test_jobs_end_with_a_result_or_a_sentence(queue):
    job_id = queue.start("add", terms=[1, 2])
    assert queue.ending(job_id) == (jobs.DONE, 3)
    assert queue.workspace.setting("added in") != psutil.Process().pid
    assert jobs.job_state(queue.workspace, job_id, "someone else").outcome is None
    assert queue.ending(queue.start("fail", how="input")) == (jobs.FAILED, "No row has a date; choose the date column.")
    assert queue.ending(queue.start("fail", how="crash")) == (jobs.FAILED, CRASHED)
    status, sentence = queue.ending(queue.start("fail", how="fault"))
    assert (status, "KeyError" in sentence, "26-004417" in sentence) == (jobs.FAILED, True, False)


def test_jobs_beyond_the_limit_wait_and_a_cancelled_one_makes_room(queue):
    dataset_id = add_dataset(queue.workspace)
    first, second = queue.start("wait_for_setting"), queue.start("wait_for_setting", dataset_id=dataset_id)
    third = queue.start("wait_for_setting")
    processes = [queue.process(first), queue.process(second)]
    assert queue.state(third) == jobs.JobState(jobs.WAITING, waiting_behind=2)

    jobs.cancel(queue.workspace, first, "someone else")
    assert queue.state(first).status == jobs.RUNNING
    jobs.cancel(queue.workspace, first, "analyst")
    datasets.delete_dataset(queue.workspace, dataset_id)
    wait_until(lambda: not any(process.is_running() for process in processes), "both processes are killed")
    assert queue.ending(first) == queue.ending(second) == (jobs.CANCELLED, None)

    queue.workspace.set_setting("go on", True)
    assert queue.ending(third) == (jobs.DONE, "released")


def test_a_job_waits_for_its_running_twin_and_others_pass_it(queue):
    first, twin = queue.start("wait_for_setting"), queue.start("wait_for_setting")
    assert queue.ending(queue.start("add", terms=[1, 2])) == (jobs.DONE, 3)
    assert [queue.state(job).status for job in (first, twin)] == [jobs.RUNNING, jobs.WAITING]
    queue.workspace.set_setting("go on", True)
    assert queue.ending(first) == queue.ending(twin) == (jobs.DONE, "released")


def test_the_queue_is_bounded(workspace):
    for _ in range(jobs.MAX_WAITING):
        jobs.submit(workspace, "tests.core.jobs.job_work:add", {}, "analyst")
    with pytest.raises(InputError, match="20 jobs are already waiting"):
        jobs.submit(workspace, "tests.core.jobs.job_work:add", {}, "analyst")


def test_jobs_are_given_up_only_when_their_runner_falls_silent(any_workspace, monkeypatch):
    queue = Queue(any_workspace)
    running, waiting = (jobs.submit(any_workspace, "tests.core.jobs.job_work:add", {}, "analyst") for _ in range(2))
    jobs.claim_next(any_workspace)
    jobs.post_progress(any_workspace, running, 0.5, "Working")
    monkeypatch.setattr(jobs, "now", lambda: schema.now() + timedelta(minutes=1))
    assert [queue.state(job).status for job in (running, waiting)] == [jobs.RUNNING, jobs.WAITING]
    any_workspace.cache.remove("jobs")
    assert "server or worker" in queue.state(running).outcome
    assert "No worker" in queue.state(waiting).outcome
    assert jobs.claim_next(any_workspace) is None


def test_a_stopped_redis_is_reported(tmp_path):
    with redis() as url:
        workspace = open_workspace(tmp_path, redis_url=url)
        assert not workers.worker_answers(workspace)
    assert not workers.worker_answers(workspace)
    with pytest.raises(InputError, match="check that Redis is running"):
        workers.wake_runner(workspace)
