"""How fast exports are read and stored, how quickly oversized files are refused, and what real exports give."""

import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import count, product
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure, median_seconds, run_command
from core import limits
from core.casework.datasets.importing import import_file
from core.errors import InputError
from core.incidents.formats.cells import read_cells
from core.incidents.judging.clocks import REALLY_UTC
from core.incidents.options import ReadOptions
from core.incidents.reading import read_export
from core.storage.database import SQLITE_FILE
from core.storage.workspace import open_workspace

_DATA = "simulated export, 24 columns"
_CITIES = {
    "America/Los_Angeles": (34.05, -118.24),
    "America/Chicago": (41.88, -87.63),
    "America/Sao_Paulo": (-23.55, -46.63),
    "Europe/Berlin": (52.52, 13.4),
    "Asia/Kolkata": (28.61, 77.21),
    "Australia/Sydney": (-33.87, 151.2),
}
_REAL_EXPORTS = {
    "lapd_west_la.csv": 12_923,
    "nypd_complaints.csv": 5_999,
    "nashville_burglary_2023.csv": 898,
    "vancouver_thefts_utm.csv": 21_918,
    "medellin_homicides_es.csv": 9_279,
}


def measure(shared: Path | None) -> Iterator[Figure]:
    """Reading at 100,000 and a million rows, adding a day, and refusing a file."""
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        yield from _hundred_thousand(folder)
        seconds, gigabytes = run_command("check", write_city_export(folder / "million.csv", 1_000_000))
        measured = f"{seconds:.0f} s, {gigabytes:.1f} GB"
        yield Figure("`check`, a million rows", _DATA, measured, target="2 GB", met=gigabytes < 2)
        (folder / "long.csv").write_text("date,lat,lon\n" + "2024-03-05,42.3,-71.1\n" * (limits.ROWS.most + 100_000))
        started = time.perf_counter()
        with suppress(InputError):
            read_cells(folder / "long.csv")
        yield Figure("Refusing a file past the row limit", "simulated", f"{time.perf_counter() - started:.1f} s")
    if shared:
        exports, options = shared / "data" / "exports", ReadOptions(crs="EPSG:26910")
        right = sum(read_export(exports / name, options).report.kept == kept for name, kept in _REAL_EXPORTS.items())
        total = len(_REAL_EXPORTS)
        yield Figure("Exports that keep the expected incidents", "real", f"{right} of {total}", met=right == total)
        yield _utc_marks([read_export(exports / name, options).incidents.table for name in _REAL_EXPORTS])
        yield _year_of_mornings(exports / "lapd_west_la.csv")


def _hundred_thousand(folder: Path) -> Iterator[Figure]:
    path, workspace = write_city_export(folder / "city.csv", 100_000), open_workspace(folder / "workspace")
    copies = count()
    seconds = median_seconds(lambda: import_file(workspace, path, f"City {next(copies)}", {}), 3)
    yield Figure("Import and store 100,000 rows", _DATA, f"{seconds:.1f} s", target="5 s", met=seconds <= 5)
    seconds, _ = run_command("check", path)
    yield Figure("`check`, 100,000 rows, whole process", _DATA, f"{seconds:.1f} s", target="5 s", met=seconds <= 5)
    mornings = iter([write_city_export(folder / f"{n}.csv", 500, first_number=99_900 + 400 * n) for n in range(4)])
    seconds = median_seconds(lambda: import_file(workspace, next(mornings), "City 0", {}, confirmed=True), 3)
    yield Figure("Add 500 rows to 100,000", _DATA, f"{seconds:.1f} s")
    seconds = median_seconds(lambda: import_file(workspace, path, "City 1", {}), 3)
    yield Figure("Import the same 100,000 rows again", _DATA, f"{seconds:.1f} s", target="5 s", met=seconds <= 5)


def _utc_marks(tables: list[pd.DataFrame]) -> Figure:
    """Real hours of whole exports and of their common offences, marked as UTC in six zones, truly and falsely."""
    timed = [table[table["hour_known"]] for table in tables]
    timed += [part for table in timed for _, part in table.groupby("offence") if len(part) >= 300]
    verdicts = Counter[str]()
    for table, (zone, place), really in product(timed, _CITIES.items(), (True, False)):
        local = table["occurred_from"].dt.tz_localize(zone, ambiguous="NaT", nonexistent="NaT").dropna()
        written = (local.dt.tz_convert("UTC") if really else local).dt.strftime("%Y-%m-%dT%H:%M:%SZ")
        try:
            reading = read_export(pd.DataFrame({"date": written, "lat": place[0], "lon": place[1]}))
            verdicts["right" if reading.records.options.formats[REALLY_UTC] == really else "wrong"] += 1
        except InputError:
            verdicts["asked"] += 1
    measured = ", ".join(f"{verdicts[name]} {name}" for name in ("right", "asked", "wrong"))
    return Figure(
        "Whether times marked UTC are UTC",
        "real hours, moved to six zones",
        measured,
        target="none wrong",
        met=not verdicts["wrong"],
    )


def _year_of_mornings(export: Path) -> Figure:
    """Each morning's file holds the last week, and the last morning completes the export."""
    header, *lines = export.read_text().splitlines(keepends=True)
    dates = pd.to_datetime(pd.read_csv(export, dtype=str)["DATE OCC"], format="mixed")
    age_days = (dates.max() - dates).dt.days.to_numpy()
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        whole, daily = open_workspace(folder / "whole"), open_workspace(folder / "daily")
        expected = import_file(whole, export, "West LA", {})[0].reading.incidents
        for days_left in range(365, -1, -1):
            rows = np.flatnonzero((age_days >= days_left) & ((age_days < days_left + 7) | (days_left == 365)))
            (folder / "morning.csv").write_text(header + "".join(lines[row] for row in rows))
            held = import_file(daily, folder / "morning.csv", "West LA", {})[0].reading.incidents
        for workspace in (whole, daily):
            workspace.engine.dispose()
        once, year = ((each.directory / SQLITE_FILE).stat().st_size / 1e6 for each in (whole, daily))
    same = held.fingerprint == expected.fingerprint
    measured = f"{year:.2f} MB, against {once:.2f} MB imported at once; {'the same' if same else 'different'} incidents"
    return Figure(
        "Database after 365 mornings", "West LA, real", measured, target="twice", met=same and year <= 2 * once
    )


def write_city_export(path: Path, rows: int, first_number: int = 0) -> Path:
    """An export as wide and untidy as a large city's, with 12-hour clocks, code lists and a row per victim."""
    with path.open("w", newline="") as file:
        for start in range(first_number, first_number + rows, 100_000):
            _rows(start, min(100_000, first_number + rows - start)).to_csv(file, header=not file.tell(), index=False)
    return path


def _rows(first_number: int, count: int) -> pd.DataFrame:
    rng = np.random.default_rng(first_number)
    row = first_number + np.arange(count)
    case = row - (row % 20 == 1)

    def scattered(salt: int) -> np.ndarray:
        """Uniform numbers that are the same for the same case in any export."""
        return pd.util.hash_array(case * 7 + salt) / 2.0**64

    def drawn(*values: str) -> pd.Series:
        return pd.Series(rng.choice(values, count))

    start = pd.Series(pd.Timestamp("2015-01-01") + pd.to_timedelta(case * 5 + scattered(0) * 600 // 1, unit="min"))
    latitude, longitude = (41.65 + 0.35 * scattered(1)).round(6), (-87.9 + 0.35 * scattered(2)).round(6)
    means, offence = rng.integers(0, 6, count), (scattered(3) * 4).astype(int)
    codes = [f"{code:04}" for code in range(301, 400)]
    return pd.DataFrame(
        {
            "Row ID": row,
            "Case Number": "HZ" + pd.Series(case).astype("str"),
            "Start Date": start.dt.strftime("%m/%d/%Y %I:%M:%S %p"),
            "End Date": (start + pd.Timedelta(hours=3)).dt.strftime("%m/%d/%Y %I:%M:%S %p"),
            "Date Reported": (start + pd.Timedelta(days=1)).dt.strftime("%Y-%m-%d"),
            "Offense Code": 220 + offence,
            "Offense": np.array(["BURGLARY", "ROBBERY", "THEFT FROM VEHICLE", "CRIMINAL DAMAGE"])[offence],
            "Block": pd.Series(rng.integers(1, 999, count)).astype("str") + "XX " + drawn("OAK ST", "MILL AVE"),
            "District": (latitude * 20).astype(int),
            "Beat": (latitude * 90).astype(int),
            "Premise": drawn("RESIDENCE, HOME", "APARTMENT", "SHOP", "STREET", "UNKNOWN"),
            "Entry Code": means,
            "Entry Desc": np.array(["PRIED", "SMASHED", "KICKED", "UNLOCKED", "PICKED", "CUT"])[means],
            "MO Codes": drawn(*codes) + " " + drawn(*codes) + " " + drawn(*codes),
            "Victim Age": rng.integers(0, 90, count),
            "Victim Sex": drawn("M", "F", "X"),
            "Victim Race": drawn("WHITE", "BLACK", "HISPANIC", "ASIAN"),
            "Arrest": drawn("true", "false"),
            "Status": drawn("Open", "Closed"),
            "Narrative": drawn("Rear door", "Side window")
            + drawn(" forced; ", " left open; ")
            + drawn("cash", "tools"),
            "X Coordinate": ((longitude + 90) * 400_000).astype(int),
            "Y Coordinate": (latitude * 45_000).astype(int),
            "Latitude": latitude,
            "Longitude": longitude,
        }
    )
