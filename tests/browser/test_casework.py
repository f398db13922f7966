"""The analyst's day in a real browser: review, curate, re-import, and come back."""

import pytest

from core.casework.datasets.datasets import list_datasets
from core.casework.datasets.selections import save_selection
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change, list_series
from core.casework.patterns.fitting import searched
from core.casework.patterns.references import open_candidates
from core.casework.patterns.searches import Search
from tests import town

REASON = "[role=dialog] input[placeholder='Kept in the history']"


@pytest.fixture
def yesterday(workspace, tmp_path):
    version = town.load(workspace, town.before_the_last_days(town.town_rows()), tmp_path)
    searched(Search(workspace, version))
    return version


def open_candidate(browser, workspace, version, member):
    choice = next(each for each in open_candidates(Search(workspace, version)) if member in each.incident_ids)
    browser.click(f".choices button[data-value='{choice.reference}']")
    browser.wait_for_text(choice.title, ".headline")
    return choice


def save(browser, reason):
    browser.type(REASON, reason)
    browser.press("Save")


def test_decisions_survive_a_new_import(browser, workspace, yesterday, tmp_path):
    browser.open("/series?period=any")
    cellars = open_candidate(browser, workspace, yesterday, "CEL-1")
    browser.press("Dismiss")
    save(browser, "Landlord's repairs")
    browser.until(lambda: cellars.name not in browser.text(".choices"))

    skylights = open_candidate(browser, workspace, yesterday, "SKY-1")
    browser.press("Confirm")
    assert browser.find("[role=dialog] input[placeholder=Optional]").get_attribute("value") == skylights.name
    browser.type("[role=dialog] input[placeholder=Optional]", "Skylights")
    save(browser, "Same drill bit")
    browser.wait_for_text("Series 1: Skylights", ".headline")
    browser.click(".crimes .crime-1 button")
    save(browser, "Different tool")
    browser.wait_for_text("6 crimes", ".headline")

    town.load(workspace, town.town_rows(), tmp_path, into=yesterday)
    browser.open("/")
    browser.wait_for_text("SKY-8")
    browser.press("Add")
    save(browser, "Fits")
    browser.wait_for_text("No undecided report fits")
    browser.press("Series 1: Skylights")
    browser.wait_for_text("7 crimes", ".headline")
    assert "SKY-1" not in browser.text("#series-detail")
    browser.press("Notes and history")
    browser.wait_for_text("Different tool")
    assert "Grew: gained 1 report (SKY-8)" in browser.text(".history")

    browser.press("Undo")
    browser.wait_for_text("This takes back: Added +SKY-8")
    browser.press("Save")
    browser.wait_for_text("6 crimes", ".headline")
    browser.press("Dismissed")
    browser.wait_for_text("Landlord's repairs")
    assert all("CEL-1" not in each.incident_ids for each in open_candidates(Search(workspace, yesterday)))


def test_a_stale_edit_is_refused_and_says_who_came_first(browser, workspace, yesterday):
    series = curation.confirm(workspace, yesterday.dataset_id, town.CELLAR, Change("analyst"))
    browser.open(f"/series?series={series.reference}")
    browser.press("Edit")
    browser.type("[role=dialog] textarea", "Mine")
    curation.describe(workspace, series, Change("second analyst"), notes="Theirs")
    browser.press("Save")
    browser.wait_for_text(f"second analyst changed {series.title}")
    assert list_series(workspace, yesterday.dataset_id)[0].notes == "Theirs"


def test_reload_and_back_keep_the_settings_and_the_address_holds_no_case_data(browser, workspace, yesterday):
    browser.open("/series?period=any")
    first = browser.text(".headline h2")
    browser.click(".choices li:nth-child(2) button")
    browser.until(lambda: browser.text(".headline h2") != first)
    second = browser.text(".headline h2")
    browser.press("Find similar")
    browser.wait_for_text("The most similar crimes")
    assert not any(each in browser.driver.current_url for each in ("SKY", "CEL"))

    browser.driver.refresh()
    browser.wait_for_text("The most similar crimes")
    assert browser.text(".headline h2") == second
    browser.driver.back()
    browser.wait_for_text("What these crimes share")
    browser.driver.back()
    browser.wait_for_text(first, ".headline")


def test_selecting_a_crime_selects_it_in_every_panel(browser, yesterday):
    browser.open("/series")
    browser.find(".leaflet-container .crime-3")
    browser.click(".timeline .crime-3")
    picked = browser.driver.execute_script(
        "return [...document.querySelectorAll('.crime')]"
        ".filter((each) => getComputedStyle(each).getPropertyValue('--picked') === '1')"
        ".map((each) => [each.closest('.panel').querySelector('h2').textContent, each.classList.contains('crime-3')])"
    )
    assert {panel for panel, _ in picked} >= {"Where", "Which are alike", "When", "The crimes"}
    assert all(is_third for _, is_third in picked)
    assert [row.is_displayed() for row in browser.find_all(".crimes .why")[:4]] == [False, False, True, False]


def test_back_after_confirming_shows_the_series_and_a_mistyped_removal_is_refused(browser, workspace, yesterday):
    browser.open("/series?series=n1")
    browser.press("Confirm")
    save(browser, "Same drill bit")
    browser.wait_for_text("Series 1: Night burglaries", ".headline")
    browser.driver.back()
    browser.until(lambda: "show=confirmed" not in browser.driver.current_url)
    browser.settle()
    assert "Confirm" not in browser.text(".headline .actions")

    browser.click(".crimes .crime-1 button")
    for typed, answer in (("SKY-99", "no incident here is numbered SKY-99"), ("b-7", "does not hold B-7")):
        browser.type("[role=dialog] input[id*=ids]", typed)
        browser.press("Save")
        browser.wait_for_text(answer)
    assert len(list_series(workspace, yesterday.dataset_id)[0].members) == 7


def test_a_pattern_is_started_from_one_crimes_similar_ones(browser, workspace, yesterday):
    selection = save_selection(workspace, yesterday.dataset_id, {"incident_ids": ["B-1"]})
    browser.open(f"/series?selection={selection}&tab=similar")
    browser.click(".outside .crime-2 .id")
    browser.until(lambda: browser.find(".outside .crime-2 .why").is_displayed())
    wanted = browser.text(".outside .crime-4 .id")
    browser.click(".outside .crime-4 button")  # The first click counts, though a row above is open.
    browser.wait_for_text("2 crimes", ".headline")
    browser.press("Confirm")
    save(browser, "Same van")
    browser.wait_for_text("not scored", ".headline")
    browser.until(lambda: list_series(workspace, yesterday.dataset_id))
    assert list_series(workspace, yesterday.dataset_id)[0].members == {"B-1", wanted}


def test_a_candidate_that_holds_a_series_adds_to_it(browser, workspace, yesterday):
    series = curation.confirm(workspace, yesterday.dataset_id, town.SKYLIGHT[:4], Change("analyst"))
    browser.open("/series?series=n1")
    browser.press(f"Add 3 to series {series.number}")
    save(browser, "The search's offer")
    browser.wait_for_text(series.title, ".headline h2")
    assert list_series(workspace, yesterday.dataset_id)[0].members == set(town.SKYLIGHT[:-1])


def test_the_list_is_filtered_and_mapped(browser, workspace, yesterday):
    browser.open("/series")
    browser.wait_for_text("skylight", ".choices li:first-child")
    assert "cellar" not in browser.text(".choices")
    browser.click("#series-period")
    browser.press("Any date")
    browser.wait_for_text("cellar", ".choices")
    browser.press("Map them all")
    browser.find(".patterns-map .map-crime.muted")
    browser.type("#series-text", "cellar")
    browser.wait_for_text("1 pattern on a map")
    browser.click(".patterns-map .map-crime")
    browser.wait_for_text("by cellar", ".headline")


def test_what_was_left_out_is_said_and_can_be_included(browser, workspace, tmp_path):
    rows = town.town_rows()
    town.load(workspace, rows.assign(offence=rows["offence"].mask(rows["entry"] == "Skylight", "Towed")), tmp_path)
    browser.open("/series?period=any")
    browser.wait_for_text("Not searched: Police activity (8 reports).")
    browser.press("Offences")
    browser.press("Police activity (8 reports)")
    browser.press("Save and search")
    browser.until(lambda: "Not searched" not in browser.text(".scope"))
    (version,) = list_datasets(workspace)
    before = Search(workspace, version).register
    assert set(before.groups) == {"Burglary", "Police activity"}

    browser.press("Search afresh")
    browser.driver.switch_to.alert.accept()
    browser.until(lambda: Search(workspace, version).register.id != before.id)
    browser.wait_for_text("by cellar", ".choices")
