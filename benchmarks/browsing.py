"""Click to paint, in Chromium against the real server, for starting, opening pages, selecting and filtering."""

import os
import shutil
import statistics
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from selenium import webdriver
from selenium.webdriver.common.by import By

from benchmarks.figures import Figure
from benchmarks.serving import serving
from core.demo.simulate import simulate, write_export

SIZES = (500, 5000, 100_000)
PAGES = ("/data", "/incidents", "/series", "/map", "/studies", "/briefing")
REPEATS = 5
LARGEST_RESPONSE = "Largest callback response"

# Runs the action, then reports the last frame at which Dash had work pending or a heatmap was still loading.
_TIME_TO_PAINT = """
const [action, done] = arguments, QUIET_MS = 700, started = performance.now();
const lists = ["requested", "prioritized", "blocked", "executing", "watched", "executed"];
let painted = started, wasBusy = true;
new Function("$", action)((css) => document.querySelector(css));
(function frame() {
  const now = performance.now();
  const busy = lists.some((name) => window.store.getState().callbacks[name].length)
    || [...document.querySelectorAll("img.leaflet-image-layer")].some((image) => !image.complete);
  if (busy || wasBusy) painted = now;
  wasBusy = busy;
  now - painted > QUIET_MS ? done(painted - started) : requestAnimationFrame(frame);
})();
"""
_LARGEST_KB = """
const calls = performance.getEntriesByType("resource").filter((each) => each.name.includes("_dash-update-component"));
return Math.max(...calls.map((each) => each.decodedBodySize)) / 1000;
"""

Times = dict[str, tuple[float, float | None]]
"""Milliseconds taken and allowed, by action."""


def measure(shared: Path | None) -> Iterator[Figure]:
    """A page is timed on its first opening; a selection is the median of several different ones."""
    with tempfile.TemporaryDirectory() as directory, _chromium() as browser:
        folder = Path(directory)
        yield from _starts(browser, folder / "workspace")
        runs = []
        for size in SIZES:
            write_export(simulate(size, seed=size).incidents, folder / f"{size}.csv", labelled=False)
            runs.append(_session(browser, folder / "workspace", folder / f"{size}.csv"))
        data = f"{' / '.join(f'{size:,}' for size in SIZES)} simulated"
        if shared:
            runs.append(_session(browser, folder / "workspace", shared / "data/exports/lapd_west_la.csv"))
            data += " / West LA, all offences, real"
    for what, (_, allowed) in runs[0].items():
        values, unit = [run[what][0] for run in runs], "kB" if what == LARGEST_RESPONSE else "ms"
        measured = f"{' / '.join(f'{value:,.0f}' for value in values)} {unit}"
        target, met = (f"{allowed:,} {unit}", max(values) <= allowed) if allowed else ("", None)
        yield Figure(what, data, measured, target=target, met=met)


def _chromium() -> webdriver.Chrome:
    os.environ["SE_OFFLINE"] = "true"
    options = webdriver.ChromeOptions()
    options.binary_location = shutil.which("chromium") or ""
    flags = "--headless --disable-gpu --disable-dev-shm-usage --disable-background-networking --window-size=1366,900"
    for flag in [*flags.split(), *["--no-sandbox"] * (os.geteuid() == 0)]:
        options.add_argument(flag)
    browser = webdriver.Chrome(options=options)
    browser.implicitly_wait(600)
    browser.set_script_timeout(600)
    browser.execute_cdp_cmd("Page.setBypassCSP", {"enabled": True})
    return browser


def _starts(browser: webdriver.Chrome, workspace: Path) -> Iterator[Figure]:
    for what, allowed in (("First start", 15), ("Warm start", 3)):
        started = time.perf_counter()
        with serving(workspace) as address:
            browser.get(address)
            browser.find_element(By.CSS_SELECTOR, ".tally")
            seconds = time.perf_counter() - started
        yield Figure(f"{what}, to the inbox", "the demo", f"{seconds:.1f} s", "", f"{allowed} s", seconds <= allowed)


def _timed(browser: webdriver.Chrome, *actions: str) -> float:
    return statistics.median(browser.execute_async_script(_TIME_TO_PAINT, action) for action in actions)


def _click(css: str) -> str:
    return f"$({css!r}).click()"


def _set(control_id: str, value: object) -> str:
    return f"window.dash_clientside.set_props({control_id!r}, {{value: {value!r}}})"


def _open(path: str) -> str:
    return _click(f"nav a[href^='{path}?']")


def _session(browser: webdriver.Chrome, workspace: Path, export: Path) -> Times:
    times: Times = {}
    with serving(workspace) as address:
        browser.get(f"{address}/data")
        upload = browser.find_element(By.CSS_SELECTOR, "#data-upload-file")
        browser.execute_script("performance.setResourceTimingBufferSize(100000)")
        started = time.perf_counter()
        upload.send_keys(str(export))
        browser.find_element(By.CSS_SELECTOR, ".preview-dot")
        times["Upload and preview"] = 1000 * (time.perf_counter() - started), None
        _timed(browser, _set("data-destination", "new"))
        times["Import"] = _timed(browser, _click("#data-import")), None
        times["First detection"] = _timed(browser, _open("/series")), None
        times["Open the inbox"] = _timed(browser, _open("/")), 1000
        for path in PAGES:
            times[f"Open {path}"] = _timed(browser, _open(path)), 1000
            times |= _actions_on(browser, path)
        times[LARGEST_RESPONSE] = browser.execute_script(_LARGEST_KB), 1000
    return times


def _actions_on(browser: webdriver.Chrome, path: str) -> Times:
    def each_series() -> float:
        listed = len(browser.find_elements(By.CSS_SELECTOR, ".choices button"))
        return _timed(
            browser, *(_click(f".choices li:nth-child({1 + n % listed}) button") for n in range(1, REPEATS + 1))
        )

    if path == "/series":
        selecting = each_series()
        _timed(browser, _click("[data-value=similar]"))
        similar = each_series()
        _timed(browser, _click("[data-value=overview]"))
        return {
            "Select a series": (selecting, 250),
            "Find similar": (similar, 500),
            "Reorder the series": (
                _timed(browser, *(_set("series-order", o) for o in ("recent", "likely", "recent"))),
                250,
            ),
            "Cached detection, whole page": (_timed(browser, *[_open("/series")] * 3), 250),
        }
    if path == "/incidents":
        words = ("window", "door", "cash", "rear", "street")
        return {"Search incidents": (_timed(browser, *(_set("incidents-text", word) for word in words)), 250)}
    if path == "/map":
        buffers = [_set("map-buffer", 100 + 50 * step) for step in range(REPEATS)]
        automatic = _timed(browser, *buffers)
        _timed(browser, _set("map-model", "rossmo"))
        return {
            "Buffer slider, automatic model": (automatic, None),
            "Buffer slider, Rossmo": (_timed(browser, *buffers), 150),
        }
    return {}
