"""Tables for programs to read, written a part at a time so that none need be whole in memory."""

import tempfile
from codecs import BOM_UTF8
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.reports.spreadsheets import to_csv


def write_csv(parts: Iterable[pd.DataFrame], path: Path) -> None:
    """Without the byte-order mark, which scripts would read as part of a name."""
    with path.open("wb") as file:
        for number, content in enumerate(map(to_csv, parts)):
            file.write(content.partition(b"\n")[2] if number else content.removeprefix(BOM_UTF8))


def write_surfaces(surfaces: Iterable[pd.DataFrame], path: Path) -> None:
    """As Parquet or CSV, by suffix. A failure leaves whatever was at `path`."""
    if (write := {".parquet": _write_parquet, ".csv": write_csv}.get(path.suffix.lower())) is None:
        raise InputError(f"Surfaces cannot be written to {path.name}; end the name in .parquet or .csv.")
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        write(surfaces, draft := Path(folder) / path.name)
        draft.replace(path)


def _write_parquet(surfaces: Iterable[pd.DataFrame], path: Path) -> None:
    from pyarrow import parquet

    numbers = dict.fromkeys(("latitude", "longitude", "area_km2", "probability"), pa.float64())
    schema = pa.schema({"series_id": pa.string(), **numbers})
    with parquet.ParquetWriter(path, schema, use_dictionary=["series_id", "area_km2"]) as writer:
        for cells in surfaces:
            writer.write_table(pa.Table.from_pandas(cells, schema))
