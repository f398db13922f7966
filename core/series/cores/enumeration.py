"""d-cores: small, connected, dense sets of crimes with at least d defining features. Found by exact enumeration."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from core.errors import InputError
from core.progress import Progress, silent
from core.series.cores.graph import Graph
from core.series.cores.parameters import USUAL_DEFINING_FEATURES
from core.series.cores.similarity import Feature, cohesion

SETS_PER_BATCH = 400_000
MAX_SETS = 100_000_000
MAX_CORES = 10_000_000
ROUNDING = 1e-6


@dataclass(frozen=True, eq=False)
class CoreRule:
    """What makes a set a core. In the paper's notation `weights` are the λs and `density` is α."""

    features: tuple[Feature, ...]
    weights: np.ndarray
    thetas: np.ndarray
    d: int
    size: int
    density: float

    @property
    def pair_count(self) -> int:
        """The pairs in one core."""
        return self.size * (self.size - 1) // 2

    @property
    def fewest_edges(self) -> int:
        """The edges that a connected core needs to be dense enough."""
        return max(int(np.ceil(self.density * self.pair_count - ROUNDING)), self.size - 1)

    def defining(self, cohesions: np.ndarray) -> np.ndarray:
        """Where cohesion reaches θ."""
        return cohesions >= self.thetas - ROUNDING


@dataclass(frozen=True, eq=False)
class Cores:
    """A row per core: its crimes' rows, ascending; its defining features, as bits; and its mean γ."""

    rows: np.ndarray
    defining: np.ndarray
    similarity: np.ndarray

    @classmethod
    def among(cls, sets: np.ndarray, rule: CoreRule) -> "Cores":
        """Those of these connected, dense sets that have d defining features."""
        cohesions = cohesion(rule.features, sets)
        defining = rule.defining(cohesions) @ (1 << np.arange(len(rule.features)))
        return cls(sets, defining, cohesions @ rule.weights).with_at_least(rule.d)

    @classmethod
    def joined(cls, parts: Sequence["Cores"]) -> "Cores":
        return cls(*(np.concatenate([getattr(part, name) for part in parts]) for name in cls.__annotations__))

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def feature_count(self) -> np.ndarray:
        return np.bitwise_count(self.defining)

    @property
    def score(self) -> np.ndarray:
        """The paper's ranking of cores: mean γ + d / 6."""
        return self.similarity + self.feature_count / USUAL_DEFINING_FEATURES

    def take(self, which: np.ndarray) -> "Cores":
        """The cores at these positions, or under this mask."""
        return Cores(self.rows[which], self.defining[which], self.similarity[which])

    def with_at_least(self, d: int) -> "Cores":
        return self.take(self.feature_count >= d)


def _grown(graph: Graph, sets: np.ndarray) -> np.ndarray:
    """Each set with one neighbour added, in every way that keeps its lowest row lowest; no repeats."""
    source, added = graph.neighbours(sets.ravel())
    parents = sets[source // sets.shape[1]]
    fresh = (added > parents[:, 0]) & (added[:, None] != parents).all(axis=1)
    grown = np.sort(np.column_stack([parents[fresh], added[fresh]]), axis=1)
    grown = grown[np.lexsort(grown.T[::-1])]
    return grown[np.diff(grown, axis=0, prepend=-1).any(axis=1)]


def _connected_sets(graph: Graph, sets: np.ndarray, size: int) -> Iterator[np.ndarray]:
    """Grow sets to `size`, in batches. Sets with different lowest rows never grow alike, so batches split there."""
    if sets.shape[1] == size:
        yield sets
    elif len(sets) and sets[0, 0] != sets[-1, 0] and np.diff(graph.adjacency.indptr)[sets].sum() > SETS_PER_BATCH:
        lower = sets[:, 0] <= (sets[0, 0] + sets[-1, 0]) // 2
        yield from _connected_sets(graph, sets[lower], size)
        yield from _connected_sets(graph, sets[~lower], size)
    else:
        yield from _connected_sets(graph, _grown(graph, sets), size)


def enumerate_cores(graph: Graph, rule: CoreRule, progress: Progress = silent) -> Cores:
    edges = np.column_stack([graph.left, graph.right])
    found, set_count, core_count = [], 0, 0
    for sets in _connected_sets(graph, edges[np.argsort(graph.left, kind="stable")], rule.size):
        dense = sets if rule.fewest_edges < rule.size else sets[graph.edges_within(sets) >= rule.fewest_edges]
        found.append(Cores.among(dense, rule))
        set_count, core_count = set_count + len(sets), core_count + len(found[-1])
        if len(sets):
            share_done = (sets[-1, 0] + 1) / graph.crime_count
            progress(float(share_done), "Finding cores")
            # A twentieth of the way through is far enough to foresee the total.
            if max(set_count / MAX_SETS, core_count / MAX_CORES) > max(share_done, 0.05):
                raise InputError("These settings give too many cores to list; raise Δ or d, or use smaller cores.")
    return Cores.joined(found)
