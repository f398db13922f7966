import logging
import os
import threading

import pytest
from hypothesis import settings
from werkzeug.serving import make_server

from core.storage.workspace import current_workspace
from tests.browser.driving import chromium_options

pytest_plugins = ["dash.testing.plugin", "tests.services"]

settings.register_profile("repeatable", derandomize=True, deadline=None, database=None)
settings.load_profile("repeatable")

# A test must never reach the database or workspace of whoever runs it.
for name in [name for name in os.environ if name.startswith("THROUGHLINE_") or name in ("DATABASE_URL", "REDIS_URL")]:
    del os.environ[name]


def pytest_setup_options():
    return chromium_options()


@pytest.fixture(autouse=True)
def _own_workspace(tmp_path, monkeypatch):
    monkeypatch.setenv("THROUGHLINE_WORKSPACE", str(tmp_path / "workspace"))


@pytest.fixture
def workspace():
    """An empty workspace, which is also the current one."""
    return current_workspace()


@pytest.fixture
def app_url(workspace, monkeypatch):
    """The real app on loopback, over the test's own workspace."""
    from app import server

    monkeypatch.setenv("THROUGHLINE_SIGN_IN", "off")
    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    listener = make_server("127.0.0.1", 0, server, threaded=True)
    threading.Thread(target=listener.serve_forever, kwargs={"poll_interval": 0.05}, daemon=True).start()
    yield f"http://127.0.0.1:{listener.port}"
    listener.shutdown()
    listener.server_close()
