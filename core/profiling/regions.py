"""The ground to search first, as shapes."""

from collections.abc import Sequence
from dataclasses import dataclass

import contourpy
import numpy as np
import shapely

from core.geography.layers import Layers
from core.geography.population import residents_per_cell
from core.profiling.surface import Surface

PROBABILITY_LEVELS = (0.5, 0.9)
SEARCH_ORDER_LEVELS = (0.05, 0.2)


@dataclass(frozen=True, eq=False)
class Region:
    """The densest ground that holds `level` of the probability, or of the area for a search order.

    `shape` is in degrees, with longitudes that run on past ±180. `residents` counts those the layer knows of.
    """

    level: float
    label: str
    shape: shapely.MultiPolygon
    area_km2: float
    residents: int | None


def regions(surface: Surface, layers: Layers | None = None, levels: Sequence[float] | None = None) -> list[Region]:
    """A region for each level, in the order given."""
    grid = surface.grid
    residents = residents_per_cell(layers or {}, surface.projection, grid)
    contours = contourpy.contour_generator(grid.x, grid.y, surface.density, fill_type="OuterOffset")
    found = []
    for level in levels or (PROBABILITY_LEVELS if surface.is_probability else SEARCH_ORDER_LEVELS):
        least = surface.density_for(level) * (1 - 1e-6)
        inside = surface.density >= least
        polygons = []
        for points, offsets in zip(*contours.filled(least, np.inf), strict=True):
            shell, *holes = np.split(points, offsets[1:-1])
            polygons.append(shapely.Polygon(shell, holes))
        shape = shapely.transform(shapely.MultiPolygon(polygons), lambda xy: np.array(surface.to_degrees(xy))[::-1].T)
        label = f"{level:.0%} region" if surface.is_probability else f"Top {level:.0%} of the search order"
        people = None if residents is None else round(residents[inside].sum())
        found.append(Region(level, label, shape, float(grid.areas_m2[inside].sum() / 1e6), people))
    return found
