"""Known series, as training and evaluation read them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.incidents.table import Incidents

SMALLEST_SERIES = 3


def series_codes(incidents: Incidents, smallest: int = SMALLEST_SERIES) -> np.ndarray:
    """A number for each row's known series; -1 outside any series of at least this many crimes."""
    codes, _ = pd.factorize(incidents.table["series"])
    sizes = np.bincount(codes + 1)[codes + 1]
    return np.where(sizes >= smallest, codes, -1)


def series_count(incidents: Incidents, smallest: int = SMALLEST_SERIES) -> int:
    """How many known series have at least this many located crimes."""
    codes = series_codes(incidents.located(), smallest)
    return len(np.unique(codes[codes >= 0]))


def has_labels(incidents: Incidents) -> bool:
    """Whether there is any known series to score against."""
    return series_count(incidents) > 0


def with_series(incidents: Incidents, series_by_id: Mapping[str, str]) -> Incidents:
    """The same incidents with these series laid over their own.

    One that is mostly part of a series they already have joins it, so that the rest is not left as a rival.
    """
    if not series_by_id:
        return incidents
    table = incidents.table
    both = pd.DataFrame({"new": table["incident_id"].map(series_by_id).astype("str"), "own": table["series"]})
    shared, sizes = both.value_counts(), both["new"].value_counts()
    joins = {new: own for (new, own), count in shared.items() if 2 * count > sizes[new]}
    series = both["new"].map(joins).astype("str").fillna(both["new"]).fillna(both["own"])
    return replace(incidents, table=table.assign(series=series))
