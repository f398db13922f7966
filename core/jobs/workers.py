"""Waking a runner: a thread of this process or, with Redis, a Celery worker on any machine.

The message says only "there is work". Jobs are claimed from the database, so a lost message loses no job.
"""

import threading
from functools import cache
from typing import Any

from core.configuration import whole_number
from core.errors import InputError
from core.jobs.runner import work_off
from core.storage.workspace import Workspace

_TASK = "throughline.work_off"
_QUEUE = "throughline"


def jobs_at_once() -> int:
    """How many jobs one server or worker runs together."""
    return whole_number("THROUGHLINE_JOBS", 2)


def wake_runner(workspace: Workspace) -> None:
    """Have the waiting jobs run as soon as there is room."""
    if workspace.redis_url is None:
        threading.Thread(target=_work_off_in_turn, args=(workspace, _turns(workspace)), daemon=True).start()
        return
    from kombu.exceptions import OperationalError

    try:
        _celery(workspace.redis_url).send_task(_TASK, retry=False)
    except OperationalError as error:
        raise InputError("The job queue is not answering; check that Redis is running, then try again.") from error


def run_worker(workspace: Workspace) -> None:
    """Serve the Celery queue until stopped."""
    if workspace.redis_url is None:
        raise InputError("A worker needs REDIS_URL; without it the server runs jobs itself and needs no worker.")
    celery = _celery(workspace.redis_url)

    @celery.task(name=_TASK, shared=False)
    def wake() -> None:
        work_off(workspace)

    # Threads, because each only watches a job's own process.
    options = ["--pool=threads", f"--concurrency={jobs_at_once()}", "--without-mingle", "--without-gossip"]
    celery.worker_main(["--quiet", "worker", "--loglevel=WARNING", *options])


def worker_answers(workspace: Workspace) -> bool:
    """Whether a job submitted now would find a runner."""
    if workspace.redis_url is None:
        return True
    from kombu.exceptions import OperationalError
    from redis import RedisError

    try:
        return bool(_celery(workspace.redis_url).control.ping(timeout=1, limit=1))
    except (OperationalError, RedisError):
        return False


@cache
def _turns(workspace: Workspace) -> threading.Semaphore:
    return threading.Semaphore(jobs_at_once())


def _work_off_in_turn(workspace: Workspace, turns: threading.Semaphore) -> None:
    with turns:
        work_off(workspace)


@cache
def _celery(redis_url: str) -> Any:
    from celery import Celery

    celery = Celery("throughline", broker=redis_url, set_as_current=False)
    celery.conf.update(
        task_default_queue=_QUEUE,
        task_ignore_result=True,
        # A busy worker must not hold a message that an idle one could act on.
        task_acks_late=True,
        worker_prefetch_multiplier=1,
        worker_cancel_long_running_tasks_on_connection_loss=False,
        broker_connection_max_retries=None,
        broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0},
    )
    return celery
