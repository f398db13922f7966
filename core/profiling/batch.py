"""The surfaces of many series, written to one table."""

import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
from pyarrow import csv, parquet

from core.errors import InputError
from core.geography.layers import Layers
from core.profiling.engine import profile
from core.profiling.settings import ProfileSettings, require_layers
from core.profiling.sites import WEAK_BELOW_SITES, Sites
from core.progress import Progress, silent

_SCHEMA = pa.schema(
    [
        ("series_id", pa.string()),
        *((name, pa.float64()) for name in ("latitude", "longitude", "area_km2", "probability")),
    ]
)


def write_surfaces(
    table: pd.DataFrame, out: Path, settings: ProfileSettings, layers: Layers, progress: Progress = silent
) -> list[str]:
    """Write a row per cell, one `series_id` at a time, and return notes on what was weak or left out.

    A series that cannot be profiled is left out with its reason. If none can be, nothing is written.
    """
    if out.suffix.lower() not in (".parquet", ".csv"):
        raise InputError(f"Surfaces cannot be written to {out.name}; end the name in .parquet or .csv.")
    require_layers(settings, layers)
    groups, notes, refusals = table.groupby("series_id"), [], {}
    with tempfile.TemporaryDirectory(dir=out.parent) as folder:
        draft = Path(folder) / out.name
        with _writer(draft) as writer:
            for done, (name, rows) in enumerate(groups):
                progress(done / len(groups), f"Profiling series {done + 1:,} of {len(groups):,}")
                try:
                    sites = Sites.from_table(rows)
                    cells = profile(sites, settings, layers).surface.cells()
                except InputError as refusal:
                    refusals[name] = refusal
                    continue
                writer.write_table(pa.Table.from_pandas(cells.assign(series_id=str(name)), _SCHEMA))
                if sites.distinct < WEAK_BELOW_SITES:
                    notes.append(f"Series {name} has only {sites.distinct} distinct sites, so its profile is weak.")
        if len(refusals) == len(groups):
            raise next(iter(refusals.values()), InputError("No row has a place; give latitudes and longitudes."))
        draft.replace(out)
    return notes + [f"Series {name} was left out. {refusal}" for name, refusal in refusals.items()]


def _writer(path: Path) -> parquet.ParquetWriter | csv.CSVWriter:
    if path.suffix.lower() == ".csv":
        return csv.CSVWriter(path, _SCHEMA)
    return parquet.ParquetWriter(path, _SCHEMA, use_dictionary=["series_id", "area_km2"])
