"""The explorer's dates, map count, ticks and new reports, Back, and a tab whose dataset is deleted."""

from urllib.parse import parse_qsl, urlsplit

import pytest
from selenium.webdriver import ActionChains, Keys

from core.casework.datasets import datasets
from core.casework.datasets.selections import selected_ids
from core.casework.datasets.versioning import choose_offences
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


def address(browser):
    return dict(parse_qsl(urlsplit(browser.driver.current_url).query))


def box(incident_id):
    return f"[aria-label='Tick {incident_id}']"


def tick(browser, incident_id):
    browser.click(box(incident_id))
    browser.settle()


def search(browser, text, count):
    browser.type("#incidents-text", text)
    browser.until(lambda: browser.text("#incidents-count").startswith(f"{count} "))
    browser.settle()


def expect_rows(browser, ids, css=".ag-row[row-id]"):
    script = "return [...document.querySelectorAll(arguments[0])].map((row) => row.getAttribute('row-id')).sort()"
    browser.until(lambda: browser.driver.execute_script(script, css) == sorted(ids), f"the rows were never {ids}")


def expect_ticks(browser, ids):
    expect_rows(browser, ids, ".ag-row:has(.tick :checked)")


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


def test_ticks_outlast_searches_and_start_a_pattern(browser, workspace, version):
    browser.open("/incidents")
    assert not browser.find("#incidents-start").is_enabled()
    search(browser, "SKY", 8)
    tick(browser, "SKY-2")
    search(browser, "CEL", 6)
    tick(browser, "CEL-1")
    browser.click(".ag-header-cell[col-id=incident_id]")
    browser.settle()
    expect_ticks(browser, ["CEL-1"])
    browser.driver.refresh()
    browser.wait_for_text("2 ticked", ".tick-bar")
    expect_ticks(browser, ["CEL-1"])
    assert selected_ids(workspace, address(browser)["ticked"]) == ["CEL-1", "SKY-2"]
    assert "CEL" not in browser.driver.current_url

    browser.press("Show only ticked")
    expect_rows(browser, ["CEL-1", "SKY-2"])
    browser.driver.refresh()
    expect_rows(browser, ["CEL-1", "SKY-2"])
    tick(browser, "CEL-1")
    expect_rows(browser, ["SKY-2"])
    search(browser, "SKY", 8)
    assert not browser.find("#incidents-ticked-only").is_selected()
    browser.click("[row-id=SKY-5] [col-id=offence]")
    browser.press("Tick", "button")
    browser.wait_for_text("Untick", ".incident-card")
    expect_ticks(browser, ["SKY-2", "SKY-5"])

    browser.press("Start a pattern")
    browser.until(lambda: "/series?" in browser.driver.current_url)
    assert address(browser)["dataset"] == version.dataset_id
    assert selected_ids(workspace, address(browser)["selection"]) == ["SKY-2", "SKY-5"]


def test_ticks_stay_with_their_dataset_and_can_be_undone(browser, workspace, version, rows, tmp_path):
    other = town.load(workspace, rows, tmp_path)
    browser.open(f"/incidents?dataset={version.dataset_id}")
    newest = rows["incident_id"].tolist()[::-1]
    tick(browser, newest[0])
    browser.driver.back()
    browser.wait_for_text("Tick two or more", ".tick-bar")
    browser.settle()
    expect_ticks(browser, [])

    tick(browser, newest[0])
    ActionChains(browser.driver).key_down(Keys.SHIFT).click(browser.find(box(newest[2]))).key_up(Keys.SHIFT).perform()
    browser.find(f"[row-id={newest[4]}] [col-id=offence]").send_keys(" ")
    ticked = [*newest[:3], newest[4]]
    expect_ticks(browser, ticked)
    browser.press("Show only ticked")
    expect_rows(browser, ticked)
    browser.press("Clear ticks")
    browser.until(lambda: browser.text("#incidents-count") == "414 incidents")
    expect_ticks(browser, [])
    browser.press("Undo clear")
    expect_ticks(browser, ticked)
    browser.settle()

    browser.open(f"/incidents?dataset={other.dataset_id}")
    browser.wait_for_text("Tick two or more", ".tick-bar")
    browser.open(f"/data?dataset={version.dataset_id}")
    browser.press("Incidents")
    expect_ticks(browser, ticked)
    browser.press("Patterns among the 4 ticked")
    browser.until(lambda: "within" in address(browser))
    assert sorted(selected_ids(workspace, address(browser)["within"])) == sorted(ticked)


def test_pasted_case_numbers_are_ticked_and_the_rest_named(browser, workspace, rows, tmp_path):
    rows.loc[rows["incident_id"] == "B-7", "offence"] = "Theft"
    choose_offences(workspace, town.load(workspace, rows, tmp_path).dataset_id, ["Burglary"])
    browser.open("/incidents")
    browser.press("Paste case numbers")
    browser.press("Tick these")
    browser.wait_for_text("There is no case number here")
    browser.type("#incidents-paste-text", '#sky-1, "SKY-2"\nB-7; x<i>9</i>y')
    browser.press("Tick these")
    browser.wait_for_text("2 incidents found and ticked.")
    assert browser.text(".paste-outcome").splitlines()[1:] == [
        "1 not found in this dataset: x<i>9</i>y",
        "1 outside this dataset's chosen offences, which the Data page can widen: B-7",
    ]
    browser.type("#incidents-paste-text", "cel-3")
    browser.press("Tick these")
    browser.until(lambda: not browser.find("#incidents-paste-text").is_displayed())
    expect_rows(browser, ["CEL-3", "SKY-1", "SKY-2"])
    expect_ticks(browser, ["CEL-3", "SKY-1", "SKY-2"])

    browser.click("[row-id=SKY-1] [col-id=offence]")
    browser.press("Similar crimes", ".incident-card a")
    browser.until(lambda: address(browser).get("tab") == "similar")
    assert selected_ids(workspace, address(browser)["selection"]) == ["SKY-1"]


def test_only_new_reports(browser, workspace, rows, tmp_path):
    earlier = town.before_the_last_days(rows)
    town.load(workspace, rows, tmp_path, into=town.load(workspace, earlier, tmp_path))
    new = rows["incident_id"][len(earlier) :].tolist()
    browser.open("/incidents?new=true")
    expect_rows(browser, new)
    browser.wait_for_text(f"The map shows {len(new)} of {len(new)}")
    search(browser, "SKY", 1)
    browser.driver.refresh()
    expect_rows(browser, ["SKY-8"])
    browser.press(f"New reports only ({len(new)})")
    expect_rows(browser, town.SKYLIGHT)
    browser.driver.refresh()
    expect_rows(browser, town.SKYLIGHT)


def test_the_table_fills_when_refreshed_while_it_is_loading(browser, version):
    browser.open("/incidents")
    browser.find(".tick")
    for _ in range(2):
        browser.driver.execute_script(
            "const table = dash_ag_grid.getApi('incidents-table');"
            "table.purgeInfiniteCache(); setTimeout(() => table.purgeInfiniteCache(), 5)"
        )
        browser.settle()
    search(browser, "CEL", 6)
    expect_rows(browser, town.CELLAR)
