"""The explorer's dates and map count, Back, and a tab whose dataset is deleted."""

import pytest
from selenium.webdriver import Keys

from core.casework.datasets import datasets
from core.storage.faults import DATASET_GONE
from tests import town


@pytest.fixture
def rows():
    rows = town.town_rows()
    rows.loc[:2, ["latitude", "longitude"]] = None
    return rows


@pytest.fixture
def version(workspace, rows, tmp_path):
    return town.load(workspace, rows, tmp_path)


def enter(browser, css, text, shown=None):
    browser.type(css, text + Keys.ENTER)
    browser.until(lambda: browser.find(css).get_attribute("value") == (shown or text), f"{css} never showed {shown}")
    browser.settle()


def steps(browser):
    return browser.driver.execute_script("return navigation.currentEntry.index")


def test_dates_are_read_as_typed_or_picked(browser, rows, version):
    def since(day):
        return f"{(rows['occurred_from'] >= day).sum()} of 414 incidents"

    browser.open("/incidents")
    browser.type("#incidents-first", "25 Mar 20")
    browser.settle()
    assert "filter=" not in browser.driver.current_url
    enter(browser, "#incidents-last", "31 Dec 2031")
    enter(browser, "#incidents-first", "25/03/2026", "25 Mar 2026")
    browser.wait_for_text(since("2026-03-25"), "#incidents-count")
    browser.driver.refresh()
    browser.wait_for_text(since("2026-03-25"), "#incidents-count")
    assert browser.find("#incidents-last").get_attribute("value") == "31 Dec 2031"

    for _ in range(2):
        browser.click("[aria-label='Pick the From date']")
        browser.click("button[aria-label='10 March 2026']")
        browser.wait_for_text(since("2026-03-10"), "#incidents-count")
        browser.until(lambda: not browser.find_all("button[aria-label='10 March 2026']"), "the calendar stayed open")
        browser.until(lambda: browser.find("#incidents-first").get_attribute("value") == "10 Mar 2026")
        enter(browser, "#incidents-first", "03/04/2026")
        browser.wait_for_text("Could be 3 Apr 2026 or 4 Mar 2026", ".day-range")
        browser.until(lambda: browser.text("#incidents-count") == "414 incidents")

    enter(browser, "#incidents-first", "1 Jan 2032")
    browser.wait_for_text("From is after To", ".day-range")
    enter(browser, "#incidents-last", "")
    browser.wait_for_text("0 of 414 incidents", "#incidents-count")
    assert browser.text(".day-range").split() == ["From", "To"]


def test_the_audit_trail_reads_dates_the_same_way(browser):
    browser.open("/admin?tab=audit")
    browser.wait_for_text("1 found", "#audit-count")
    enter(browser, "#audit-last", "25/03/2024", "25 Mar 2024")
    browser.wait_for_text("0 found", "#audit-count")


def test_back_undoes_one_action_and_then_leaves(browser, version):
    browser.open("/data")
    start = steps(browser)
    browser.press("Incidents")
    browser.wait_for_text("The map shows")
    browser.press("In the map's view")
    browser.wait_for_text("411 of 414 incidents")
    browser.driver.refresh()
    browser.wait_for_text("The map shows 411 of 411")
    browser.settle()
    assert steps(browser) == start + 2
    browser.driver.back()
    browser.wait_for_text("of 414 matching")
    browser.settle()
    browser.driver.back()
    browser.until(lambda: browser.driver.current_url.endswith("/data"))

    for path in ("/series", "/map", "/briefing", "/admin", "/incidents?filter=all"):
        before = steps(browser)
        browser.open(path)
        assert steps(browser) == before + 1, path

    browser.open("/series")
    before = steps(browser)
    browser.press("Dismissed")
    browser.wait_for_text("Nothing has been dismissed")
    browser.settle()
    assert steps(browser) == before + 1


def test_the_clusters_add_up_to_the_count_beside_the_map(browser, version):
    def drawn():
        return sum(int(marker.get_attribute("title")) for marker in browser.find_all(".map-cluster"))

    browser.open("/incidents")
    browser.wait_for_text("The map shows 411 of 414 matching incidents. 3 have no place and cannot be drawn.")
    assert drawn() == 411
    browser.click(".leaflet-control-zoom-in")
    browser.wait_for_text("outside this view")
    browser.until(lambda: f"{411 - drawn()} are outside this view" in browser.text(".points-count"))


def test_a_list_of_choices_is_searched_whatever_the_punctuation(browser, workspace, rows, tmp_path):
    town.load(workspace, rows.replace("Shed", "Victim's lock-up"), tmp_path)
    browser.open("/incidents")
    browser.click("#incidents-mo")
    browser.type("#incidents-mo", "victim\u2019s lock\u2013up")
    browser.press(f"Premises: Victim's lock-up ({(rows['premises'] == 'Shed').sum()})")
    browser.wait_for_text(f"{(rows['premises'] == 'Shed').sum()} of 414 incidents")


def test_a_filter_or_download_says_that_the_dataset_is_gone(browser, workspace, version):
    browser.open("/incidents")
    browser.wait_for_text("The map shows")
    datasets.delete_dataset(workspace, version.dataset_id)
    browser.type("#incidents-text", "door")
    browser.wait_for_text(DATASET_GONE)
    browser.click(".mantine-Notification-closeButton")
    browser.until(lambda: DATASET_GONE not in browser.text())
    browser.press("Download CSV")
    browser.wait_for_text(DATASET_GONE)
    assert [error for error in browser.console_errors() if "status of 400" not in error] == []
