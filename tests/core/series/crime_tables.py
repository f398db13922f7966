"""Small incident tables, placed in metres and days."""

import numpy as np
import pandas as pd

from core.geography.projection import LocalProjection
from core.incidents.table import TEXT_COLUMNS, Incidents, MoField

MONDAY = pd.Timestamp("2024-01-01")


def rows(prefix, x_m, y_m, days, window_h=0.0, **columns):
    """Rows with ids like "a000". Columns that are not roles become M.O. fields."""
    x_m, y_m, days = np.broadcast_arrays(x_m, y_m, days)
    latitudes, longitudes = LocalProjection(45, 5).to_degrees(x_m, y_m)
    starts = MONDAY + pd.to_timedelta(np.round(days * 86_400), unit="s")
    roles = (*TEXT_COLUMNS, "hour_known", "fallback_place")
    return pd.DataFrame(
        {
            "incident_id": [f"{prefix}{number:03}" for number in range(len(days))],
            "occurred_from": starts,
            "occurred_to": starts + pd.to_timedelta(window_h, unit="h"),
            "latitude": latitudes,
            "longitude": longitudes,
            **{name if name in roles else f"mo:{name}": values for name, values in columns.items()},
        }
    )


def incidents_of(*parts, fields=None):
    table = pd.concat(parts, ignore_index=True)
    return Incidents.build(table, fields or [MoField(name[3:]) for name in table if name.startswith("mo:")])


def background(count, seed=0, side_m=5000, days=365):
    rng = np.random.default_rng(seed)
    fields = {name: rng.choice(list("abcde"), count) for name in ("entry", "means", "premises", "taken")}
    return rows("b", *rng.uniform(0, side_m, (2, count)), rng.uniform(0, days, count), **fields)


def town_with_series(series_count=10, seed=0, count=500):
    """Series of six share a place, a fortnight, `entry` and `means`. Their hours and other fields are noise."""
    rng, parts = np.random.default_rng(seed + 1000), [background(count, seed)]
    for number in range(series_count):
        place = rng.uniform(500, 4500, (2, 1)) + rng.normal(0, 150, (2, 6))
        habits = {name: rng.choice(list("abcde")) for name in ("entry", "means")}
        noise = {name: rng.choice(list("abcde"), 6) for name in ("premises", "taken")}
        days = rng.uniform(0, 350) + rng.uniform(0, 14, 6)
        parts.append(rows(f"s{number}-", *place, days, series=f"S{number}", **habits, **noise))
    return incidents_of(*parts)
