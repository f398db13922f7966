"""The rows of separated text: CSV, TSV and their relatives."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from itertools import islice

import chardet

from core.errors import InputError
from core.incidents import limits

SEPARATORS = "\t;|,"


def decode(content: bytes) -> io.TextIOWrapper:
    """The content as a stream of text."""
    found = chardet.detect(content, max_bytes=len(content) + 1, encoding_era=chardet.EncodingEra.MODERN_WEB)
    if found["encoding"] is None:
        raise InputError("The file is not a table in a known format; save it as CSV or as an Excel workbook.")
    return io.TextIOWrapper(io.BytesIO(content), found["encoding"], newline="")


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


def _regularity(opening: str, separator: str) -> tuple[float, int]:
    """How many of the first records share one width. A header makes decimal commas lose to the true separator."""
    records = csv.reader(io.StringIO(opening, newline=""), delimiter=separator, skipinitialspace=True)
    widths = Counter(len(record) for record in islice(records, 200) if len(record) > 1)
    width, count = max(widths.items(), key=lambda item: item[::-1], default=(0, 0))
    return count + widths.total(), 1 if separator != "," and width else 0
