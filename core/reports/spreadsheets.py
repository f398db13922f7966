"""Tables as CSV and Excel files in which text stays text."""

import io
from typing import Literal

import pandas as pd
from pandas.api.types import is_bool_dtype, is_datetime64_any_dtype, is_numeric_dtype

from core.errors import InputError

SpreadsheetKind = Literal["csv", "xlsx"]

EXCEL_MAX_ROWS = 1_048_575
# Spreadsheets skip leading space, and some read the full-width forms as formulas too.
FORMULA_START = r"[\t\r]|\s*[=+\-@＝＋－＠]"
PLAIN_NUMBER = r"[+-]?\d+(?:[.,]\d+)?"


def spreadsheet(table: pd.DataFrame, kind: SpreadsheetKind) -> bytes:
    return to_excel(table) if kind == "xlsx" else to_csv(table)


def to_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with the mark that Excel needs. Text that would run as a formula gains a leading apostrophe."""
    header = _defused(pd.Series(table.columns, dtype="object")).tolist()
    safe = pd.DataFrame({place: _defused(column) for place, (_, column) in enumerate(table.items())})
    return safe.to_csv(index=False, header=header, lineterminator="\r\n").encode("utf-8-sig")


def to_excel(table: pd.DataFrame, sheet: str = "Throughline") -> bytes:
    """A workbook whose text cells are typed as text, so they need no apostrophe."""
    import xlsxwriter

    if len(table) > EXCEL_MAX_ROWS:
        raise InputError(f"Excel holds {EXCEL_MAX_ROWS:,} rows and this table has {len(table):,}; export it as CSV.")
    file = io.BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True, "remove_timezone": True}
    with xlsxwriter.Workbook(file, options | {"default_date_format": "yyyy-mm-dd hh:mm"}) as workbook:
        worksheet = workbook.add_worksheet(sheet)
        bold = workbook.add_format({"bold": True})
        for place, (name, column) in enumerate(table.items()):
            worksheet.write_string(0, place, str(name), bold)
            worksheet.set_column(place, place, 18)
            # `write` guesses from a string's first characters whether it is a formula or a link.
            write, cells = (
                (worksheet.write_string, column.astype("str")) if _is_text(column) else (worksheet.write, column)
            )
            for row, (cell, known) in enumerate(zip(cells.tolist(), column.notna().tolist(), strict=True), start=1):
                if known:
                    write(row, place, cell)
        worksheet.freeze_panes(1, 0)
    return file.getvalue()


def _is_text(column: pd.Series) -> bool:
    column = column.infer_objects()
    return not (is_numeric_dtype(column) or is_bool_dtype(column) or is_datetime64_any_dtype(column))


def _defused(column: pd.Series) -> pd.Series:
    if not _is_text(column):
        return column
    text = column.astype("str")
    risky = text.str.match(f"(?:{FORMULA_START})") & ~text.str.fullmatch(PLAIN_NUMBER)
    return text.mask(risky, "'" + text)
