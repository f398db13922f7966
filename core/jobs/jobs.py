"""The record of background jobs: a bounded queue in the database, with progress in the cache."""

import json
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import sqlalchemy as sa

from core.errors import InputError
from core.storage.schema import datasets, jobs, new_id, now
from core.storage.workspace import Workspace

MAX_WAITING = 20
SILENCE = timedelta(seconds=15)  # A job is given up when no runner has shown a sign of life for this long.
KEEP = timedelta(days=1)

WAITING, RUNNING, DONE, FAILED, CANCELLED = "waiting", "running", "done", "failed", "cancelled"
ACTIVE = (WAITING, RUNNING)
_LOST = {
    WAITING: "No worker took up this job; check that one is running, then try again.",
    RUNNING: "The job stopped because its server or worker did, or the disk is full; start it again.",
}


@dataclass(frozen=True)
class JobState:
    """`outcome` is the work's result when done, and a sentence when failed."""

    status: str
    outcome: Any = None
    share_done: float = 0
    step: str = ""
    waiting_behind: int = 0


def submit(workspace: Workspace, work: str, arguments: dict[str, Any], owner: str, preload: Sequence[str] = ()) -> str:
    """Queue a call of `work`, written "module:function". Deleting the dataset in its arguments cancels it."""
    job_id = new_id()
    dataset = sa.select(datasets.c.id).where(datasets.c.id == str(arguments.get("dataset_id"))).scalar_subquery()
    body = {"arguments": arguments, "preload": list(preload)}
    with workspace.transaction() as db:
        db.execute(jobs.delete().where(jobs.c.created_at < now() - KEEP, jobs.c.status.not_in(ACTIVE)))
        if sum(job.status == WAITING for job in active_jobs(workspace)) >= MAX_WAITING:
            raise InputError(f"{MAX_WAITING} jobs are already waiting; try again when some have finished.")
        db.execute(
            jobs.insert().values(id=job_id, work=work, status=WAITING, created_by=owner, dataset_id=dataset, body=body)
        )
    return job_id


def job_state(workspace: Workspace, job_id: str, owner: str) -> JobState:
    """Where a job has got to. Another person's job reads as one that does not exist."""
    queue = [job.id for job in active_jobs(workspace)]
    with workspace.reading() as db:
        job = db.execute(sa.select(jobs.c.status, jobs.c.outcome).filter_by(id=job_id, created_by=owner)).first()
    if job is None:
        return JobState(CANCELLED)
    if job.status not in ACTIVE:
        return JobState(job.status, job.outcome)
    if job_id not in queue:
        return JobState(FAILED, _LOST[job.status])
    if job.status == WAITING:
        return JobState(WAITING, waiting_behind=queue.index(job_id))
    share_done, step = _progress(workspace, job_id) or (0, "Starting")
    return JobState(RUNNING, share_done=share_done, step=step)


def active_jobs(workspace: Workspace) -> list[sa.Row]:
    """The running and waiting jobs, oldest first. Those whose runner has died are marked as failed."""
    columns = sa.select(jobs.c.id, jobs.c.status, jobs.c.created_at, jobs.c.heartbeat_at)
    since = now() - SILENCE
    with workspace.reading() as db:
        active = db.execute(columns.where(jobs.c.status.in_(ACTIVE)).order_by(jobs.c.created_at)).all()
        quiet = [job for job in active if (job.heartbeat_at or job.created_at) < since]
        if not quiet:
            return list(active)
        recent = db.scalar(sa.select(jobs.c.id).where(jobs.c.heartbeat_at >= since).limit(1))
    # Either sign of life is enough: a long write can hold up the heartbeat, and the cache can be deleted.
    reporting = {job.id for job in quiet if job.status == RUNNING and _progress(workspace, job.id)}
    queue_moves = recent or reporting
    lost = [job for job in quiet if (not queue_moves if job.status == WAITING else job.id not in reporting)]
    for job in lost:
        try:
            end(workspace, job.id, FAILED, _LOST[job.status])
        except sa.exc.OperationalError:
            break  # With the disk full they cannot be marked, but must still stop counting as active.
    return [job for job in active if job not in lost]


def claim_next(workspace: Workspace) -> sa.Row | None:
    """Take the job that has waited longest. The twin of a running job waits for it, and then finds its work cached."""
    with workspace.transaction() as db:
        alive = jobs.select().where(jobs.c.status == RUNNING, jobs.c.heartbeat_at > now() - SILENCE / 3)
        running = [(job.work, job.body) for job in db.execute(alive)]
        waiting = db.execute(jobs.select().filter_by(status=WAITING).order_by(jobs.c.created_at)).all()
        if job := next((each for each in waiting if (each.work, each.body) not in running), None):
            db.execute(jobs.update().filter_by(id=job.id).values(status=RUNNING, heartbeat_at=now()))
    return job


def is_active(workspace: Workspace, job_id: str) -> bool:
    with workspace.reading() as db:
        return db.scalar(sa.select(jobs.c.status).filter_by(id=job_id)) in ACTIVE


def beat(workspace: Workspace, job_id: str) -> None:
    """Note that the job's runner is alive."""
    with workspace.transaction() as db:
        db.execute(jobs.update().filter_by(id=job_id).values(heartbeat_at=now()))


def post_progress(workspace: Workspace, job_id: str, share_done: float, step: str) -> None:
    """Tell whoever is watching. The note lapses, so it is a sign of life too."""
    workspace.cache.put("jobs", job_id, json.dumps([share_done, step]).encode(), SILENCE.seconds)


def end(workspace: Workspace, job_id: str, status: str, outcome: Any = None) -> None:
    """Close a job, unless it is closed already, and drop its arguments."""
    with workspace.transaction() as db:
        still_active = jobs.update().where(jobs.c.id == job_id, jobs.c.status.in_(ACTIVE))
        db.execute(still_active.values(status=status, outcome=outcome, body={}))


def cancel(workspace: Workspace, job_id: str, owner: str) -> None:
    """Stop a job of one's own. Its runner notices within a moment."""
    if job_state(workspace, job_id, owner).status in ACTIVE:
        end(workspace, job_id, CANCELLED)


def _progress(workspace: Workspace, job_id: str) -> list | None:
    try:
        return json.loads(workspace.cache.get("jobs", job_id) or "null")
    except ValueError:
        return None
