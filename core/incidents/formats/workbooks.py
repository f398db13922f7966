"""The table on each sheet of an Excel workbook."""

import re
from collections import defaultdict
from collections.abc import Iterator
from datetime import date, timedelta
from pathlib import Path
from zipfile import ZipFile

import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from core import limits
from core.errors import InputError
from core.incidents.formats.text_tables import from_rows

_SHARED_TEXT = re.compile(rb't="s"[^<>]{0,40}><v>(\d+)')
_REFERENCE = re.compile(rb'c r="([A-Z]{1,9})(\d{1,12})"')


def workbook_tables(path: Path) -> dict[str, pd.DataFrame]:
    """The visible sheets that have rows under a header, by name."""
    tables, cell_count, text_bytes = {}, 0, 0
    try:
        with path.open("rb") as file:
            book = CalamineWorkbook.from_filelike(file)
        for about in book.sheets_metadata:
            if about.visible == SheetVisibleEnum.Visible and about.typ == SheetTypeEnum.WorkSheet:
                sheet = book.get_sheet_by_name(about.name, load_merged_cells=True)
                limits.WORKBOOK_CELLS.check(cell_count := cell_count + sheet.height * sheet.width)
                if len(table := from_rows(_rows(sheet, text_bytes))):
                    tables[about.name] = table
                    text_bytes += table.memory_usage().sum()
    except CalamineError as error:
        raise InputError("The workbook is damaged or has a password; save it again without one.") from error
    return tables


def _rows(sheet: CalamineSheet, text_bytes: int) -> Iterator[list[str]]:
    """A merged cell's value goes to each row that it spans. A row with nothing of its own stays empty."""
    if sheet.start is None:
        return
    merges_from = defaultdict(list)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges:
        # Rows come from the sheet's first row, but from its first filled column.
        if bottom > top and 0 <= left - sheet.start[1] < sheet.width:
            merges_from[top].append((left - sheet.start[1], min(bottom, sheet.start[0] + sheet.height - 1)))
    spanning: dict[int, tuple[int, str]] = {}
    for number, cells in enumerate(sheet.iter_rows()):
        row = [cell if type(cell) is str else _text(cell) for cell in cells]
        if spanning and any(row):
            spanning = {column: span for column, span in spanning.items() if span[0] >= number}
            for column, (_, text) in spanning.items():
                row[column] = text
        for column, bottom in merges_from.pop(number, ()):
            spanning[column] = bottom, row[column]
            text_bytes += len(row[column].encode()) * (bottom - number)
            limits.UNPACKED_MB.check(text_bytes / 1e6)
        yield row


def check_extent(archive: ZipFile) -> None:
    """Refuse a small workbook that would fill memory.

    The reader fills the whole rectangle around a sheet's cells, and copies a shared text into each cell that uses it.
    """
    long_texts = {
        str(number).encode(): len(text) for number, text in enumerate(_shared_texts(archive)) if len(text) > 300
    }
    copied_bytes = earlier_cells = merges = 0
    for name in archive.namelist():
        width = height = 0
        for block in _blocks(archive, name) if name.startswith("xl/worksheets/") else ():
            for row in block.split(b"row>"):
                last_filled_cell = row.rfind(b'c r="', 0, max(row.rfind(b"c>"), 0))
                if found := _REFERENCE.match(row, max(last_filled_cell, 0)):
                    width, height = max(width, _column_number(found[1])), max(height, int(found[2]))
            if long_texts:
                copied_bytes += sum(long_texts.get(number, 0) for number in _SHARED_TEXT.findall(block))
            limits.MERGED_RANGES.check(merges := merges + block.count(b"mergeCell "))
            limits.COLUMNS.check(width)
            limits.WORKBOOK_CELLS.check(earlier_cells + width * height)
            limits.UNPACKED_MB.check(copied_bytes / 1e6)
        earlier_cells += width * height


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
