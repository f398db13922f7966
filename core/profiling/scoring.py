"""How soon a search that follows the surface reaches an address."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.profiling.rossmo import hunting_area
from core.profiling.sites import Sites
from core.profiling.surface import Surface


@dataclass(frozen=True)
class AnchorScore:
    """`hit_score` is the area searched as a share of Rossmo's hunting area, for every model, and at most 1."""

    hit_score: float
    searched_km2: float
    error_m: float
    level: float
    on_surface: bool


def rank_addresses(surface: Surface, latitudes: ArrayLike, longitudes: ArrayLike) -> pd.DataFrame:
    """Each address's `rank` from 1, the `searched_km2` and `level` before it, and its `share` among those listed."""
    density = np.atleast_1d(surface.density_at(latitudes, longitudes))
    return pd.DataFrame(
        {
            "rank": pd.Series(density).rank(method="min", ascending=False).astype(int),
            "searched_km2": surface.searched_km2(density),
            "level": surface.level_of(density),
            "share": density / (density.sum() or 1),
        }
    )


def score_anchor(surface: Surface, sites: Sites, latitude: float, longitude: float) -> AnchorScore:
    """How well a surface found a known anchor. One off the surface is a miss, and costs at least all of it."""
    x_m, y_m = surface.projection.to_metres([latitude, surface.peak[0]], [longitude, surface.peak[1]])
    error_m, on_surface = float(np.hypot(x_m[0] - x_m[1], y_m[0] - y_m[1])), bool(surface.grid.contains(x_m, y_m)[0])
    density = surface.density_at(latitude, longitude)
    searched_km2 = float(surface.searched_km2(density))
    if not on_surface:
        searched_km2 = float(max(surface.grid.areas_m2.sum(), np.pi * error_m**2) / 1e6)
    hit_score = min(searched_km2 / float(hunting_area(sites.for_profiling()).areas_m2.sum() / 1e6), 1.0)
    return AnchorScore(hit_score, searched_km2, error_m, float(surface.level_of(density)), on_surface)
