"""Work for the job tests. Job processes import it, so it stays light."""

import os
import signal
import time

from core.errors import InputError


def add(workspace, progress, *, terms):
    workspace.set_setting("added in", os.getpid())
    return sum(terms)


def wait_for_setting(workspace, progress, *, dataset_id=None):
    """Reports its process id as its step."""
    progress(0.5, str(os.getpid()))
    for _ in range(3000):
        if workspace.setting("go on"):
            return "released"
        time.sleep(0.05)
    return "never released"


def fail(workspace, progress, *, how):
    if how == "crash":
        os.kill(os.getpid(), signal.SIGKILL)
    raise InputError("No row has a date; choose the date column.") if how == "input" else KeyError("26-004417")
