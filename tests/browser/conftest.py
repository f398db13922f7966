from pathlib import Path

import pytest

from tests.browser.driving import Driver


@pytest.fixture
def browser(app_url, dash_br):
    """Chromium at 1366x768. Any console error fails the test."""
    driver = Driver(dash_br.driver, app_url, Path(dash_br.download_path))
    driver.driver.implicitly_wait(0)
    driver.resize(1366, 768)
    yield driver
    assert driver.console_errors() == []
