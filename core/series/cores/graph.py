"""The similarity graph: an edge wherever the general similarity γ of two crimes reaches Δ."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from core.series.cores.parameters import ALWAYS_LINKED


@dataclass(frozen=True, eq=False)
class Graph:
    """Edges between rows, each once, with `left` below `right`."""

    crime_count: int
    left: np.ndarray
    right: np.ndarray
    similarity: np.ndarray

    def __len__(self) -> int:
        return len(self.left)

    def where(self, keep: np.ndarray) -> "Graph":
        return Graph(self.crime_count, self.left[keep], self.right[keep], self.similarity[keep])

    def above(self, threshold: float) -> "Graph":
        return self.where(self.similarity >= threshold)

    def threshold_for(self, linked_share: float) -> float:
        """The threshold at which this share of crimes keeps an edge. Counting edges would let one pile set it."""
        best = np.zeros(self.crime_count, self.similarity.dtype)
        np.maximum.at(best, self.left, self.similarity)
        np.maximum.at(best, self.right, self.similarity)
        return min(float(np.quantile(best, 1 - linked_share)), ALWAYS_LINKED * float(best.max()))

    def strongest(self, count: int) -> "Graph":
        """The edges that are among the `count` strongest of either end; of equals, those closest in time."""
        ends = np.concatenate([self.left, self.right])
        degree = np.bincount(ends, minlength=1)
        keep = degree[ends] <= count
        crowded = np.flatnonzero(~keep)
        edges = crowded % max(len(self), 1)
        ranked = crowded[np.lexsort((self.right[edges] - self.left[edges], -self.similarity[edges], ends[crowded]))]
        keep[ranked] = np.arange(len(ranked)) - np.searchsorted(ends[ranked], ends[ranked]) < count
        return self.where(keep.reshape(2, -1).any(axis=0))

    @cached_property
    def adjacency(self) -> sparse.csr_array:
        """True in both directions for each edge."""
        ends = np.concatenate([self.left, self.right]), np.concatenate([self.right, self.left])
        return sparse.csr_array((np.ones(2 * len(self), bool), ends), (self.crime_count, self.crime_count))

    def neighbours(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Every edge out of these rows: the position in `rows` of its start, and the row at its other end."""
        starts = self.adjacency.indptr
        degree = starts[rows + 1] - starts[rows]
        source = np.repeat(np.arange(len(rows)), degree)
        return source, self.adjacency.indices[np.arange(len(source)) + (starts[rows + 1] - degree.cumsum())[source]]

    def edges_within(self, sets: np.ndarray) -> np.ndarray:
        """How many edges join the members of each set."""
        if not len(sets):
            return np.zeros(0, int)
        first, second = np.triu_indices(sets.shape[1], 1)
        return self.adjacency[sets[:, first].ravel(), sets[:, second].ravel()].reshape(len(sets), -1).sum(axis=1)
