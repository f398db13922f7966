"""Runs each job in a process of its own, watched by a thread that outlives a crash and can kill on cancel."""

import json
import multiprocessing
import os
import pkgutil
import shutil
import signal
import sys
import tempfile
import threading
import time
from collections.abc import Iterable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

import sqlalchemy as sa

from core.jobs import jobs
from core.storage import faults
from core.storage.workspace import Workspace, open_workspace

CRASHED = "The job's process ended unexpectedly, perhaps for lack of memory; try again, or with fewer incidents."
_REPORT_EVERY_S = 0.15
_HEARTBEAT_EVERY_S = 3
_NICENESS = 5

# A plain fork would copy the web server's threads and locks in mid-use.
_FORK_SERVER = "forkserver" in multiprocessing.get_all_start_methods()
_processes: Any = multiprocessing.get_context("forkserver" if _FORK_SERVER else "spawn")
_starting = threading.Lock()


def warm_up(modules: Iterable[str]) -> None:
    """Start the process that jobs are forked from, with these modules imported, unless it is running."""
    if not _FORK_SERVER:
        return
    from multiprocessing import forkserver

    # Left alone, it would import from the working directory, which may hold anything, and not from where this did.
    wanted = {"PYTHONPATH": os.pathsep.join(sys.path), "PYTHONSAFEPATH": "1"}
    with _starting:
        before = {name: os.environ[name] for name in wanted if name in os.environ}
        os.environ.update(wanted)
        try:
            forkserver.set_forkserver_preload([__name__, "sqlalchemy.dialects.sqlite", *modules])
            forkserver.ensure_running()
        finally:
            for name in wanted:
                del os.environ[name]
            os.environ.update(before)


def work_off(workspace: Workspace) -> None:
    """Run waiting jobs, one after another, until there are none."""
    try:
        while job := jobs.claim_next(workspace):
            finished = threading.Event()
            threading.Thread(target=_keep_beating, args=(workspace, job.id, finished), daemon=True).start()
            try:
                jobs.end(workspace, job.id, *_supervise(workspace, job))
            except Exception as error:
                jobs.end(workspace, job.id, jobs.FAILED, faults.report(error))
            finally:
                finished.set()
    except Exception as error:
        faults.log.error(faults.report(error))


def _keep_beating(workspace: Workspace, job_id: str, finished: threading.Event) -> None:
    while not finished.wait(_HEARTBEAT_EVERY_S):
        with suppress(sa.exc.SQLAlchemyError):
            jobs.beat(workspace, job_id)


def _supervise(workspace: Workspace, job: sa.Row) -> tuple[str, Any]:
    """Run one job to its end, and return its status and outcome."""
    warm_up(job.body["preload"])
    receiver, sender = _processes.Pipe(duplex=False)
    # A killed process cannot remove its temporary files, which may be copies of an export.
    with receiver, tempfile.TemporaryDirectory(prefix="throughline-job-", ignore_cleanup_errors=True) as scratch:
        task = (workspace.location, workspace.read_only, job.work, job.body["arguments"], scratch, sender)
        process = _processes.Process(target=_work, args=task, daemon=True)
        with sender:
            process.start()
        try:
            return _follow(workspace, job.id, receiver)
        finally:
            process.kill()
            process.join()


def _follow(workspace: Workspace, job_id: str, receiver: Connection) -> tuple[str, Any]:
    progress: Any = (0, "Starting")
    while jobs.is_active(workspace, job_id):
        jobs.post_progress(workspace, job_id, *progress)
        next_report = time.monotonic() + _REPORT_EVERY_S
        while (wait_s := next_report - time.monotonic()) > 0 and receiver.poll(wait_s):
            try:
                status, content = json.loads(receiver.recv_bytes())
            except (EOFError, OSError):
                return jobs.FAILED, CRASHED
            if status != jobs.RUNNING:
                return status, content
            progress = content
    return jobs.CANCELLED, None


def _work(location: tuple, read_only: bool, work: str, arguments: dict, scratch: str, sender: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    tempfile.tempdir = scratch
    threading.Thread(target=_exit_with_parent, args=(scratch,), daemon=True).start()
    if hasattr(os, "nice"):
        os.nice(_NICENESS)  # Pages stay quick while jobs fill the cores.
    sending = threading.Lock()

    def send(status: str, content: Any) -> None:
        with sending:
            sender.send_bytes(json.dumps([status, content]).encode())

    def progress(share_done: float, step: str) -> None:
        send(jobs.RUNNING, [float(share_done), step])

    try:
        workspace = open_workspace(*location)
        if read_only:
            workspace.make_read_only()
        send(jobs.DONE, pkgutil.resolve_name(work)(workspace, progress, **arguments))
    except Exception as error:
        send(jobs.FAILED, faults.report(error))


def _exit_with_parent(scratch: str) -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        shutil.rmtree(scratch, ignore_errors=True)
        os._exit(1)
