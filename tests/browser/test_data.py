import csv

import pandas as pd

from core.casework.datasets import datasets
from core.casework.datasets.selections import selected_ids
from core.casework.datasets.versioning import create_dataset
from core.incidents.reading import read_export
from core.incidents.records import records_of
from tests.core.incidents import layouts
from tests.core.incidents.files import write_rows


def choose(browser, css, typed, option):
    browser.click(css)
    browser.type(css, typed)
    browser.press(option)


def test_upload_correct_import_and_add_tomorrows_export(browser, workspace, tmp_path):
    rows, _ = layouts.export("chicago")
    rows[1][-3:] = 0, 0, ""
    browser.open("/data")
    browser.find("#data-upload-file").send_keys(str(write_rows(tmp_path / "crimes.csv", rows[:-20])))
    browser.wait_for_text("1 row rejected: coordinates are 0,0")
    browser.find(".preview-dot")
    browser.click("select[data-column='Domestic'] option[value='ignored']")
    browser.find("tr.ignored select[data-column='Domestic']")
    browser.type("#data-name", "Our town")
    browser.press("Import")
    browser.wait_for_text("280 incidents added and 0 amended")
    assert datasets.list_datasets(workspace)[0].name == "Our town"
    browser.press("Download rejected rows")
    download = browser.download_path / "rejected-rows.csv"
    browser.until(download.exists)
    assert [row["Case Number"] for row in csv.DictReader(download.read_text("utf-8-sig").splitlines())] == ["HZ2300000"]

    rows[5][7] = "Boat"
    browser.find("#data-upload-file").send_keys(str(write_rows(tmp_path / "tuesday.csv", rows)))
    browser.wait_for_text("remembered")
    browser.driver.refresh()
    browser.wait_for_text("1 held incident would change: location description in 1")
    browser.settle()
    browser.press("Import")
    browser.wait_for_text("Boat", ".mantine-Modal-content")
    assert datasets.list_datasets(workspace)[0].number == 1
    browser.press("Change them and import")
    browser.wait_for_text("20 incidents added and 1 amended")
    (latest,) = datasets.list_datasets(workspace)
    assert "Domestic" not in [field.name for field in datasets.load(workspace, latest.id).fields]

    browser.press("Undo")
    browser.press("Undo it")
    browser.wait_for_text("280 incidents added and 0 amended")

    browser.press("Rename or delete")
    browser.press("Delete dataset")
    browser.press("Delete for good")
    browser.wait_for_text("No dataset is open")


def test_the_page_asks_what_the_file_cannot_say(browser, tmp_path):
    browser.open("/data")
    browser.find("#data-upload-file").send_keys(str(write_rows(tmp_path / "empty.csv", [])))
    browser.wait_for_text("The file is empty")
    rows = [["date", "X", "Y", "<img src=x onerror=alert(1)>"], ["03/04/2024", 490320, 5458606, "<b>bold</b>"]]
    browser.find("#data-upload-file").send_keys(str(write_rows(tmp_path / "utm.csv", rows)))
    browser.wait_for_text("could be day-first or month-first")
    assert "<b>bold</b>" in browser.text("#data-columns")
    browser.press("3 April (day first)")
    browser.wait_for_text("choose the file's coordinate system below")
    choose(browser, "#data-crs", "26910 utm", "NAD83 / UTM zone 10N (EPSG:26910)")
    browser.wait_for_text("49.28°N, 123.13°W, in the America/Vancouver time zone")
    browser.wait_for_text("3 Apr 2024")


def test_sheets_bare_codes_utc_and_a_code_book(browser, workspace, tmp_path):
    crimes = pd.DataFrame({"date": ["2024-03-05T15:00Z", "2024-03-06T16:10Z"], "lat": [42.31, 42.32], "lon": -71.1})
    with pd.ExcelWriter(tmp_path / "book.xlsx", engine="xlsxwriter") as book:
        crimes.assign(mo_codes=["A1 A2", "A2"]).to_excel(book, sheet_name="Crimes", index=False)
        crimes.assign(age=30).head(1).to_excel(book, sheet_name="Arrests", index=False)
    browser.open("/data")
    browser.find("#data-upload-file").send_keys(str(tmp_path / "book.xlsx"))
    browser.press("Local time already")
    browser.wait_for_text('The sheet "Crimes" was read. Not read: "Arrests".')
    browser.wait_for_text("Could any code in mo_codes state race")
    assert not browser.find("#data-import").is_enabled()
    browser.find("#data-code-book-file").send_keys(str(write_rows(tmp_path / "b.csv", [["c", "m"], ["Z9", "Pried"]])))
    browser.wait_for_text("The code book matches none")
    browser.press("Remove it")
    browser.press("No code states such a trait")
    browser.until(lambda: "Could any code" not in browser.text())
    browser.press("Import")
    browser.wait_for_text("2 incidents added")
    browser.find("#data-dataset-book-file").send_keys(
        str(write_rows(tmp_path / "c.csv", [["c", "m"], ["A1", "Pried"]]))
    )
    browser.press("Remove the code book")
    browser.wait_for_text("version 3")
    second = datasets.versions(workspace, datasets.list_datasets(workspace)[0].dataset_id)[1]
    incidents = datasets.load(workspace, second.id)
    assert (incidents.fields[0].words("A1"), incidents.table["occurred_from"].dt.hour.tolist()) == ("Pried", [15, 16])


def test_explore_and_send_a_selection_on(browser, workspace, tmp_path):
    incidents = read_export(write_rows(tmp_path / "crimes.csv", layouts.export("chicago")[0])).incidents
    create_dataset(workspace, "Crimes", records_of(incidents))
    robberies = [f"HZ23{facts['number']:05}" for facts in layouts.incidents() if facts["offence"] == "Robbery"]
    browser.open("/incidents")
    choose(browser, "#incidents-offences", "rob", f"Robbery ({len(robberies)})")
    browser.wait_for_text(f"{len(robberies)} of 300 incidents")
    browser.type("#incidents-text", robberies[0])
    browser.wait_for_text("1 of 300 incidents")
    browser.until(lambda: browser.text("#incidents-table").count("HZ23") == 1)
    assert robberies[0] not in browser.driver.current_url
    browser.driver.refresh()
    browser.wait_for_text("1 of 300 incidents")
    browser.settle()
    browser.click("#incidents-table .ag-row [col-id='offence']")
    browser.wait_for_text(robberies[0], ".incident-card")
    browser.type("#incidents-text", "")
    browser.wait_for_text(f"{len(robberies)} of 300 incidents")
    browser.press("Download CSV")
    download = browser.download_path / "incidents.csv"
    browser.until(download.exists)
    assert len(download.read_text().splitlines()) == len(robberies) + 1
    browser.press("Profile these")
    browser.until(lambda: "/map?" in browser.driver.current_url)
    selection = browser.driver.current_url.partition("selection=")[2][:24]
    assert sorted(selected_ids(workspace, selection)) == robberies
