"""Any supported file as a table of trimmed text, indexed by each row's number in the file."""

import io
import re
import zlib
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import TypeAlias
from zipfile import BadZipFile, ZipFile

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core import limits
from core.errors import InputError
from core.incidents.formats.delimited import decode, names_in, text_rows

Table: TypeAlias = Path | str | pd.DataFrame

OVERFLOW = "(cells beyond the header)"
"""The column that marks rows with more cells than the header: their values may have slipped sideways."""

_BATCH_ROWS = 4_000
_ROWS_ABOVE_HEADER = 50


def read_cells(source: Table) -> pd.DataFrame:
    """Read a DataFrame, or a file of separated text, a workbook, Parquet or a point layer, whatever its suffix."""
    if isinstance(source, pd.DataFrame):
        from core.incidents.formats.typed_tables import frame_table

        return _from_table(frame_table(source))
    path = Path(source)
    try:
        limits.FILE_MB.check(path.stat().st_size / 1e6)
        return _read(path)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, pa.ArrowException, UnicodeError) as error:
        raise InputError("The file is damaged or cut short; export it again.") from error
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror or 'damaged'}); check the file.") from error


def parse_cells(text: str) -> pd.DataFrame:
    return _from_rows(text_rows(io.StringIO(text, newline="")))


def _read(path: Path) -> pd.DataFrame:
    with path.open("rb") as file:
        opening = file.read(64)
    if opening.startswith(b"PK\x03\x04"):
        return _read_archive(path)
    if opening.startswith(b"\xd0\xcf\x11\xe0"):
        return _read_workbook(path)
    if opening.startswith(b"PAR1"):
        from core.incidents.formats.typed_tables import parquet_table

        return _from_table(parquet_table(path))
    if re.match(rb'SQLite format 3|(\xef\xbb\xbf)?\s*\{\s*"', opening):
        return _read_layer(path)
    with path.open("rb") as file, decode(file) as text:
        return _from_rows(text_rows(text))


def _read_archive(path: Path) -> pd.DataFrame:
    from core.incidents.formats.workbooks import check_extent

    with ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.filename.startswith("__MACOSX")]
        limits.UNPACKED_MB.check(sum(member.file_size for member in members) / 1e6)
        if any(member.flag_bits & 1 for member in members):
            raise InputError("The archive has a password; unpack it and load the file inside.")
        if "xl/workbook.xml" in archive.namelist():
            check_extent(archive)
            return _read_workbook(path)
        if any(member.filename.lower().endswith(".shp") for member in members):
            return _read_layer(path)
        texts = [member for member in members if member.filename.lower().endswith((".csv", ".tsv"))]
        if len(texts) != 1:
            raise InputError("The archive must hold one shapefile or one CSV file; unpack it and load the right file.")
        with decode(archive.open(texts[0])) as text:
            return _from_rows(text_rows(text))


def _read_workbook(path: Path) -> pd.DataFrame:
    from core.incidents.formats.workbooks import workbook_rows

    return _from_rows(workbook_rows(path))


def _read_layer(path: Path) -> pd.DataFrame:
    from core.incidents.formats.typed_tables import layer_table

    return _from_table(layer_table(path))


def _from_table(table: pa.Table) -> pd.DataFrame:
    return _frame([_trimmed(column) for column in table.columns], table.column_names, np.arange(len(table)) + 1)


def _from_rows(rows: Iterator[list[str]]) -> pd.DataFrame:
    opening = list(_checked(islice(rows, _ROWS_ABOVE_HEADER)))
    if not any(cell.strip() for row in opening for cell in row):
        raise InputError("The file is empty; export it again with its rows.")
    start, header = _find_header(opening)
    body = _checked(chain(opening[start:], rows))
    batches, numbers = [], []
    while batch := list(islice(body, _BATCH_ROWS)):
        columns = _transposed(batch, len(header))
        filled = np.any([pc.binary_length(column).to_numpy() for column in columns], axis=0)
        batches.append(columns if filled.all() else [column.filter(filled) for column in columns])
        numbers.append(np.flatnonzero(filled) + start + 1)
        start += len(batch)
        limits.ROWS.check(start - _ROWS_ABOVE_HEADER)
        limits.CELLS.check(start * len(header))
    chunked = [pa.chunked_array(chunks) for chunks in zip(*batches, strict=True)]
    return _frame(chunked, [*header, OVERFLOW], np.concatenate(numbers or [np.empty(0, int)]))


def _checked(rows: Iterable[list[str]]) -> Iterator[list[str]]:
    for row in rows:
        if len(row) > limits.COLUMNS.most:
            raise limits.COLUMNS.refusal()
        yield row


def _find_header(rows: list[list[str]]) -> tuple[int, list[str]]:
    """Where the data starts, and its columns' names: the first row with the most names and no measurement."""
    first_measured = next((i for i, row in enumerate(rows) if sum(map(bool, row)) > 1 and not names_in(row)), 0)
    width = max(map(len, rows))
    counts = [names_in(row) for row in rows]
    position = next(i for i, count in enumerate(counts) if count >= 0.75 * max(counts))
    if counts[position] == 0 or (position > first_measured and not any(counts[:position]) and any(rows[0])):
        return 0, [""] * width
    return position + 1, rows[position]


def _transposed(batch: list[list[str]], width: int) -> list[pa.Array]:
    """Columns from rows. Short rows are padded; what long ones have left over makes one last column."""
    batch = [row if len(row) == width else _fitted(row, width) for row in batch]
    lists = pa.array(batch, pa.list_(pa.large_string()))
    starts, cells = lists.offsets.to_numpy(), pa.concat_arrays([_trimmed(lists.values), pa.array([""], "large_string")])
    overflow = np.where(np.diff(starts) > width, starts[1:] - 1, len(cells) - 1)
    return [cells.take(positions) for positions in (*(starts[:-1] + i for i in range(width)), overflow)]


def _fitted(row: list[str], width: int) -> list[str]:
    return [*row[:width], *[""] * (width - len(row)), " ".join(row[width:])]


def _trimmed(cells: pa.Array) -> pa.Array:
    limits.CELL_LENGTH.check(pc.max(pc.utf8_length(cells)).as_py() or 0)
    return pc.utf8_trim(pc.fill_null(cells, ""), " \t\r\n\0\xa0\u200b\u202f\u3000\ufeff")


def _frame(columns: list[pa.ChunkedArray], header: list[str], row_numbers: np.ndarray) -> pd.DataFrame:
    if not len(row_numbers):
        raise InputError("The file has a header but no rows; export it again with its rows.")
    table: dict[str, pd.api.extensions.ExtensionArray] = {}
    for position, (name, column) in enumerate(zip(header, columns, strict=True), 1):
        name = " ".join(name.split())[:200]
        if name in ("", OVERFLOW) and not pc.max(pc.binary_length(column)).as_py():
            continue
        # Undo the guards that keep a cell as text in a spreadsheet: '=1+1 and ="0344".
        if pc.any(pc.or_(pc.starts_with(column, "'"), pc.starts_with(column, '="'))).as_py():
            column = pc.replace_substring_regex(column, r"""(?s)^(?:'([-=+@].*)|="([^"]*)")$""", r"\1\2")
        name = name or f"Column {position}"
        copies = (f"{name} ({copy})" for copy in range(2, len(header) + 2))
        table[next(free for free in chain([name], copies) if free not in table)] = pd.array(column, dtype="str")
    return pd.DataFrame(table, index=row_numbers, copy=False)
