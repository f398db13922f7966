"""The rows of an Excel workbook's main sheet."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZipFile

from python_calamine import CalamineError, CalamineWorkbook, SheetVisibleEnum

from core import limits
from core.errors import InputError

_SHARED_TEXT = re.compile(rb't="s"[^<>]{0,40}><v>(\d+)')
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
    """Refuse a small workbook that would fill memory.

    The reader fills the whole rectangle around a sheet's cells, and copies a shared text into each cell that uses it.
    """
    long_texts = {
        str(number).encode(): len(text) for number, text in enumerate(_shared_texts(archive)) if len(text) > 300
    }
    copied_bytes = 0
    for name in archive.namelist():
        width = height = 0
        for block in _blocks(archive, name) if name.startswith("xl/worksheets/") else ():
            for row in block.split(b"row>"):
                last_filled_cell = row.rfind(b'c r="', 0, max(row.rfind(b"c>"), 0))
                if found := _REFERENCE.match(row, max(last_filled_cell, 0)):
                    width, height = max(width, _column_number(found[1])), max(height, int(found[2]))
            if long_texts:
                copied_bytes += sum(long_texts.get(number, 0) for number in _SHARED_TEXT.findall(block))
            limits.COLUMNS.check(width)
            limits.WORKBOOK_CELLS.check(width * height)
            limits.UNPACKED_MB.check(copied_bytes / 1e6)


def _blocks(archive: ZipFile, name: str) -> Iterator[bytes]:
    with archive.open(name) as member:
        yield from iter(lambda: member.read(1 << 20), b"")


def _shared_texts(archive: ZipFile) -> Iterator[bytes]:
    name, unfinished = "xl/sharedStrings.xml", b""
    for block in _blocks(archive, name) if name in archive.namelist() else ():
        *texts, unfinished = (unfinished + block).split(b"</si>")
        if len(unfinished) > len(block) + limits.LINE_LENGTH.most:
            raise limits.CELL_LENGTH.refusal()
        yield from texts


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))


def _text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    if isinstance(cell, timedelta):
        return str(cell.total_seconds() / 86_400)
    # The reader gives a plain date for any time of midnight.
    return f"{cell} 00:00:00" if type(cell) is date else str(cell)
