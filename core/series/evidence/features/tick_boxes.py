"""Which tick boxes say anything. Dozens that are filled in at random would link crimes by luck alone."""

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from core.incidents.table import Incidents, MoField
from core.series.evidence.parameters import (
    AGREEING_SIGMAS,
    ASSOCIATED_SIGMAS,
    CLOSEST_SHARE,
    METRES_A_DAY,
    MOST_TICK_VALUES,
    TICK_BOXES_TRUSTED,
)

_MOST_TESTED = 20_000
_FEWEST_EXPECTED = 5


def telling_fields(incidents: Incidents) -> list[MoField]:
    """All fields, unless there are many tick boxes. Then a box must go with another value, or recur in close crimes."""
    table = incidents.table.iloc[-_MOST_TESTED:]
    codes = {each.name: pd.factorize(table[each.column])[0] for each in incidents.fields if each.kind == "category"}
    boxes = [name for name, values in codes.items() if 0 <= values.max(initial=-1) < MOST_TICK_VALUES]
    if len(boxes) <= TICK_BOXES_TRUSTED:
        return list(incidents.fields)
    hours = (table["occurred_from"].dt.hour // 6).where(table["hour_known"], -1).to_numpy()
    columns = [*(codes[name] for name in boxes), *(values for name, values in codes.items() if name not in boxes)]
    associated = _associated([*columns, pd.factorize(table["offence"])[0], hours])
    one, other = _close_pairs(table)
    idle = {
        name
        for name, goes_with_another in zip(boxes, associated, strict=False)
        if not goes_with_another and _agreement_sigmas(codes[name], one, other) < AGREEING_SIGMAS
    }
    return [each for each in incidents.fields if each.name not in idle]


def _associated(columns: list[np.ndarray]) -> np.ndarray:
    """Whether each column has a value that comes with another column's far more or less often than by chance."""
    common = [
        (k, value) for k, codes in enumerate(columns) for value in np.flatnonzero(np.bincount(codes + 1)[1:] > 20)
    ]
    owners = np.array([k for k, _ in common], int)
    has = np.array([columns[k] == value for k, value in common], np.float32).reshape(-1, len(columns[0]))
    shares = has.mean(axis=1)
    expected = np.outer(shares, shares) * has.shape[1]
    variance = expected * np.outer(1 - shares, 1 - shares)
    beyond = (np.abs(has @ has.T - expected) > ASSOCIATED_SIGMAS * np.sqrt(variance) + 2) & (
        variance > _FEWEST_EXPECTED
    )
    return np.bincount(owners, (beyond & (owners[:, None] != owners)).any(axis=1), len(columns)) > 0


def _close_pairs(table: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    days = table["occurred_from"].to_numpy().astype(np.int64) / 86_400
    points = np.column_stack([table["x_m"], table["y_m"], days * METRES_A_DAY + np.arange(len(days)) * 1e-4])
    apart, nearest = (found[:, 0] for found in KDTree(points).query(points, [2]))
    close = np.flatnonzero(np.isfinite(apart) & (apart <= np.quantile(apart, CLOSEST_SHARE, method="lower")))
    one, other = np.unique(np.sort([close, nearest[close]], axis=0), axis=1)
    return one, other


def _agreement_sigmas(codes: np.ndarray, one: np.ndarray, other: np.ndarray) -> float:
    """How far the pairs' agreement is beyond chance. A box that is either ticked or blank has blank as a value."""
    shares = np.bincount(codes + 1) / len(codes)
    chance = shares @ shares
    excess = (codes[one] == codes[other]).sum() - chance * len(one)
    return float(excess / np.sqrt(len(one) * chance * (1 - chance) + 1))
