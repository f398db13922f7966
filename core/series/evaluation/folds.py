"""Four folds in order of time, with no series split between them."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from core.incidents.table import Incidents
from core.series.labels import series_codes

FOLDS = 4


def folds_of(incidents: Incidents) -> np.ndarray:
    """Each row's fold. The folds hold equal numbers of series, and a series goes where its middle crime falls."""
    rows, codes = np.arange(len(incidents)), series_codes(incidents, 1)
    middle = pd.Series(rows).groupby(codes).transform("quantile", 0.5, interpolation="lower").to_numpy()
    middles = np.unique(middle[series_codes(incidents) >= 0])
    starts = middles[np.arange(1, FOLDS) * len(middles) // FOLDS]
    return np.searchsorted(starts, np.where(codes >= 0, middle, rows), side="right")


def folds_of_sets(sets: Sequence[np.ndarray], folds: np.ndarray, codes: np.ndarray) -> np.ndarray:
    """The fold in which each set is scored: that of the known series it overlaps most, or else its first crime's."""

    def leading_row(rows: np.ndarray) -> int:
        known = rows[codes[rows] >= 0]
        _, first, counts = np.unique(codes[known], return_index=True, return_counts=True)
        return known[first[counts.argmax()]] if counts.max(initial=0) >= 2 else rows[0]

    return folds[np.array([leading_row(rows) for rows in sets], int)]
