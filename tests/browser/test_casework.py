"""The analyst's day in a real browser: review, curate, re-import, and come back."""

import pytest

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
    browser.open("/series")
    cellars = open_candidate(browser, workspace, yesterday, "CEL-1")
    browser.press("Dismiss")
    save(browser, "Landlord's repairs")
    browser.until(lambda: cellars.title not in browser.text(".choices"))

    open_candidate(browser, workspace, yesterday, "SKY-1")
    browser.press("Confirm")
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
    browser.wait_for_text("None of the new reports fits")
    browser.press("Series 1: Skylights")
    browser.wait_for_text("7 crimes", ".headline")
    assert "SKY-1" not in browser.text("#series-detail")
    browser.press("Notes and history")
    browser.wait_for_text("Different tool")

    browser.press("Undo")
    browser.wait_for_text("This takes back: Added +SKY-8")
    browser.press("Save")
    browser.wait_for_text("6 crimes", ".headline")
    browser.press("Dismissed")
    browser.wait_for_text("Landlord's repairs")
    assert all("CEL-1" not in each.incident_ids for each in open_candidates(Search(workspace, yesterday)))


def test_a_stale_edit_is_refused_and_says_who_came_first(browser, workspace, yesterday):
    series = curation.confirm(workspace, yesterday.dataset_id, town.CELLAR, Change("analyst"))
    browser.open("/series?series=n1")
    browser.press("Edit")
    browser.type("[role=dialog] textarea", "Mine")
    curation.describe(workspace, series, Change("second analyst"), notes="Theirs")
    browser.press("Save")
    browser.wait_for_text("second analyst changed Series 1")
    assert list_series(workspace, yesterday.dataset_id)[0].notes == "Theirs"


def test_reload_and_back_keep_the_settings_and_the_address_holds_no_case_data(browser, workspace, yesterday):
    browser.open("/series")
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
