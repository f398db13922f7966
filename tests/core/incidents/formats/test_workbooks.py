import zipfile

import pytest
import xlsxwriter

from core import limits
from core.errors import InputError
from core.incidents.formats.cells import read_cells

HEADER = ["Case", "Date", "Lat", "Lon"]


def incidents(first, count):
    return [[f"C{n}", f"2024-03-{n:02}", 42.301 + n / 100, -71.101] for n in range(first, first + count)]


@pytest.fixture
def workbook(tmp_path):
    def write(sheets, merges=(), hidden=()):
        with xlsxwriter.Workbook(tmp_path / "plain.xlsx") as book:
            for name, rows in sheets.items():
                sheet = book.add_worksheet(name)
                for number, row in enumerate(rows):
                    sheet.write_row(number, 0, row)
                if name in hidden:
                    sheet.hide()
        # The writer would spell out every cell of a merged range.
        ranges = "".join(f'<mergeCell ref="{cells}"/>' for cells in merges)
        ending = f"</sheetData><mergeCells>{ranges}</mergeCells>".encode()
        with zipfile.ZipFile(tmp_path / "plain.xlsx") as plain, zipfile.ZipFile(tmp_path / "book.xlsx", "w") as merged:
            for name in plain.namelist():
                merged.writestr(name, plain.read(name).replace(b"</sheetData>", ending))
        return tmp_path / "book.xlsx"

    return write


def test_sheets_with_one_header_are_one_table(workbook):
    turned = [["LON", "lat", "DATE ", "case"], *(row[::-1] for row in incidents(3, 3))]
    sheets = {"Notes": [["About"], ["Made up"]], "North": [HEADER, *incidents(1, 2)], "Victoria": [["Title"], *turned]}
    cells = read_cells(workbook({**sheets, "Old": [HEADER, *incidents(9, 9)], "Blank": []}, hidden=["Old"]))
    assert list(cells) == HEADER
    assert cells["Case"].to_dict() == {2: "C1", 3: "C2", 6: "C3", 7: "C4", 8: "C5"}
    assert cells.attrs == {"sheets": ["North", "Victoria"], "sheets_read": ["North", "Victoria"]}


def numbered(rows):
    return [["No", *HEADER], *([number, *row] for number, row in enumerate(rows, 1))]


MAIN = [HEADER, *incidents(1, 6)]
WITH_AGES = [[*HEADER, "Age"], *([*row, age] for row in incidents(1, 4) for age in (20, 30, 40))]


@pytest.mark.parametrize(
    ("sheets", "read"),
    [
        ({"Sheet1": [HEADER, *incidents(1, 3) * 3], "Main": MAIN}, ["Main"]),
        ({"Sheet1": numbered(incidents(2, 3) * 3), "Main": numbered(incidents(1, 6))}, ["Main"]),
        ({"Sheet1": WITH_AGES, "Main": MAIN}, ["Main"]),
        ({"Detenidos": [HEADER, *incidents(10, 9)], "Main": MAIN}, ["Main"]),
        ({"Vehicles": [[*HEADER, "Make"], *incidents(10, 9)], "Main": MAIN}, ["Main"]),
        ({"Codes": [["Code", "Meaning"], *([n, "Door"] for n in range(50))], "Main": MAIN}, ["Main"]),
        ({"A": [HEADER, *incidents(1, 3)], "B": [HEADER, *incidents(4, 3)], "All": MAIN}, ["All"]),
        ({"House": MAIN, "Vehicle": [HEADER, *incidents(10, 9)]}, ["House", "Vehicle"]),
        ({"Main": MAIN, "Crimes on people": [HEADER, *incidents(10, 9)]}, ["Main", "Crimes on people"]),
        ({"Arrests": MAIN, "Totals": [["Kind", "Count"], ["Theft", 6]]}, ["Arrests"]),
    ],
)
def test_the_incidents_are_told_from_other_sheets(workbook, sheets, read):
    cells = read_cells(workbook(sheets))
    assert cells.attrs == {"sheets": list(sheets), "sheets_read": read}
    assert len(cells) == sum(len(sheets[name]) - 1 for name in read)


def test_a_sheet_is_chosen_by_name(workbook):
    path = workbook({"Main": MAIN, "Year 2": [HEADER, *incidents(10, 1)]})
    assert read_cells(path, " year2")["Case"].tolist() == ["C10"]
    with pytest.raises(InputError, match=r'"Other".*Main, Year 2'):
        read_cells(path, "Other")


def test_other_formats_have_no_sheets(tmp_path):
    (tmp_path / "a.csv").write_text("a,b\n1,2\n")
    assert read_cells(tmp_path / "a.csv", "Main").attrs == {}


def test_a_workbook_without_rows_is_refused(workbook):
    with pytest.raises(InputError, match="no visible sheet with rows"):
        read_cells(workbook({"Main": [HEADER], "Blank": []}))


def test_a_merged_value_applies_to_each_row_that_it_spans(workbook):
    rows = [[], ["Burglaries"], [], ["Case", "Lat", "Item"], ["C1", 42.3, "TV"], ["", "", "Cash"], ["C2", "", "Ring"]]
    path = workbook({"Main": [["", *row] for row in rows]}, ["B2:D3", "B5:B6", "C5:C6"])
    assert read_cells(path).to_dict("list") == {
        "Case": ["C1", "C1", "C2"],
        "Lat": ["42.3", "42.3", ""],
        "Item": ["TV", "Cash", "Ring"],
    }


def test_a_merged_header_in_two_rows(workbook):
    rows = [["Case", "From", "", "To", "", "Lat"], ["", "Date", "Time", "Date", "Time"], [1, 2, 3, 4, 5, 42.3]]
    cells = read_cells(workbook({"Main": rows}, ["A1:A2", "B1:C1", "D1:E1", "F1:F2"]))
    assert (list(cells), cells.index.tolist()) == (["Case", "From Date", "From Time", "To Date", "To Time", "Lat"], [3])


def test_a_huge_merged_range_adds_no_rows(workbook):
    assert len(read_cells(workbook({"Main": MAIN}, ["A7:XFD1048576"]))) == 6


def test_a_long_text_merged_over_many_rows_is_refused(workbook):
    rows = [["Notes", "Item"], ["x" * 32_000, 1], *[["", 1]] * 32_000]
    with pytest.raises(InputError, match="once unpacked"):
        read_cells(workbook({"Main": rows}, ["A2:A32002"]))


@pytest.mark.parametrize(("limit", "most"), [("WORKBOOK_CELLS", 40), ("MERGED_RANGES", 1)])
def test_limits_count_every_sheet(workbook, monkeypatch, limit, most):
    monkeypatch.setattr(limits, limit, getattr(limits, limit)._replace(most=most))
    with pytest.raises(InputError, match="in a workbook"):
        read_cells(workbook({"A": MAIN, "B": MAIN}, ["A2:A3"]))
