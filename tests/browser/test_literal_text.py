"""Incident text holding HTML, typst markup, formulas and non-Latin names stays literal on every page and export."""

import csv
import io
import zipfile

import pytest

from core.casework.datasets import datasets
from core.casework.evaluations import Evaluations
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.fitting import searched
from core.casework.patterns.searches import Search
from core.casework.sharing.studies import Step, Study, save_study
from core.casework.sharing.views import list_views
from core.progress import silent
from tests import town
from tests.core.reports.samples import AWKWARD, FORMULA, HTML, NAMES, TYPST, holds, pdf_pages

EVERYTHING = f"{FORMULA} {HTML} {TYPST} {NAMES}"
# Opens every map tooltip, then reports what the page holds.
_SURVEY = """
for (const map of document.querySelectorAll(".leaflet-container")) {
  map.leaflet.eachLayer((layer) => layer.getTooltip?.() && layer.openTooltip());
}
return [document.querySelectorAll(".injected").length, document.body.textContent];
"""


@pytest.fixture
def version(workspace, tmp_path):
    rows = town.town_rows()
    in_series = rows["incident_id"].isin(town.SKYLIGHT)
    rows = rows.assign(
        incident_id=rows["incident_id"].mask(in_series, HTML + rows["incident_id"]),
        offence=f"{HTML} burglary",
        address=[f"{AWKWARD[row % 4]} {row}" for row in range(len(rows))],
        district=[AWKWARD[row % 4] for row in range(len(rows))],
        narrative=[f"{EVERYTHING} and a few more words for report {row}." for row in range(len(rows))],
        entry=rows["entry"].mask(in_series, TYPST),
        means=rows["means"].mask(in_series, HTML),
        premises=rows["premises"].mask(in_series, FORMULA),
        series=in_series.map({True: HTML, False: ""}),
    ).rename(columns={"means": f"means {HTML}"})
    version = town.load(workspace, rows, tmp_path)
    datasets.rename_dataset(workspace, version.dataset_id, HTML)
    members = rows["incident_id"][in_series].tolist()
    series = curation.confirm(workspace, version.dataset_id, members, Change(HTML, HTML), name=f"{HTML} {NAMES}")
    curation.describe(workspace, series, Change(HTML, HTML), owner=HTML, notes=EVERYTHING)
    searched(Search(workspace, version))
    return version


def assert_literal(browser, *expected):
    browser.settle()
    for text in expected or (HTML,):
        browser.until(lambda text=text: text in browser.driver.execute_script(_SURVEY)[1], f"{text} is not shown")
    assert browser.driver.execute_script(_SURVEY)[0] == 0, browser.driver.current_url


def downloaded(browser, name):
    path = browser.until(lambda: next(browser.download_path.glob(name), None), f"{name} never came")
    return path.read_bytes()


def assert_no_formula(table, workbook):
    cells = [cell for row in csv.reader(io.StringIO(table.decode("utf-8-sig"))) for cell in row]
    assert f"'{FORMULA}" in cells
    assert not any(cell.startswith("=") for cell in cells)
    parts = zipfile.ZipFile(io.BytesIO(workbook))
    assert b"<f>" not in parts.read("xl/worksheets/sheet1.xml")
    assert f">{FORMULA}<" in parts.read("xl/sharedStrings.xml").decode()


def test_the_analysts_pages_and_tables(browser, workspace, version):
    Evaluations(workspace, version).run("series", silent)
    for path in (
        "/",
        "/data",
        "/evaluation",
        "/admin",
        "/series?period=any",
        "/series?show=confirmed&series=map",
        "/series?series=n1&tab=history",
        "/series?series=n1&tab=similar",
    ):
        browser.open(path)
        assert_literal(browser)
    browser.open("/map?series=n1")
    browser.find(".leaflet-container .crime-1")
    assert_literal(browser, HTML, NAMES)

    browser.open("/incidents")
    assert_literal(browser, HTML, NAMES)
    browser.click(".ag-row .ag-cell:nth-child(3)")
    assert_literal(browser, EVERYTHING)
    for kind in ("csv", "xlsx"):
        browser.click(f"#incidents-{kind}")
    assert_no_formula(downloaded(browser, "incidents*.csv"), downloaded(browser, "incidents*.xlsx"))

    browser.open("/series?series=n1")
    assert_literal(browser, *AWKWARD)
    for name in ("CSV", "Excel"):
        browser.press("Download")
        browser.press(f"This pattern ({name})")
        browser.until(lambda: not browser.find_all("[role=menu]"))
    assert_no_formula(downloaded(browser, "series.csv"), downloaded(browser, "series.xlsx"))


def test_what_is_shared_and_printed(browser, workspace, version):
    browser.open("/map?series=n1")
    browser.press("Bulletin")
    browser.press("Download PDF")
    (bulletin,) = pdf_pages(downloaded(browser, "bulletin*.pdf"))
    assert all(holds(bulletin, text) for text in AWKWARD)
    browser.click("[role=dialog] [aria-label=Close]")
    browser.press("Share view")
    browser.type("#map-share-note", EVERYTHING)
    browser.press("Create link")
    browser.press("Open it")
    browser.find(".prose")
    assert_literal(browser, EVERYTHING)

    study = save_study(workspace, Study(HTML, EVERYTHING, (Step(list_views(workspace)[0].id, EVERYTHING),)))
    for path in ("/studies", f"/study/{study.id}?edit=true", f"/study/{study.id}"):
        browser.open(path)
        assert_literal(browser)
    browser.press("Export")
    browser.click("#study-in-full")
    browser.press("One HTML file that opens offline")
    downloaded(browser, "case-study.html")

    browser.open("/briefing")
    assert_literal(browser, *AWKWARD, "Active: 8 crimes")
    browser.press("PDF")
    assert all(holds(" ".join(pdf_pages(downloaded(browser, "briefing.pdf"))), text) for text in AWKWARD)

    browser.driver.get((browser.download_path / "case-study.html").as_uri())
    injected, text = browser.driver.execute_script(_SURVEY)
    assert injected == 0
    assert EVERYTHING in text
