"""The rows of separated text: CSV, TSV and their relatives."""

import csv
import io
import sys
from collections import Counter
from collections.abc import Iterator
from itertools import islice
from typing import IO

import chardet

from core import limits
from core.errors import InputError
from core.incidents.formats.headers import names_in

SEPARATORS = "\t;|,"
"""The comma is last, so that it loses a tie: it may be the decimal mark."""
# Offered every code page, the detector takes a Western file with few accents for a Baltic or Central European one.
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_ENCODINGS = [*_UNICODE, "cp1252", "cp1251", "cp1253", "cp932", "gb18030", "cp949"]


def decode(file: IO[bytes]) -> io.TextIOWrapper:
    """The file as a stream of text. All of it is examined: its only accent may be on the last line."""
    _check_size(file)
    found = chardet.detect(file.read(), max_bytes=sys.maxsize, include_encodings=_ENCODINGS)
    if found["encoding"] is None:
        raise InputError("The file is not a table in a known format; save it as CSV or as an Excel workbook.")
    file.seek(0)
    return io.TextIOWrapper(file, found["encoding"], newline="")


def _check_size(file: IO[bytes]) -> None:
    """Refuse too many rows or an endless line from a quick count, before any of the file is held in memory."""
    rows, in_quotes, block_bytes = 0, False, 4 * limits.LINE_LENGTH.most
    while block := file.read(block_bytes):
        if len(block) == block_bytes and b"\n" not in block and b"\r" not in block:
            raise limits.LINE_LENGTH.refusal()
        parts = block.split(b'"')
        rows += b"".join(parts[in_quotes::2]).count(b"\n")
        in_quotes ^= len(parts) % 2 == 0
        limits.ROWS.check(rows - 1)
    file.seek(0)


def text_rows(stream: io.TextIOBase) -> Iterator[list[str]]:
    """Each record's cells, split by whichever separator gives the most regular table."""
    csv.field_size_limit(limits.LINE_LENGTH.most)
    opening = stream.read(limits.LINE_LENGTH.most // 4)
    separator = max(SEPARATORS, key=lambda separator: _regularity(opening, separator))
    stream.seek(0)
    record: list[str] = []
    reader = csv.reader(_lines(stream, record), delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        record.clear()
        try:
            yield next(reader)
        except StopIteration:
            return
        except csv.Error as error:
            # A stray quotation mark is harmless within its line. Beyond it, it swallows other incidents.
            if len(record) > 1 or record[0].count('"') % 2:
                line = reader.line_num - len(record) + 1
                raise InputError(f"A quotation mark on line {line:,} is never closed; close or remove it.") from error
            yield next(csv.reader(record, delimiter=separator, skipinitialspace=True))


def _lines(stream: io.TextIOBase, record: list[str]) -> Iterator[str]:
    """Lines of bounded length, each noted in `record` as it is handed over."""
    most, length = limits.LINE_LENGTH.most, 0
    while line := stream.readline(most + 1):
        length = length + len(line) if record else len(line)
        if length > most and not record:
            raise limits.LINE_LENGTH.refusal()
        if length > most:
            raise limits.CELL_LENGTH.refusal()
        record.append(line)
        yield line.lstrip("\ufeff")


def _regularity(opening: str, separator: str) -> tuple[int, int]:
    """The most cells that lie under any one header. Without a header, how many records the separator splits."""
    reader = csv.reader(io.StringIO(opening, newline=""), delimiter=separator, skipinitialspace=True)
    records = [record for record in islice(reader, 200) if len(record) > 1]
    widths = Counter(map(len, records))
    under = (names_in(row) * sum(widths[len(row) + slack] for slack in (-1, 0, 1)) for row in records[:20])
    return max(under, default=0), len(records)
