"""Addresses lie along streets, so a block's residents are spread over the streets that front it."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely
from scipy.ndimage import gaussian_filter

from core.geography.grid import Grid, resample
from core.geography.layers import Layer
from core.geography.network import Network
from core.geography.population import EMPTY_BLOCK_SHARE, projected
from core.geography.projection import LocalProjection
from core.profiling.parameters import FRONTS_WITHIN_M, SETBACKS_M, STREET_WIDTH_M

_PIXELS = 500_000


@dataclass(frozen=True, eq=False)
class Addresses:
    """Each street node's addresses, counted in m² of ground with the average density."""

    network: Network
    population: Layer | None
    projection: LocalProjection

    @cached_property
    def all_m2(self) -> np.ndarray:
        """In proportion to the length of street at the node."""
        return STREET_WIDTH_M * np.maximum(self.network.links.sum(1) / 2, 1)

    @cached_property
    def homes_m2(self) -> np.ndarray:
        """In proportion to residents. A street outside the population layer is taken as average."""
        if self.population is None:
            return self.all_m2
        points = self.network.points
        (south, north), (west, east) = self.projection.to_degrees(*np.transpose([points.min(0), points.max(0)]))
        near = self.population.index.query(shapely.box(west, south, east, north)) if west < east else slice(None)
        blocks, residents = projected(self.population.shapes[near], self.projection), self.population.values[near]
        block, node = shapely.STRtree(shapely.points(points)).query(blocks, "dwithin", FRONTS_WITHIN_M)
        if not residents[block].sum() > 0:
            return self.all_m2
        frontage = self.all_m2[node]
        homes = np.bincount(node, residents[block] * frontage / np.bincount(block, frontage)[block], len(points))
        known = np.bincount(node, minlength=len(points)) > 0
        homes *= self.all_m2[known].sum() / homes.sum()
        return np.where(known, homes + EMPTY_BLOCK_SHARE * self.all_m2, self.all_m2)

    @cached_property
    def _home_totals(self) -> tuple[Grid, np.ndarray]:
        """A fine picture of the homes, summed from its south-west corner."""
        points, links = self.network.points, self.network.links.tocoo()
        picture = Grid.uniform(points.min(0) - 100, points.max(0) + 100, _PIXELS)
        along = np.array([1, 3, 5])[:, None, None] / 12
        x_m, y_m = (points[links.row] * (1 - along) + points[links.col] * along).reshape(-1, 2).T
        shares = np.tile(links.data * (self.homes_m2 / self.all_m2)[links.row] * STREET_WIDTH_M / 6, 3)
        pixel = np.ravel_multi_index(picture.cell_of(x_m, y_m), picture.shape)
        homes = np.bincount(pixel, shares, picture.areas_m2.size).reshape(picture.shape)
        side_m = picture.x[1] - picture.x[0]
        homes = np.mean([gaussian_filter(homes, setback_m / side_m) for setback_m in SETBACKS_M], axis=0)
        return picture, np.pad(homes.cumsum(0).cumsum(1), ((1, 0), (1, 0)))

    def home_density(self, grid: Grid) -> np.ndarray:
        """Each cell's mean density of homes, against the average."""
        picture, totals = self._home_totals
        corners = resample(totals, picture.x_edges, picture.y_edges, grid.x_edges, grid.y_edges)
        return np.maximum(np.diff(np.diff(corners, axis=0), axis=1), 0) / grid.areas_m2
