"""The surfaces of many series, written to one table."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import parquet

from core.errors import InputError
from core.geography.layers import Layers
from core.profiling.engine import profile
from core.profiling.settings import ProfileSettings, require_layers
from core.profiling.sites import WEAK_BELOW_SITES, Sites
from core.progress import Progress, silent
from core.reports.spreadsheets import to_csv

_NUMBERS = ("latitude", "longitude", "area_km2", "probability")
_SCHEMA = pa.schema([("series_id", pa.string()), *((name, pa.float64()) for name in _NUMBERS)])


def write_surfaces(
    table: pd.DataFrame, out: Path, settings: ProfileSettings, layers: Layers, progress: Progress = silent
) -> list[str]:
    """Write a row per cell, one `series_id` at a time, and return notes on what was weak or left out.

    A series that cannot be profiled is left out with its reason. If none can be, nothing is written.
    """
    if (write := {".parquet": _write_parquet, ".csv": _write_csv}.get(out.suffix.lower())) is None:
        raise InputError(f"Surfaces cannot be written to {out.name}; end the name in .parquet or .csv.")
    require_layers(settings, layers)
    groups, notes, refusals = table.groupby("series_id"), [], {}

    def surfaces() -> Iterator[pd.DataFrame]:
        for done, (name, rows) in enumerate(groups):
            progress(done / len(groups), f"Profiling series {done + 1:,} of {len(groups):,}")
            try:
                sites = Sites.from_table(rows)
                cells = profile(sites, settings, layers).surface.cells()
            except InputError as refusal:
                refusals[name] = refusal
                continue
            if sites.distinct < WEAK_BELOW_SITES:
                notes.append(f"Series {name} has only {sites.distinct} distinct sites, so its profile is weak.")
            yield cells.assign(series_id=str(name))[_SCHEMA.names]

    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        draft = Path(folder) / out.name
        write(surfaces(), draft)
        if len(refusals) == len(groups):
            raise next(iter(refusals.values()), InputError("No row has a place; give latitudes and longitudes."))
        draft.replace(out)
    return notes + [f"Series {name} was left out. {refusal}" for name, refusal in refusals.items()]


def _write_parquet(surfaces: Iterator[pd.DataFrame], path: Path) -> None:
    with parquet.ParquetWriter(path, _SCHEMA, use_dictionary=["series_id", "area_km2"]) as writer:
        for cells in surfaces:
            writer.write_table(pa.Table.from_pandas(cells, _SCHEMA))


def _write_csv(surfaces: Iterator[pd.DataFrame], path: Path) -> None:
    with path.open("wb") as file:
        file.write(",".join(_SCHEMA.names).encode() + b"\r\n")
        for cells in surfaces:
            file.write(to_csv(cells).partition(b"\n")[2])
