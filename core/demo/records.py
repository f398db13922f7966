"""From a plan of crimes to the incident table that the police would hold."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from core.demo.habits import FIELDS, record_mo, write_narratives
from core.demo.offenders import SimulatedSeries
from core.demo.town import Town
from core.incidents.table import Incidents

END = np.datetime64("2026-12-28T00:00", "m")
"""The midnight that ends every simulation. It starts a Monday."""
HOLIDAY_SHARE = 0.06


def record(
    rng: np.random.Generator,
    town: Town,
    plan: pd.DataFrame,
    days: int,
    anchors: Sequence[Sequence[complex]],
    stories: Mapping[int, str],
) -> tuple[Incidents, tuple[SimulatedSeries, ...]]:
    """The incidents and the truth about their series, which `anchors` and `stories` give by number."""
    building = plan["building"].to_numpy()
    mo = record_mo(rng, plan, town.flats[building])
    occurred_from, occurred_to = _windows(rng, plan, days, (mo["mo:residents_in"] == "yes").to_numpy())
    latitudes, longitudes = town.projection.to_degrees(town.places[building].real, town.places[building].imag)
    report_numbers = pd.Series(occurred_to).rank(method="first").astype(int)
    # Series are numbered in order of their first crime, as a records office would.
    series = plan["series"].where(plan["series"] >= 0)
    ranks = plan["day"].groupby(series).min().rank(method="first").astype(int)
    labels = "S" + ranks.astype("str").str.zfill(max(2, len(str(len(anchors)))))
    table = mo.assign(
        incident_id="HB-" + report_numbers.astype("str").str.zfill(max(5, len(str(len(plan))))),
        occurred_from=occurred_from,
        occurred_to=occurred_to,
        latitude=latitudes.round(6),
        longitude=longitudes.round(6),
        offence="Housebreak",
        series=series.map(labels).astype("str"),
        narrative=write_narratives(rng, mo),
        address=pd.Series(town.house_numbers[building]).astype("str") + " " + pd.array(town.streets[building], "str"),
        district=pd.array(town.districts[building], "str"),
    )
    incidents = Incidents.build(table, FIELDS)
    ids = incidents.table["incident_id"].to_numpy()
    rows = incidents.table.groupby("series").indices
    known = (
        SimulatedSeries(label, tuple(ids[rows[label]]), _in_degrees(town, anchors[number]), stories.get(number, ""))
        for number, label in enumerate(labels)
    )
    return incidents, tuple(sorted(known, key=lambda one: one.label))


def _in_degrees(town: Town, places: Sequence[complex]) -> tuple[tuple[float, float], ...]:
    latitudes, longitudes = town.projection.to_degrees(np.real(places), np.imag(places))
    return tuple(zip(latitudes.round(6).tolist(), longitudes.round(6).tolist(), strict=True))


def _windows(
    rng: np.random.Generator, plan: pd.DataFrame, days: int, residents_in: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """From when the residents left to when they came back, to the quarter hour; the minute itself if they were in."""
    count = len(plan)
    hour = (plan["hour"].to_numpy() + rng.normal(0, 1.3, count)) % 24
    minute = (plan["day"].to_numpy() - days) * 1440 + hour * 60
    on_holiday = rng.random(count) < HOLIDAY_SHARE
    away_minutes = 60 * np.where(on_holiday, rng.uniform(24, 120, count), rng.gamma(2, 2.4, count))
    left = minute - rng.random(count) * away_minutes
    start = np.where(residents_in, minute, np.floor(left / 15) * 15)
    end = np.where(residents_in, minute, np.minimum(np.ceil((left + away_minutes) / 15) * 15, -1))
    return END + np.floor(start).astype(int), END + np.floor(end).astype(int)
