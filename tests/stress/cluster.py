"""Real server and worker processes on loopback, for the tests that load or kill them."""

import os
import signal
import subprocess
import sys
from contextlib import ExitStack, contextmanager, suppress

import requests

from core.accounts import accounts
from core.accounts.roles import Role
from core.storage.workspace import open_workspace
from tests import ROOT, services
from tests.calling import Caller


class Cluster:
    """A server that requires sign-in and, given Redis, a worker with a folder of its own."""

    def __init__(self, folder, database_url=None, redis_url=None):
        self.folder = folder
        self.workspace = open_workspace(folder / "server", database_url, redis_url)
        self.workspace.set_setting("demo_installed", True)
        self.port = services.free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.processes = {}
        self.parts = ("server", "worker") if redis_url else ("server",)
        self.environment = {name: value for name, value in os.environ.items() if not name.startswith("THROUGHLINE_")}
        self.environment |= {"DATABASE_URL": database_url or "", "REDIS_URL": redis_url or ""}

    def launch(self, part, *arguments):
        with (self.folder / "log").open("a") as log:
            command = [sys.executable, ROOT / "cli.py", *arguments]
            self.processes[part] = subprocess.Popen(
                command, env=self.environment, stdout=log, stderr=log, start_new_session=True
            )

    def serve(self, *options):
        self.launch("server", "serve", "--port", str(self.port), "--no-browser", *options)

    def start(self):
        """Start whichever parts are not running."""
        if "server" not in self.processes:
            self.serve("--require-sign-in", "--workspace", self.folder / "server")
        if "worker" in self.parts and "worker" not in self.processes:
            self.launch("worker", "worker", "--workspace", self.folder / "worker")
        self.wait_until_healthy()

    def wait_until_healthy(self):
        def healthy():
            assert all(process.poll() is None for process in self.processes.values()), self.log
            with suppress(requests.ConnectionError):
                return Caller(self.url).get("/health").ok

        services.wait_until(healthy, "the server is healthy", patience_s=300)

    def kill(self, part, with_children=True):
        process = self.processes.pop(part)
        (os.killpg if with_children else os.kill)(process.pid, signal.SIGKILL)
        process.wait()

    def stop(self):
        for part in list(self.processes):
            with suppress(ProcessLookupError):
                self.kill(part)

    def signed_in(self, name):
        accounts.add_account(self.workspace, name, Role.ANALYST, services.PASSWORD)
        caller = Caller(self.url)
        caller.sign_in(name, services.PASSWORD)
        return caller

    @property
    def log(self):
        return (self.folder / "log").read_text()


@contextmanager
def cluster(folder, new_database=None):
    """On PostgreSQL and Celery if given `services.postgres`'s function; otherwise embedded."""
    with ExitStack() as stack:
        urls = (new_database(), stack.enter_context(services.redis())) if new_database else ()
        made = Cluster(folder, *urls)
        stack.callback(made.workspace.engine.dispose)
        stack.callback(made.stop)
        yield made


def start_detection(caller, search):
    """Press Start on the series page. Returns the job's handles."""
    return caller.attach(
        "series", caller.call("series-start.n_clicks", {"series-request.data": {"arguments": search.as_job()}})
    )
