"""Simulated incidents at any size, for tests and benchmarks. The town has neighbourhoods but no street plan."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

from core.demo.offenders import SimulatedSeries, plan_background, plan_series
from core.demo.records import record
from core.demo.streets import STREET_WORDS
from core.demo.town import Town, scatter
from core.geography.projection import LocalProjection
from core.incidents.table import TEXT_COLUMNS, Incidents

# At sea, and clear of the demo city and its layers.
PROJECTION = LocalProjection(41.0, -36.0)
CRIMES_PER_KM2_YEAR = 48
BUILDINGS_PER_KM2 = 500
INCIDENTS_PER_SERIES = 100
MAX_DISTRICTS_ACROSS = 6


@dataclass(frozen=True)
class Simulation:
    """Incidents, and the truth about their series."""

    incidents: Incidents
    series: tuple[SimulatedSeries, ...]


def simulate(count: int = 5000, years: float = 3.0, seed: int = 0) -> Simulation:
    """Crimes at a fixed rate per km² and year: more of them in the same years make a bigger city."""
    rng = np.random.default_rng(seed)
    days = round(years * 365.25)
    town = _town(rng, count / years / CRIMES_PER_KM2_YEAR)
    linked, homes = plan_series(rng, town, max(1, count // INCIDENTS_PER_SERIES), days)
    plan = pd.concat([linked, plan_background(rng, town, count - len(linked), days)], ignore_index=True)
    return Simulation(*record(rng, town, plan, days, homes[:, None].tolist(), {}))


def write_export(incidents: Incidents, path: Path, labelled: bool = True) -> None:
    """A CSV that reads with no options. Without labels it has no `series` column."""
    roles = ["incident_id", "occurred_from", "occurred_to", "latitude", "longitude", *TEXT_COLUMNS]
    names = {role: role for role in roles if labelled or role != "series"}
    names |= {field.column: field.name for field in incidents.fields}
    table = incidents.table[list(names)].rename(columns=names)
    pyarrow.csv.write_csv(pa.Table.from_pandas(table, preserve_index=False), path)


def _town(rng: np.random.Generator, area_km2: float) -> Town:
    """A square with half its buildings spread evenly and half gathered in neighbourhoods."""
    side_m, count = 1000 * np.sqrt(area_km2), max(200, int(area_km2 * BUILDINGS_PER_KM2))
    spread = rng.random(count) + 1j * rng.random(count)
    neighbourhood = rng.integers(max(2, int(area_km2 / 2)), size=count)
    pull = rng.lognormal(0.4, 0.5, count)[neighbourhood]
    gathered = rng.random(count) < 0.5
    unit = np.where(gathered, spread[neighbourhood] + 350 / side_m * scatter(rng, count), spread)
    east, north = unit.real % 1, unit.imag % 1
    across = int(np.clip(side_m / 2000, 2, MAX_DISTRICTS_ACROSS))
    districts = np.array([f"Sector {number + 1}" for number in range(across**2)], object)
    streets = np.array([f"{word} Street" for word in STREET_WORDS.split()], object)
    return Town(
        projection=PROJECTION,
        places=side_m * (east - 0.5 + 1j * (north - 0.5)),
        risk=np.where(gathered, pull, 1) * rng.lognormal(0, 0.5, count),
        flats=rng.random(count) < np.where(gathered, 0.6, 0.15),
        house_numbers=(east * side_m / 10).astype(int) + 1,
        streets=streets[(north * side_m / 100).astype(int) % len(streets)],
        districts=districts[(north * across).astype(int) * across + (east * across).astype(int)],
    )
