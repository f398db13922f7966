"""The manager behind Dash's background callbacks.

Dash's own two start a process for every call, with no limit, and cannot tell a crash from a cancellation. This one
hands jobs to the workspace's queue instead, which runs on diskcache or, with Redis, on Celery.
"""

from collections.abc import Callable
from typing import Any

import flask
from dash.background_callback.managers import BaseBackgroundCallbackManager

from components.server.access import current_user
from core.jobs import jobs
from core.storage.workspace import current_workspace
from core.words import counted

_NO_JOB = "none"


class JobManager(BaseBackgroundCallbackManager):
    """For callbacks whose one input is a job's id, which also serves as Dash's key and handle for it."""

    def build_cache_key(self, fn: Callable, args: list, *_: Any, **__: Any) -> str:
        return str(args[0] or _NO_JOB)

    def make_job_fn(self, fn: Callable, progress: bool, key: str | None = None) -> Callable:
        return fn

    def call_job_fn(self, key: str, job_fn: Callable, args: list, context: Any) -> str:
        if _state(key).status == jobs.WAITING:
            job_fn(key)
        return key

    def terminate_job(self, job: str) -> None:
        jobs.cancel(current_workspace(), job, current_user().name)

    def job_running(self, job: str) -> bool:
        # Every way of ending has a result, so Dash is never to give up between two looks at the job.
        return True

    def get_progress(self, key: str) -> list | None:
        state = _state(key)
        if state.status == jobs.WAITING and state.waiting_behind:
            return [0, f"Queued behind {counted(state.waiting_behind, 'other job')}"]
        return [round(100 * state.share_done), state.step] if state.status == jobs.RUNNING else None

    def get_result(self, key: str, job: str) -> Any:
        state = _state(key)
        if state.status in jobs.ACTIVE:
            return self.UNDEFINED
        return {"job": key, "status": state.status, "outcome": state.outcome}

    def get_updated_props(self, key: str) -> dict:
        return {}


def _state(job_id: str) -> jobs.JobState:
    """Read once for each request, though Dash asks for progress and result apart."""
    states = flask.g.setdefault("job_states", {})
    if job_id not in states:
        states[job_id] = jobs.job_state(current_workspace(), job_id, current_user().name)
    return states[job_id]


manager = JobManager(cache_by=None)
