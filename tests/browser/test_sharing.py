"""From a series to a link, a case study, a bulletin and a briefing, in a real browser."""

import pytest
from selenium import webdriver
from selenium.webdriver import Keys

from core.accounts import accounts
from core.accounts.audit import AuditFilter, entries_table
from core.accounts.roles import Role
from core.casework.datasets.versioning import choose_offences
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.fitting import searched
from core.casework.patterns.searches import Search
from core.casework.sharing import views
from core.casework.sharing.studies import add_bundle, list_studies
from tests import town
from tests.browser.driving import Driver, chromium_options
from tests.core.reports import samples

PASSWORD = "a few words will do"
MAP = "document.querySelector('.leaflet-container').leaflet"


@pytest.fixture
def yesterday(workspace, tmp_path):
    version = town.load(workspace, town.before_the_last_days(town.town_rows()), tmp_path)
    curation.confirm(workspace, version.dataset_id, town.SKYLIGHT[:-1], Change("analyst"), name="Skylights")
    searched(Search(workspace, version))
    return version


def downloaded(browser, name):
    browser.until((browser.download_path / name).exists, f"{name} never came")
    return browser.download_path / name


def position(browser):
    browser.find(".leaflet-container .crime-1")
    return browser.driver.execute_script(
        f"const map = {MAP}; return [map.getCenter().lat, map.getCenter().lng, map.getZoom()]"
    )


def share(browser, page, title):
    browser.press("Share view")
    browser.type(f"#{page}-share-title", title)
    browser.press("Create link")
    return browser.until(lambda: browser.find("#shared-link").get_attribute("value")).removeprefix(browser.base_url)


def test_a_viewer_in_a_second_browser_sees_the_same_after_a_new_import(
    browser, workspace, yesterday, tmp_path, monkeypatch
):
    browser.open("/series?series=n1")
    position(browser)
    browser.driver.execute_script(f"{MAP}.setView([48.012, 2.015], 16, {{animate: false}})")
    seen = [browser.text(css) for css in (".sentence", ".shared")]
    series_link = share(browser, "series", "The skylights")
    browser.open("/map?series=n1&model=rossmo")
    heat = browser.find("img.heat").get_attribute("src")
    browser.driver.execute_script(f"{MAP}.setView([48.009, 2.018], 15.5, {{animate: false}})")
    map_link = share(browser, "map", "Where to look")

    assert len(views.list_views(workspace)) == 2

    amended = town.town_rows().replace({"Skylight": "Balcony"})
    amended.loc[amended["incident_id"] == "SKY-1", "latitude"] += 0.01
    town.load(workspace, amended, tmp_path, into=yesterday)
    accounts.add_account(workspace, "viewer", Role.VIEWER, PASSWORD)
    monkeypatch.delenv("THROUGHLINE_SIGN_IN")
    with webdriver.Chrome(options=chromium_options()) as chrome:
        second = Driver(chrome, browser.base_url)
        second.resize(390, 800)
        chrome.get(browser.base_url + series_link)
        second.type("input[autocomplete=username]", "viewer")
        second.type("input[type=password]", PASSWORD + Keys.ENTER)
        second.wait_for_text("The skylights", "h1")
        assert [second.text(css) for css in (".sentence", ".shared")] == seen
        assert position(second) == pytest.approx([48.012, 2.015, 16], abs=1e-4)
        assert chrome.execute_script("return document.documentElement.scrollWidth") <= 390
        second.open(map_link)
        second.find("img.backdrop")
        assert second.find("img.heat").get_attribute("src") == heat
        assert position(second) == pytest.approx([48.009, 2.018, 15.5], abs=1e-4)

        views.revoke(workspace, map_link.removeprefix("/view/"))
        second.open(map_link)
        second.wait_for_text("has been revoked")
        second.open("/briefing?slide=3")
        second.wait_for_text("Balcony", ".slide[data-shown]")
        assert second.console_errors() == []
    opened = entries_table(workspace, AuditFilter(series_link.removeprefix("/view/"), "view"))
    assert "viewer" in opened.to_numpy()


def test_a_case_study_is_written_reordered_exported_and_imported(browser, workspace):
    add_bundle(workspace, samples.bundle())
    views.save_view(workspace, samples.Snapshot(samples.dossier()), "The series")
    browser.open("/studies")
    browser.press("Skylights", "h2")
    browser.press("Edit")
    browser.type("#study-title", "Roofs")
    browser.click("#study-new-view")
    browser.click("[role=option]")
    browser.press("Add")
    browser.wait_for_text("2. The series")
    browser.type(".study-editor section:nth-of-type(3) textarea", "Start here.")
    browser.press("Earlier")
    browser.wait_for_text("1. The series")
    browser.press("Save")
    browser.wait_for_text("Start here.", ".panel .prose")

    browser.press("Export")
    browser.press("One HTML file that opens offline")
    page = downloaded(browser, "case-study.html")
    browser.press("Bundle for another Throughline")
    bundle = downloaded(browser, "case-study.json")
    browser.open("/studies")
    browser.find("#studies-upload-file").send_keys(str(bundle))
    browser.wait_for_text("Roofs", "h1")
    browser.press("2. The profile")
    browser.wait_for_text("It began at [address withheld].")
    browser.find("img.heat")
    browser.press("Edit")
    browser.press("Delete")
    browser.until(lambda: browser.driver.switch_to.alert).accept()
    browser.wait_for_text("has been deleted")
    assert (len(list_studies(workspace)), len(views.list_views(workspace))) == (1, 2)

    browser.driver.get(page.as_uri())
    assert [each.text for each in browser.find_all("article > h2")] == ["1. The series", "2. The profile"]
    assert browser.driver.execute_script("return performance.getEntriesByType('resource').length") == 0
    browser.click("tbody.crime-2 tr")
    browser.wait_for_text("Skylight in 6 of 7", "tbody.crime-2")


def test_the_bulletin_is_edited_and_the_briefing_turns_with_the_keys(browser, yesterday):
    browser.open("/series?series=n1")
    browser.press("Bulletin")
    browser.type("#series-bulletin-agency", "Harbour Police")
    browser.type("#series-bulletin-action", "Watch the rooftops.")
    browser.press("Download PDF")
    (page,) = samples.pdf_pages(downloaded(browser, "bulletin-series-1.pdf").read_bytes())
    expected = ("Harbour Police", "Watch the rooftops.", "SKY-7", "90% region")
    assert [words for words in expected if not samples.holds(page, words)] == []

    browser.open("/briefing")
    browser.wait_for_text("Harbour Police", ".briefing-bar")
    browser.press("Choose series")
    browser.click("#briefing-series")
    browser.click("[role=option]:nth-child(2)")
    browser.press("Show these")
    browser.wait_for_text("1 / 4")
    browser.find("body").send_keys(Keys.RIGHT * 5, Keys.LEFT)
    browser.wait_for_text("Active: 7 crimes", ".slide[data-shown]")
    browser.until(lambda: "slide=3" in browser.driver.current_url)
    browser.driver.refresh()
    browser.wait_for_text("Active: 7 crimes", ".slide[data-shown]")
    browser.find("body").send_keys(Keys.END)
    browser.wait_for_text("Unconfirmed", ".slide[data-shown]")
    browser.press("PDF")
    assert len(samples.pdf_pages(downloaded(browser, "briefing.pdf").read_bytes())) == 4
    browser.press("Full screen")
    browser.find(".briefing-stage:fullscreen")


def test_after_an_import_the_briefing_and_the_dialogs_wait_for_the_search(browser, workspace, yesterday, tmp_path):
    town.load(workspace, town.town_rows(), tmp_path, into=yesterday)
    browser.open("/briefing?slide=3")
    browser.wait_for_text("Active: 7 crimes", ".slide[data-shown]")

    choose_offences(workspace, yesterday.dataset_id, ["Burglary"])
    browser.open("/map?series=n1")
    assert share(browser, "map", "While it waited").startswith("/view/")
