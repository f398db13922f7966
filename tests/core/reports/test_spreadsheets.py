import csv
import io
import zipfile

import pandas as pd
import pytest

from core.errors import InputError
from core.reports import spreadsheets
from core.reports.spreadsheets import spreadsheet, to_csv, to_excel

FORMULAS = ["=1+1", "+SUM(A1)", "-2+3", "@SUM(A1)", " =1+1", "\t=1+1", "＝1+1"]


def csv_rows(table):
    return list(csv.reader(io.StringIO(to_csv(table).decode("utf-8-sig"))))


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_csv_defuses_formulas_in_cells_and_header(dtype):
    rows = csv_rows(pd.DataFrame({"=A1": pd.Series(FORMULAS, dtype=dtype)}))
    assert rows == [["'=A1"]] + [["'" + text] for text in FORMULAS]


def test_csv_leaves_numbers_gaps_and_ordinary_text_alone():
    table = pd.DataFrame({"number": [-118.4, None], "text": ["-118.4", None], "name": ["李明", "a = b"]}, index=[7, 7])
    assert csv_rows(table)[1:] == [["-118.4", "-118.4", "李明"], ["", "", "a = b"]]


def test_excel_keeps_types_and_holds_no_formula_or_link():
    texts = ["=1+1", "{=SUM(A1)}", "mailto:nobody", "0344", "Ζωή שרה"]
    table = pd.DataFrame({"=text": texts, "number": [1.5, -2, 3, 4, None], "when": pd.Timestamp("2024-03-01 14:30")})
    workbook = spreadsheet(table, "xlsx")
    back = pd.read_excel(io.BytesIO(workbook), engine="calamine", dtype={"=text": "str"})
    assert back["=text"].tolist() == texts
    assert back["number"].tolist()[:4] == [1.5, -2, 3, 4]
    assert back["when"][0] == pd.Timestamp("2024-03-01 14:30")
    sheet = zipfile.ZipFile(io.BytesIO(workbook)).read("xl/worksheets/sheet1.xml")
    assert b"<f" not in sheet
    assert b"hyperlink" not in sheet


def test_a_table_too_long_for_excel_is_refused_rather_than_cut(monkeypatch):
    monkeypatch.setattr(spreadsheets, "EXCEL_MAX_ROWS", 2)
    with pytest.raises(InputError, match="CSV"):
        to_excel(pd.DataFrame({"a": [1, 2, 3]}))
