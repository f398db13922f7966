"""The rows of an Excel workbook's main sheet."""

import re
from collections.abc import Iterator
from datetime import timedelta
from pathlib import Path
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from core.errors import InputError
from core.incidents import limits

_REFERENCE = re.compile(rb'c r="([A-Z]{1,9})(\d{1,12})"')


def workbook_rows(path: Path) -> Iterator[list[str]]:
    """The visible sheet with the most cells: the others are covers, notes and summaries."""
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        names = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        sheets = (book.get_sheet_by_name(name, load_merged_cells=False) for name in names)
        sheet = max(sheets, key=lambda sheet: sheet.height * sheet.width, default=None)
    except CalamineError as error:
        raise InputError("The workbook is damaged or has a password; save it again without one.") from error
    if sheet is not None and sheet.height:
        for row in sheet.iter_rows():
            yield [cell if type(cell) is str else _text(cell) for cell in row]


def check_extent(archive: ZipFile) -> None:
    """Refuse a sheet whose cells lie far apart: the reader would fill the whole rectangle between them."""
    for name in archive.namelist():
        if not name.startswith("xl/worksheets/"):
            continue
        width = height = 0
        with archive.open(name) as sheet:
            while block := sheet.read(1 << 20):
                for row in block.split(b"row>"):
                    last_filled_cell = row.rfind(b'c r="', 0, max(row.rfind(b"c>"), 0))
                    if found := _REFERENCE.match(row, max(last_filled_cell, 0)):
                        width, height = max(width, _column_number(found[1])), max(height, int(found[2]))
                limits.COLUMNS.check(width)
                limits.WORKBOOK_CELLS.check(width * height)


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, timedelta):
        return str(cell.total_seconds() / 86_400)
    return str(cell)
