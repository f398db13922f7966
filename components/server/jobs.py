"""Long work, run in the background with progress, a Cancel button and a sentence when it fails."""

from collections.abc import Callable
from typing import Any

import dash_mantine_components as dmc
import flask
from dash import ClientsideFunction, Input, Output, State, clientside_callback, dcc, html, set_props
from dash.background_callback.managers import BaseBackgroundCallbackManager
from dash.development.base_component import Component

from components.server.access import Role, callback, current_user, read_only
from core.errors import InputError
from core.jobs import jobs
from core.jobs.workers import wake_runner
from core.storage.workspace import READ_ONLY, current_workspace
from core.words import counted

_NO_JOB = "none"
POLL_EVERY_MS = 250

work_modules: set[str] = set()
"""The modules that hold jobs' work, for importing ahead of the first job."""


class JobManager(BaseBackgroundCallbackManager):
    """Hands background callbacks to the workspace's queue. Their one input is a job's id, Dash's key and handle for it.

    Dash's own managers start a process for every call, with no limit, and cannot tell a crash from a cancellation.
    """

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


class Job:
    """One kind of background work and its piece of screen. Declare it at module level.

    `work(workspace, progress, **arguments)` is a module-level function that takes and returns JSON values. It runs
    in another process, perhaps on another machine. Its result arrives in the store `result_id`, and the store
    `running_id` is true meanwhile.
    """

    def __init__(self, name: str, work: Callable[..., Any], *, role: Role, writes: bool = False) -> None:
        self.name = name
        self.result_id = self._id("result")
        self.running_id = self._id("running")
        self._work = f"{work.__module__}:{work.__qualname__}"
        self._writes = writes
        work_modules.add(work.__module__)
        self._register(role)

    def panel(self) -> Component:
        """Goes in the layout once, and takes no room while idle."""
        bar = dmc.Progress(id=self._id("bar"), value=0, animated=True, **{"aria-label": "Progress"})
        step = html.Span(id=self._id("step"), className="job-step", role="status")
        cancel = dmc.Button("Cancel", id=self._id("cancel"), variant="default", size="xs")
        return html.Div(
            [
                html.Div([step, bar, cancel], id=self._id("working"), className="job-working", hidden=True),
                html.Div(id=self._id("failure"), className="job-failure", role="alert"),
                *(dcc.Store(self._id(part)) for part in ("request", "ending", "result", "running")),
            ],
            className="job",
        )

    def start(self, **arguments: Any) -> None:
        """From inside a callback: queue the work, in place of any that this panel is showing."""
        if self._writes and read_only():
            raise InputError(READ_ONLY)
        job_id = jobs.submit(current_workspace(), self._work, arguments, current_user().name, sorted(work_modules))
        set_props(self._id("bar"), {"value": 0})
        set_props(self._id("step"), {"children": "Starting"})
        set_props(self._id("request"), {"data": job_id})
        set_props(self._id("working"), {"hidden": False})
        set_props(self._id("failure"), {"children": None})
        set_props(self.running_id, {"data": True})

    def _id(self, part: str) -> str:
        return f"{self.name}-job-{part}"

    def _register(self, role: Role) -> None:
        request = self._id("request")

        @callback(
            Output(self._id("ending"), "data"),
            Input(request, "data"),
            role=role,
            background=True,
            manager=manager,
            interval=POLL_EVERY_MS,
            progress=[Output(self._id("bar"), "value"), Output(self._id("step"), "children")],
        )
        def run(job_id: str) -> None:
            try:
                wake_runner(current_workspace())
            except InputError as error:
                jobs.end(current_workspace(), job_id, jobs.FAILED, str(error))

        @callback(Input(self._id("cancel"), "n_clicks"), State(request, "data"), role=role)
        def cancel(_: int, job_id: str | None) -> None:
            manager.terminate_job(str(job_id))

        clientside_callback(
            ClientsideFunction("jobs", "end"),
            Input(self._id("ending"), "data"),
            State(request, "data"),
            prevent_initial_call=True,
        )
