"""Private PostgreSQL and Redis servers on loopback, and a workspace on each set-up."""

import os
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import argon2
import pytest

from core.accounts import accounts
from core.storage.workspace import current_workspace

SETUPS = ("embedded", "services")
PASSWORD = "four words will do"


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_until(condition, what, patience_s=120):
    """The condition's first true value."""
    deadline = time.monotonic() + patience_s
    while not (value := condition()):
        assert time.monotonic() < deadline, f"gave up waiting until {what}"
        time.sleep(0.05)
    return value


def _postgres_programs():
    found = shutil.which("initdb") or max(Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None)
    return found and Path(found).resolve().parent


def installed():
    return bool(_postgres_programs() and shutil.which("redis-server"))


@contextmanager
def _running(command, stop_signal, **options):
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield
    finally:
        process.send_signal(stop_signal)
        process.wait()


@contextmanager
def postgres():
    """Yields a function that makes an empty database and returns its URL."""
    import psycopg

    programs, port, password = _postgres_programs(), free_port(), secrets.token_hex(16)
    with tempfile.TemporaryDirectory() as folder:
        (Path(folder) / "password").write_text(password)
        as_owner = {"cwd": folder}
        if os.geteuid() == 0:  # PostgreSQL refuses to run as root.
            as_owner["user"] = "postgres"
            for path in (folder, f"{folder}/password"):
                shutil.chown(path, "postgres")
        options = ["-U", "test", "-A", "scram-sha-256", "--pwfile=password", "-E", "UTF8", "--no-locale", "--no-sync"]
        subprocess.run([programs / "initdb", "-D", "data", *options], check=True, capture_output=True, **as_owner)
        where = ["-h", "127.0.0.1", "-p", str(port)]
        url = f"postgresql://test:{password}@127.0.0.1:{port}"

        def new_database():
            name = f"test_{secrets.token_hex(6)}"
            with psycopg.connect(f"{url}/postgres", autocommit=True) as db:
                db.execute(f"CREATE DATABASE {name}")
            return f"{url}/{name}"

        with _running([programs / "postgres", "-D", "data", "-k", "", *where], signal.SIGINT, **as_owner):
            wait_until(lambda: subprocess.call([programs / "pg_isready", "-q", *where]) == 0, "PostgreSQL starts")
            yield new_database


@contextmanager
def redis():
    """Yields the URL of an empty Redis."""
    port, password = free_port(), secrets.token_hex(16)

    def listening():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0

    command = ["redis-server", "--bind", "127.0.0.1", "--port", str(port), "--save", "", "--requirepass", password]
    with tempfile.TemporaryDirectory() as folder, _running(command, signal.SIGTERM, cwd=folder):
        wait_until(listening, "Redis starts")
        yield f"redis://:{password}@127.0.0.1:{port}/0"


@pytest.fixture(scope="session")
def new_database():
    assert installed(), "PostgreSQL and Redis are missing; `make test` installs them."
    with postgres() as make:
        yield make


@pytest.fixture(params=SETUPS)
def any_workspace(request, monkeypatch):
    """The current workspace, once on SQLite and diskcache and once on PostgreSQL and Redis."""
    if request.param == "embedded":
        yield current_workspace()
        return
    monkeypatch.setenv("DATABASE_URL", request.getfixturevalue("new_database")())
    with redis() as url:
        monkeypatch.setenv("REDIS_URL", url)
        workspace = current_workspace()
        yield workspace
        workspace.engine.dispose()


@pytest.fixture
def quick_hashing(monkeypatch):
    """The real password hash, at its lowest cost."""
    monkeypatch.setattr(accounts, "_hasher", argon2.PasswordHasher.from_parameters(argon2.profiles.CHEAPEST))
