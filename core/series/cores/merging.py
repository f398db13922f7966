"""Merging cores into series-like patterns.

The paper merges, breadth first, any two patterns that share a crime and d defining features, which is exponential in a
dense cluster. Its largest patterns are the components of overlapping cores that all hold one set of d features.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from core.errors import InputError
from core.series.cores.enumeration import Cores
from core.series.cores.parameters import CREDIT_BELOW_THRESHOLD, FRINGE_CREDIT, MOST_OVERLAP

CORES_PER_BATCH = 500_000
MAX_CORES_MERGED = 200_000_000
MAX_FEATURE_SETS = 200_000


@dataclass(frozen=True, eq=False)
class Pattern:
    """Crimes' rows, ascending, the support for each, and the features that all its cores share.

    In a merged pattern a crime's support is the mean γ of the best core that holds it.
    """

    rows: np.ndarray
    support: np.ndarray
    shared: int = 0

    def credit(self, threshold: float) -> np.ndarray:
        """Each member's support beyond what an edge needs."""
        return np.maximum(self.support - threshold + CREDIT_BELOW_THRESHOLD, 1e-4)

    def strength(self, threshold: float) -> float:
        """What patterns are ranked by: size counts, but not so much that a long, loose chain comes first."""
        return float(self.credit(threshold).sum() / np.sqrt(len(self.rows)))

    def only(self, keep: np.ndarray) -> "Pattern":
        """The members under this mask."""
        return Pattern(self.rows[keep], self.support[keep], self.shared)


def _sharing(defining: np.ndarray, cores: np.ndarray, open_features: int, wanted: int) -> Iterator[np.ndarray]:
    """The cores that hold each choice of `wanted` features from the open ones."""
    # A feature that all these cores hold costs nothing to choose, so choices without it add nothing.
    free = int(np.bitwise_and.reduce(defining[cores])) & open_features
    open_features, wanted = open_features & ~free, wanted - free.bit_count()
    if wanted <= 0:
        yield cores
        return
    while True:
        cores = cores[np.bitwise_count(defining[cores] & open_features) >= wanted]
        if not len(cores):
            return
        feature = open_features & -open_features
        open_features ^= feature
        if len(holders := cores[defining[cores] & feature > 0]):
            yield from _sharing(defining, holders, open_features, wanted - 1)
        if len(holders) == len(cores):
            return


def _components(cores: Cores, groups: list[np.ndarray]) -> Iterator[Pattern]:
    """Within each group, the unions of cores that overlap."""
    chosen = cores.take(np.concatenate(groups))
    group = np.repeat(np.arange(len(groups)), [len(members) for members in groups])
    keys, nodes = np.unique(group[:, None] << 32 | chosen.rows, return_inverse=True)
    links = nodes[:, :-1].ravel(), nodes[:, 1:].ravel()
    count, component = connected_components(sparse.coo_array((np.ones(len(links[0])), links), (len(keys),) * 2), False)
    support, shared = np.zeros(len(keys)), np.full(count, -1)
    np.maximum.at(support, nodes.ravel(), np.repeat(chosen.similarity, nodes.shape[1]))
    np.bitwise_and.at(shared, component[nodes[:, 0]], chosen.defining)
    order = np.argsort(component, kind="stable")
    rows, support = keys[order].astype(np.int32), support[order]
    bounds = np.append(0, np.bincount(component).cumsum())
    for one in _best_of_each_set(rows, support, bounds[:-1]).tolist():
        members = slice(bounds[one], bounds[one + 1])
        yield Pattern(rows[members].copy(), support[members].copy(), int(shared[one]))


def _best_of_each_set(rows: np.ndarray, support: np.ndarray, starts: np.ndarray) -> np.ndarray:
    """Many feature sets give the same crimes. Sums of random tags find the repeats; the best supported one stays."""
    tags = np.random.default_rng(0).integers(2**64, size=rows.max() + 1, dtype=np.uint64)
    best_first = np.argsort(-np.add.reduceat(support, starts), kind="stable")
    return best_first[np.unique(np.add.reduceat(tags[rows], starts)[best_first], return_index=True)[1]]


def _batches(cores: Cores, d: int) -> Iterator[list[np.ndarray]]:
    batch, in_batch, in_all = [], 0, 0
    everything = int(np.bitwise_or.reduce(cores.defining))
    for number, group in enumerate(_sharing(cores.defining, np.arange(len(cores)), everything, d)):
        batch.append(group)
        in_batch, in_all = in_batch + len(group), in_all + len(group)
        if in_all > MAX_CORES_MERGED or number > MAX_FEATURE_SETS:
            raise InputError("These settings give too many ways to merge the cores; raise the θs or Δ.")
        if in_batch > CORES_PER_BATCH:
            yield batch
            batch, in_batch = [], 0
    if batch:
        yield batch


def merge_cores(cores: Cores, d: int) -> list[Pattern]:
    """The patterns, each set of crimes once. They may overlap, and one may lie inside another."""
    patterns: dict[bytes, Pattern] = {}
    for batch in _batches(cores, d) if len(cores) else ():
        for pattern in _components(cores, batch):
            known = patterns.setdefault(pattern.rows.tobytes(), pattern)
            if known is not pattern and pattern.support.sum() > known.support.sum():
                patterns[pattern.rows.tobytes()] = pattern
    return list(patterns.values())


def best_disjoint(patterns: Sequence[Pattern], threshold: float) -> list[Pattern]:
    """Each crime once. A pattern loses what those with more credit hold, and is dropped if that is much."""
    taken: set[int] = set()
    chosen = []
    for pattern in sorted(patterns, key=lambda pattern: -pattern.credit(threshold).sum()):
        free = np.array([row not in taken for row in pattern.rows.tolist()])
        if free.sum() >= max(3, (1 - MOST_OVERLAP) * len(free)):
            chosen.append(pattern.only(free))
            taken.update(pattern.rows.tolist())
    return chosen


def series_of(cores: Cores, d: int, threshold: float) -> list[Pattern]:
    """The best merged patterns, less the fringe: members whose best core is far weaker than their fellows'."""
    trimmed = []
    for pattern in best_disjoint(merge_cores(cores, d), threshold):
        credit = pattern.credit(threshold)
        firm = credit >= FRINGE_CREDIT * credit.mean()
        trimmed.append(pattern.only(firm) if firm.sum() >= cores.rows.shape[1] else pattern)
    return sorted(trimmed, key=lambda pattern: -pattern.strength(threshold))
