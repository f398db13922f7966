"""Coordinates that a publisher has rounded, or snapped to a block or a list of points, and by how much."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.incidents.places import KM_PER_DEGREE
from core.words import counted

BLOCK_M = 100
"""A hundred house numbers of a city street."""
_BLOCK = r"(?i)^\d*(?:00|xx)(?: ?- ?\d+)?\s|\b(?:blk|block)\b"
_HOUSE_NUMBER = r"^\d+\w?\s|\s\d+\w?$"
ROUGH_M = 50
"""A place this rough may be on another street."""
_POINTS_MEASURED = 2_000


@dataclass(frozen=True)
class Precision:
    """The numbers of `decimals` that points are rounded to, and the spacing of the points that they are snapped to."""

    decimals: tuple[int, ...] = ()
    snapped_m: float | None = None


def judge_precision(table: pd.DataFrame, notes: list[str]) -> Precision:
    """From a row for each incident."""
    placed = table.dropna(subset="latitude")
    counts = placed.groupby(["latitude", "longitude"]).size()
    points = counts.index.to_frame()
    on_grid = {decimals: _on_grid(points, decimals).sum() for decimals in range(1, 6)}
    # By chance, one point in a hundred on a grid is on the next coarser one too.
    grids = tuple(n for n in range(1, 5) if on_grid[n] >= max(5, on_grid[n + 1] / 10, len(points) / 100))
    coarse = [n for n in grids if _cell_m(n) >= ROUGH_M]
    if coarse:
        rounded = counted(int(_on_grid(placed, coarse[-1]).sum()), "incident")
        sizes = " or ".join(f"{_cell_m(n):,.0f} m" for n in reversed(coarse) if on_grid[n] > on_grid.get(n - 1, 0) * 2)
        notes.append(f"Coordinates are rounded: {rounded} are placed only to about {sizes}.")
    snapped_m = None if coarse else _snapped_m(placed["address"].dropna(), points, counts)
    if snapped_m:
        notes.append(
            f"Places are given by block or snapped to set points, so each is good to about {snapped_m:,.0f} m."
        )
    return Precision(grids, snapped_m)


def with_precision(table: pd.DataFrame, precision: Precision) -> pd.DataFrame:
    """The incidents with `precision_m`: the coarsest of what the file states and what its points show."""
    metres = np.fmax(table["precision_m"], precision.snapped_m or np.nan)
    for decimals in precision.decimals:
        metres = np.fmax(metres, np.where(_on_grid(table, decimals), _cell_m(decimals), np.nan))
    return table.assign(precision_m=metres.where(table["latitude"].notna() & (metres > 0)))


def _cell_m(decimals: int) -> float:
    return float(f"{KM_PER_DEGREE * 1000 / 10**decimals:.2g}")


def _on_grid(table: pd.DataFrame, decimals: int) -> np.ndarray:
    """With room for coordinates that were once 32-bit numbers."""
    points = table[["latitude", "longitude"]].to_numpy()
    return (np.abs(points - points.round(decimals)) < min(8e-6, 10.0 ** -(decimals + 2))).all(axis=1)


def _snapped_m(addresses: pd.Series, points: pd.DataFrame, counts: pd.Series) -> float | None:
    """Snapped points are shared by many incidents, as shops are; but a shop has a house number."""
    uses = addresses.value_counts()
    is_block = uses.index.str.contains(_BLOCK)
    by_block, numbered = uses[is_block].sum(), uses[uses.index.str.contains(_HOUSE_NUMBER) & ~is_block].sum()
    if by_block > max(4 * numbered, counts.sum() / 2):
        return BLOCK_M
    if len(points) < 50 or (counts > 1).mean() < 0.4 or numbered > uses.sum() / 2:
        return None
    import shapely

    north, east = points.to_numpy().T * KM_PER_DEGREE * 1000
    shapes = shapely.points(east * np.cos(np.radians(points["latitude"].median())), north)
    tried = shapes[:: len(shapes) // _POINTS_MEASURED + 1]
    spacing_m = np.median(shapely.STRtree(shapes).query_nearest(tried, return_distance=True, exclusive=True)[1])
    return float(f"{spacing_m:.1g}") if spacing_m >= ROUGH_M / 2 else None
