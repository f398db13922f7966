"""The homes that simulated crimes happen at."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from core.geography.projection import LocalProjection


@dataclass(frozen=True, eq=False)
class Town:
    """One row per building: its place in metres (east + north * 1j), its pull on burglars, and its address."""

    projection: LocalProjection
    places: np.ndarray
    risk: np.ndarray
    flats: np.ndarray
    house_numbers: np.ndarray
    streets: np.ndarray
    districts: np.ndarray

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(np.column_stack([self.places.real, self.places.imag]), balanced_tree=False)

    def nearest(self, places: np.ndarray | complex) -> np.ndarray:
        """The building closest to each place."""
        return np.asarray(self._tree.query(np.stack([np.real(places), np.imag(places)], axis=-1))[1])

    def draw(self, rng: np.random.Generator, count: int) -> np.ndarray:
        """Buildings at random, by their risk."""
        return rng.choice(len(self.risk), count, p=self.risk / self.risk.sum())

    def choose(self, rng: np.random.Generator, tries: np.ndarray) -> np.ndarray:
        """One building for each row of places tried. A try in the river or a park rarely wins."""
        buildings = self.nearest(tries)
        appeal = 0.5 * np.log(self.risk[buildings]) - np.abs(self.places[buildings] - tries) / 40
        return buildings[np.arange(len(tries)), (appeal + rng.gumbel(size=tries.shape)).argmax(axis=1)]


def scatter(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """Round normal offsets, with a standard deviation of 1 each way."""
    return rng.normal(size=shape) + 1j * rng.normal(size=shape)


def headings(rng: np.random.Generator, shape: int | tuple[int, ...]) -> np.ndarray:
    """Steps of length 1 in any direction."""
    return np.exp(2j * np.pi * rng.random(shape))
