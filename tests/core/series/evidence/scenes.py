"""Invented files for the evidence tests."""

import numpy as np
import pandas as pd

from core.incidents.table import Incidents, MoField
from tests.town import town_rows

FIELDS = ("entry", "means", "premises")


def built(rows, *more_fields):
    fields = [MoField(name) for name in FIELDS if name in rows] + list(more_fields)
    return Incidents.build(rows.rename(columns={field.name: field.column for field in fields}), fields)


def town():
    return built(town_rows())


def ordinary(count, seed=0, days=365):
    """Unrelated crimes over a square 6 km wide."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "incident_id": [f"O{seed}-{number}" for number in range(count)],
            "occurred_from": pd.Timestamp("2025-01-01") + pd.to_timedelta(rng.integers(0, days * 1440, count), "min"),
            "latitude": 48 + rng.uniform(0, 6000, count) / 111_200,
            "longitude": 2 + rng.uniform(0, 6000, count) / 74_400,
            "entry": rng.choice(["Door", "Window", "Garage", "Roof"], count, p=[0.5, 0.3, 0.15, 0.05]),
            "means": rng.choice(["Forced", "Unlocked", "Pried", "Key"], count),
        }
    )


def run_of(count, first_day, seed=1, spread_m=150, gap_days=2.0, **fields):
    """One offender's crimes, late in the evening, round the middle of that square."""
    rng = np.random.default_rng(seed)
    days = first_day + np.floor(np.arange(count) * gap_days) + rng.normal(22, 0.5, count) / 24
    return pd.DataFrame(
        {
            "incident_id": [f"R{seed}-{number}" for number in range(count)],
            "occurred_from": (pd.Timestamp("2025-01-01") + pd.to_timedelta(days, "D")).round("min"),
            "latitude": 48 + rng.normal(3000, spread_m, count) / 111_200,
            "longitude": 2 + rng.normal(3000, spread_m, count) / 74_400,
            **({"entry": "Roof", "means": "Key"} | fields),
        }
    )


def together(*frames):
    return pd.concat(frames, ignore_index=True)
