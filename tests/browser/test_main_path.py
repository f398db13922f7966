"""From an export to a heatmap, as a new user would go."""

from selenium.webdriver import Keys

from tests import town

HEAT = ".leaflet-image-layer"


def test_upload_detect_select_profile_and_move_the_buffer(browser, tmp_path):
    rows = town.town_rows()
    rows.loc[rows["incident_id"].str.fullmatch(r"B-\d?\d"), "offence"] = "Fraud"
    browser.open("/")
    browser.press("Load or choose an incident export")
    browser.find("#data-upload-file").send_keys(str(town.write(rows, tmp_path / "town.csv")))
    browser.find(".preview-dot")
    browser.click("#data-offences")
    browser.click("[role=option][value=Burglary]")
    browser.click("h1")
    browser.press("Import")
    browser.press("Find series")
    browser.wait_for_text("Looking for series among 314 incidents")

    browser.wait_for_text("Chance alone would give")
    browser.click(".choices li:first-child button")
    browser.settle()
    assert "chance of one offender" in browser.text(".headline")
    assert any(entry in browser.text(".sentence").lower() for entry in ("skylight", "cellar"))

    browser.press("Where to look")
    browser.wait_for_text("90% region")
    painted = browser.find(HEAT).get_attribute("src")
    browser.find("#map-buffer [role=slider]").send_keys(*[Keys.ARROW_RIGHT] * 20)
    browser.until(lambda: browser.find(HEAT).get_attribute("src") != painted)
    assert "buffer=" in browser.driver.current_url

    fetched = browser.driver.execute_script("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert fetched
    assert [address for address in fetched if not address.startswith(browser.base_url)] == []
