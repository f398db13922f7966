import logging
import threading
from pathlib import Path

import pytest
from werkzeug.serving import make_server

from tests.browser.driving import Driver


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


@pytest.fixture
def browser(app_url, dash_br):
    """Chromium at 1366x768. Any console error fails the test."""
    driver = Driver(dash_br.driver, app_url, Path(dash_br.download_path))
    driver.driver.implicitly_wait(0)
    driver.resize(1366, 768)
    yield driver
    assert driver.console_errors() == []
