"""Grids in metres whose rows and columns are narrow where detail matters and wide where it does not."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np


@dataclass(frozen=True, eq=False)
class Grid:
    """Cells between ascending edges. Arrays over it have one row per y and one column per x."""

    x_edges: np.ndarray
    y_edges: np.ndarray

    @classmethod
    def uniform(cls, low: np.ndarray, high: np.ndarray, cells: int) -> "Grid":
        """About this many equal squares covering the box."""
        side_m = np.sqrt(np.prod(high - low) / cells)
        counts = np.ceil((high - low) / side_m - 1e-9)
        x_edges, y_edges = (
            middle + side_m * (np.arange(count + 1) - count / 2)
            for middle, count in zip((low + high) / 2, counts, strict=True)
        )
        return cls(x_edges, y_edges)

    @classmethod
    def graded(cls, x: "Marginal", y: "Marginal", count: int) -> "Grid":
        """`count` rows and columns, narrowest where the marginals are densest. Both must span the same length."""
        return cls(x.edges(count), y.edges(count))

    @cached_property
    def x(self) -> np.ndarray:
        """The columns' centres."""
        return (self.x_edges[1:] + self.x_edges[:-1]) / 2

    @cached_property
    def y(self) -> np.ndarray:
        """The rows' centres."""
        return (self.y_edges[1:] + self.y_edges[:-1]) / 2

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.y), len(self.x)

    @cached_property
    def areas_m2(self) -> np.ndarray:
        return np.outer(np.diff(self.y_edges), np.diff(self.x_edges))

    @cached_property
    def points(self) -> np.ndarray:
        """The cells' centres, row by row, as (x, y) pairs."""
        return np.stack(np.meshgrid(self.x, self.y), -1).reshape(-1, 2)

    def contains(self, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
        across = (x_m >= self.x_edges[0]) & (x_m <= self.x_edges[-1])
        return across & (y_m >= self.y_edges[0]) & (y_m <= self.y_edges[-1])

    def cell_of(self, x_m: np.ndarray, y_m: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The row and column of the cell nearest each point."""
        return np.searchsorted(self.y_edges[1:-1], y_m), np.searchsorted(self.x_edges[1:-1], x_m)

    def sample(self, values: np.ndarray, x_m: np.ndarray, y_m: np.ndarray) -> np.ndarray:
        """Values interpolated bilinearly at finite points."""
        (row, up), (column, right) = _between(self.y, y_m), _between(self.x, x_m)
        flat, first = values.ravel(), row * len(self.x) + column
        below = flat[first] * (1 - right) + flat[first + 1] * right
        above = flat[first + len(self.x)] * (1 - right) + flat[first + len(self.x) + 1] * right
        return below * (1 - up) + above * up

    def subdivided(self, parts: int) -> "Grid":
        """Each cell cut into `parts` by `parts`."""
        x_edges, y_edges = (
            np.interp(np.arange((len(edges) - 1) * parts + 1) / parts, np.arange(len(edges)), edges)
            for edges in (self.x_edges, self.y_edges)
        )
        return Grid(x_edges, y_edges)

    def marginals(self, mass: np.ndarray) -> tuple["Marginal", "Marginal"]:
        """How a mass over the cells is spread along x and along y."""
        mass = mass.reshape(self.shape) / mass.sum()
        x, y = (np.concatenate([[0], np.cumsum(mass.sum(axis))]) for axis in (0, 1))
        return Marginal(self.x_edges, x), Marginal(self.y_edges, y)

    def squares(self, mass: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """The mass gathered into square cells: their centres, sides and masses.

        Graded edges come from halving, so every oblong cell lies within one square as wide as its longer side.
        """
        side_m = np.maximum.outer(np.diff(self.y_edges), np.diff(self.x_edges)).ravel()
        corner = np.array([self.x_edges[0], self.y_edges[0]])
        centres = (np.floor((self.points - corner) / side_m[:, None]) + 0.5) * side_m[:, None]
        steps = np.rint(2 * centres / side_m.min())
        _, first, square = np.unique(steps[:, 1] + 1j * steps[:, 0], return_index=True, return_inverse=True)
        return centres[first] + corner, side_m[first], np.bincount(square, mass.ravel())


@dataclass(frozen=True, eq=False)
class Marginal:
    """The share of some mass that lies below each position along one axis."""

    positions: np.ndarray
    share_below: np.ndarray

    @classmethod
    def around(cls, centres: np.ndarray, scales: np.ndarray, low: float, high: float) -> "Marginal":
        """Heavy-tailed bumps of these scales at these centres, between `low` and `high`."""
        near = centres[:, None] + scales[:, None] * np.array([-8, -2, -0.5, 0.5, 2, 8])
        positions = np.unique(np.clip([*near.ravel(), *np.linspace(low, high, 33)], low, high))
        return cls(positions, np.arctan((positions[:, None] - centres) / scales).mean(1) / np.pi + 0.5)

    def blended(self, other: "Marginal", share: float) -> "Marginal":
        """This marginal with a share of another mixed in."""
        positions = np.union1d(self.positions, other.positions)
        mine, theirs = (np.interp(positions, part.positions, part.share_below) for part in (self, other))
        return Marginal(positions, (1 - share) * mine + share * theirs)

    def edges(self, count: int) -> np.ndarray:
        """Edges of `count` intervals, made by halving those that are both wide and heavy."""
        edges = np.linspace(self.positions[0], self.positions[-1], 5)
        while len(edges) <= count:
            need = np.diff(np.interp(edges, self.positions, self.share_below)) * np.diff(edges) ** 0.6
            split = np.argsort(-need, kind="stable")[: min(len(edges) // 6 + 1, count + 1 - len(edges))]
            edges = np.sort(np.concatenate([edges, (edges[split] + edges[split + 1]) / 2]))
        return edges


def resample(values: np.ndarray, x: np.ndarray, y: np.ndarray, new_x: np.ndarray, new_y: np.ndarray) -> np.ndarray:
    """Values known on ascending axes, interpolated bilinearly onto other axes."""
    (row, up), (column, right) = _between(y, new_y), _between(x, new_x)
    across = values[:, column] * (1 - right) + values[:, column + 1] * right
    return across[row] * (1 - up[:, None]) + across[row + 1] * up[:, None]


def _between(axis: np.ndarray, positions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    index = np.interp(positions, axis, np.arange(len(axis), dtype=float))
    lower = np.minimum(index.astype(np.intp), len(axis) - 2)
    return lower, index - lower
