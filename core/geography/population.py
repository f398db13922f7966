"""Where people live, from population and exclusion layers."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely

from core.geography.grid import Grid
from core.geography.layers import Layer, Layers
from core.geography.projection import LocalProjection

# A census is out of date and an anchor may be a workplace, so an empty block keeps this share of the mean density.
EMPTY_BLOCK_SHARE = 0.04


def projected(shapes: np.ndarray, projection: LocalProjection) -> np.ndarray:
    """Shapes in degrees, moved into metres."""
    return shapely.transform(shapes, lambda degrees: np.column_stack(projection.to_metres(*degrees.T[::-1])))


@dataclass(frozen=True, eq=False)
class Outlines:
    """The edges of a layer's polygons in metres, with each polygon's residents per m²."""

    starts: np.ndarray
    ends: np.ndarray
    polygon: np.ndarray
    density: np.ndarray
    mean_density: float

    def paint(self, grid: Grid, values: np.ndarray | None = None) -> np.ndarray:
        """At each cell's centre, the summed values of the polygons that hold it, or their number.

        Going east along a row, an edge that runs south enters a polygon and one that runs north leaves it.
        """
        first, last = (np.searchsorted(grid.y, points[:, 1]) for points in (self.starts, self.ends))
        crossed = abs(last - first)
        edge = np.repeat(np.arange(len(crossed)), crossed)
        row = np.arange(len(edge)) + (np.minimum(first, last) - np.cumsum(crossed) + crossed)[edge]
        start, run = self.starts[edge], self.ends[edge] - self.starts[edge]
        column = np.searchsorted(grid.x, start[:, 0] + run[:, 0] * (grid.y[row] - start[:, 1]) / run[:, 1])
        step = -np.sign(run[:, 1]) * (1 if values is None else values[self.polygon[edge]])
        rows, columns = grid.shape
        steps = np.bincount(row * (columns + 1) + column, step, rows * (columns + 1)).reshape(rows, -1)
        return np.maximum(steps.cumsum(1)[:, :-1], 0)


@lru_cache(maxsize=24)
def outlines(layer: Layer, projection: LocalProjection) -> Outlines:
    """A polygon layer made ready for painting on grids."""
    shapes = projected(layer.shapes, projection)
    areas_m2, residents = shapely.area(shapes), np.nan_to_num(layer.values)
    parts, shape_of_part = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    rings, part_of_ring = shapely.get_rings(parts, return_index=True)
    corners, ring = shapely.get_coordinates(rings, return_index=True)
    edge = np.flatnonzero(ring[1:] == ring[:-1])
    density = residents / np.maximum(areas_m2, 1)
    polygon = shape_of_part[part_of_ring[ring[edge]]]
    return Outlines(corners[edge], corners[edge + 1], polygon, density, residents.sum() / max(areas_m2.sum(), 1))


def relative_density(population: Layer | None, projection: LocalProjection, grid: Grid) -> np.ndarray:
    """Residents per m² as a multiple of the layer's mean. Ground outside its coverage is unknown: NaN."""
    if population is None or not (blocks := outlines(population, projection)).mean_density > 0:
        return np.full(grid.shape, np.nan)
    density = blocks.paint(grid, blocks.density / blocks.mean_density) + EMPTY_BLOCK_SHARE
    return np.where(blocks.paint(grid) > 0, density, np.nan)


def habitable(layers: Layers, projection: LocalProjection, grid: Grid) -> np.ndarray:
    """False in water and parks."""
    land = np.ones(grid.shape, bool)
    for layer in (layers.get("water"), layers.get("parks")):
        if layer is not None:
            land &= outlines(layer, projection).paint(grid) == 0
    return land


def residents_per_cell(layers: Layers, projection: LocalProjection, grid: Grid) -> np.ndarray | None:
    """Residents of each cell, taking a block's as evenly spread. None where the layer misses the whole grid."""
    if "population" not in layers:
        return None
    blocks, samples = outlines(layers["population"], projection), grid.subdivided(2)
    residents = blocks.paint(samples, blocks.density) * samples.areas_m2
    return summed(residents, 2) if residents.sum() >= 1 else None


def summed(values: np.ndarray, parts: int) -> np.ndarray:
    """Values on a subdivided grid, added up over the original cells."""
    return values.reshape(len(values) // parts, parts, -1, parts).sum((1, 3))
