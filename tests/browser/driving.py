"""Drives the app in Chromium as a user would."""

import os
import shutil

from selenium.common.exceptions import (
    ElementClickInterceptedException,
    ElementNotInteractableException,
    StaleElementReferenceException,
)
from selenium.webdriver import ChromeOptions, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.wait import WebDriverWait

PATIENCE_S = 90

_IDLE = """
const state = window.store?.getState();
const busy = ["requested", "prioritized", "blocked", "executing", "watched", "executed"];
return !!document.querySelector("main") && !!state && busy.every((name) => !state.callbacks[name].length);
"""
_VISIBLE_WITH_TEXT = """
const [css, text] = arguments;
return [...document.querySelectorAll(css)].findLast(
    (element) => element.checkVisibility() && !element.disabled && element.textContent.trim() === text);
"""


def chromium_options():
    os.environ["SE_OFFLINE"] = "true"
    options = ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    for flag in ("headless", "disable-gpu", "disable-quic", "no-first-run", "disable-dev-shm-usage"):
        options.add_argument(f"--{flag}")
    for feature in ("background-networking", "component-update", "sync"):
        options.add_argument(f"--disable-{feature}")
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.add_argument("--no-sandbox")
    options.set_capability("goog:loggingPrefs", {"browser": "SEVERE"})
    return options


class Driver:
    def __init__(self, driver, base_url, download_path=None):
        self.driver = driver
        self.base_url = base_url
        self.download_path = download_path

    def until(self, condition, message=""):
        passing = (StaleElementReferenceException, ElementClickInterceptedException, ElementNotInteractableException)
        return WebDriverWait(self.driver, PATIENCE_S, 0.03, passing).until(lambda _: condition(), message)

    def resize(self, width, height):
        size = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
        self.driver.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", size)

    def prefer(self, scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        self.driver.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})

    def open(self, path):
        self.driver.get(self.base_url + path)
        self.settle()

    def settle(self):
        """Wait until no callback is pending, twice running: one callback's end can start another."""
        streak = []

        def idle():
            streak.append(self.driver.execute_script(_IDLE))
            return streak[-3:] == [True] * 3

        self.until(idle, "the page never settled")

    def find_all(self, css):
        return self.driver.find_elements(By.CSS_SELECTOR, css)

    def find(self, css):
        return self.until(lambda: self.find_all(css), f"nothing matches {css}")[0]

    def text(self, css="body"):
        return self.until(lambda: [self.find(css).text])[0]

    def wait_for_text(self, text, css="body"):
        try:
            self.until(lambda: text in self.text(css))
        except Exception as error:
            raise AssertionError(f"{text!r} never appeared in:\n{self.text()}") from error

    def click(self, css):
        self.until(lambda: self.find(css).click() or True, f"cannot click {css}")

    def press(self, text, css="button, a, label, summary, [role=option]"):
        """Click the topmost visible control that reads exactly `text`."""

        def pressed():
            control = self.driver.execute_script(_VISIBLE_WITH_TEXT, css, text)
            return control and (control.click() or True)

        self.until(pressed, f"cannot press {text!r}")

    def type(self, css, text):
        """Replace what a field holds."""
        self.until(lambda: self.find(css).send_keys(Keys.CONTROL, "a", Keys.NULL, Keys.DELETE, text) or True)

    def console_errors(self):
        return [entry["message"] for entry in self.driver.get_log("browser") if entry["level"] == "SEVERE"]
