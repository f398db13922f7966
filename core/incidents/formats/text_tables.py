"""Rows or columns of text as a DataFrame: trimmed, named once each, and indexed by row number."""

from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core import limits
from core.incidents.formats.headers import find_header

OVERFLOW = "(cells beyond the header)"
"""The column that marks rows with more cells than the header: their values may have slipped sideways."""

_BATCH_ROWS = 4_000
_ROWS_ABOVE_HEADER = 50


def from_table(table: pa.Table) -> pd.DataFrame:
    return _frame([_trimmed(column) for column in table.columns], table.column_names, np.arange(len(table)) + 1)


def from_rows(rows: Iterator[list[str]]) -> pd.DataFrame:
    opening = list(_checked(islice(rows, _ROWS_ABOVE_HEADER)))
    if not any(cell.strip() for row in opening for cell in row):
        return pd.DataFrame()
    start, header = find_header(opening)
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
        return pd.DataFrame(columns=header)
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
