"""Any supported file as a table of trimmed text, indexed by each row's number in the file."""

import gzip
import io
import re
import zlib
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TypeAlias
from zipfile import BadZipFile, ZipFile

import pandas as pd
import pyarrow as pa

from core import limits
from core.errors import InputError
from core.incidents.formats.delimited import decode, text_rows
from core.incidents.formats.text_tables import OVERFLOW, from_rows, from_table

__all__ = ["OVERFLOW", "Table", "parse_cells", "read_cells"]

Table: TypeAlias = Path | str | pd.DataFrame

_DAMAGE = (BadZipFile, gzip.BadGzipFile, zlib.error, EOFError, NotImplementedError, pa.ArrowException, UnicodeError)
_GZIP_MAGIC = b"\x1f\x8b"
_JSON = re.compile(rb'\{\s*["}]|\[\s*[][{]')
_MARKUP = re.compile(
    rb"(?i)<(?:[!?]|(?:html|head|meta|link|style|script|body|div|form|table|workbook|h\d|p|br)[\s/>])|MIME-Version:"
)


def read_cells(source: Table, sheet: str | None = None) -> pd.DataFrame:
    """Read a DataFrame, or a file of separated text, a workbook, Parquet, JSON or a point layer, whatever its suffix.

    `sheet` chooses among a workbook's sheets. A workbook's `attrs` name the `sheets` that hold a table, and the
    `sheets_read`; its row numbers run on from one sheet to the next.
    """
    if isinstance(source, pd.DataFrame):
        from core.incidents.formats.typed_tables import frame_table

        return _with_rows(from_table(frame_table(source)))
    path = Path(source)
    try:
        limits.FILE_MB.check(path.stat().st_size / 1e6)
        return _with_rows(_read(path, sheet))
    except _DAMAGE as error:
        raise InputError("The file is damaged or cut short; export it again.") from error
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror or 'damaged'}); check the file.") from error


def parse_cells(text: str) -> pd.DataFrame:
    return _with_rows(from_rows(text_rows(io.StringIO(text, newline=""))))


def _with_rows(cells: pd.DataFrame) -> pd.DataFrame:
    if not len(cells):
        cause = "has a header but no rows" if len(cells.columns) else "is empty"
        raise InputError(f"The file {cause}; export it again with its rows.")
    return cells


def _read(path: Path, sheet: str | None) -> pd.DataFrame:
    with path.open("rb") as file:
        opening = file.read(1024)
    if opening.startswith(_GZIP_MAGIC):
        return _read_gzip(path, sheet)
    if opening.startswith(b"PK\x03\x04"):
        return _read_archive(path, sheet)
    if opening.startswith(b"\xd0\xcf\x11\xe0"):
        return _read_workbook(path, sheet)
    if opening.startswith(b"PAR1"):
        from core.incidents.formats.typed_tables import parquet_table

        return from_table(parquet_table(path))
    if opening.startswith(b"SQLite format 3"):
        return _read_layer(path)
    # Without byte-order marks and zeros, UTF-16 opens as UTF-8 does.
    first_text = opening.translate(None, b"\0\xef\xbb\xbf\xfe\xff").lstrip()
    if _JSON.match(first_text):
        from core.incidents.formats.json_records import json_table

        return from_table(json_table(path))
    if _MARKUP.match(first_text):
        raise InputError("The file is really a web page (HTML) or XML; open it in Excel and save it as .xlsx or CSV.")
    with path.open("rb") as file, decode(file) as text:
        return from_rows(text_rows(text))


def _read_gzip(path: Path, sheet: str | None) -> pd.DataFrame:
    with TemporaryDirectory() as folder, gzip.open(path) as packed:
        if packed.peek(2).startswith(_GZIP_MAGIC):
            raise InputError("The file is compressed twice; unpack it and load the file inside.")
        unpacked = Path(folder) / path.name
        with unpacked.open("wb") as copy:
            while block := packed.read(1 << 20):
                limits.UNPACKED_MB.check(packed.tell() / 1e6)
                copy.write(block)
        return _read(unpacked, sheet)


def _read_archive(path: Path, sheet: str | None) -> pd.DataFrame:
    from core.incidents.formats.workbooks import check_extent

    with ZipFile(path) as archive:
        members = [member for member in archive.infolist() if not member.filename.startswith("__MACOSX")]
        limits.UNPACKED_MB.check(sum(member.file_size for member in members) / 1e6)
        if any(member.flag_bits & 1 for member in members):
            raise InputError("The archive has a password; unpack it and load the file inside.")
        if "xl/workbook.xml" in archive.namelist():
            check_extent(archive)
            return _read_workbook(path, sheet)
        if any(member.filename.lower().endswith(".shp") for member in members):
            return _read_layer(path)
        texts = [member for member in members if member.filename.lower().endswith((".csv", ".tsv"))]
        if len(texts) != 1:
            raise InputError("The archive must hold one shapefile or one CSV file; unpack it and load the right file.")
        with decode(archive.open(texts[0])) as text:
            return from_rows(text_rows(text))


def _read_workbook(path: Path, sheet: str | None) -> pd.DataFrame:
    from core.incidents.formats.sheets import incident_sheets
    from core.incidents.formats.workbooks import workbook_tables

    return incident_sheets(workbook_tables(path), sheet)


def _read_layer(path: Path) -> pd.DataFrame:
    from core.incidents.formats.typed_tables import layer_table

    return from_table(layer_table(path))
