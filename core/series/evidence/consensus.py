"""From many drawn partitions to one list of series, with how well each held."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core.series.evidence.parameters import LEAST_PURITY, MEMBER_AT_LEAST, SEED_DRAWS
from core.series.evidence.sets import Sets, blocks


@dataclass(frozen=True, eq=False)
class Consensus:
    """Disjoint series. `purity` is the share of each that a draw puts in one series, on average."""

    sets: Sets
    purity: np.ndarray


class DrawnSeries:
    """Every series of every draw, as rows of one matrix."""

    def __init__(self, draws: np.ndarray) -> None:
        self.count, self.crime_count = draws.shape
        drawn = [Sets.from_labels(labels, at_least=3) for labels in draws]
        self.seeds = drawn[:: -max(self.count // SEED_DRAWS, 1)]
        self.draw_of = np.repeat(np.arange(self.count), [len(sets) for sets in drawn])
        self.matrix = sparse.vstack([sets.matrix(self.crime_count) for sets in drawn], "csr")
        self.by_crime = self.matrix.T.tocsr()

    def counterparts(self, sets: Sets) -> sparse.csr_array:
        """For each set, its overlap with the series that overlaps it most in each draw, if by two or more."""
        overlap = (sets.matrix(self.crime_count) @ self.by_crime).tocoo()
        cells = overlap.row.astype(np.int64) * self.count + self.draw_of[overlap.col]
        merit = overlap.data.astype(np.int64) << 32 | overlap.col
        best = np.full(len(sets) * self.count, 2 << 32)
        np.maximum.at(best, cells, merit)
        kept = merit == best[cells]
        return sparse.csr_array((overlap.data[kept], (overlap.row[kept], overlap.col[kept])), overlap.shape)

    def judge(self, sets: Sets) -> Consensus:
        """How these sets fare in the draws."""
        overlap = self.counterparts(sets)
        owners = np.repeat(np.arange(len(sets)), np.diff(overlap.indptr))
        return Consensus(sets, np.bincount(owners, overlap.data, len(sets)) / self.count / sets.sizes)

    def settle(self, sets: Sets) -> Sets:
        """Each set redrawn as the crimes that are usually in its counterparts."""
        overlap = self.counterparts(sets)
        votes = (overlap.sign() @ self.matrix).tocoo()
        order = np.lexsort((-votes.data, votes.row))
        ranks = np.empty(votes.nnz, int)
        ranks[order] = np.arange(votes.nnz) - np.searchsorted(votes.row[order], votes.row[order])
        kept = (votes.data >= MEMBER_AT_LEAST * np.diff(overlap.indptr)[votes.row]) | (ranks < 3)
        settled = Sets.from_pairs(votes.row[kept], votes.col[kept])
        return settled.take(np.flatnonzero(settled.sizes >= 3))


def consensus(drawn: DrawnSeries) -> Consensus:
    """Settle the series of a few draws against all of them, and keep the best that do not overlap."""
    options, merits = Sets.of([]), np.empty(0)
    for seeds in drawn.seeds:
        for block in blocks(len(seeds), 20_000):
            settled = drawn.settle(drawn.settle(seeds.take(np.arange(block.start, block.stop))))
            purity = drawn.judge(settled).purity
            options, merits = options + settled, np.append(merits, (purity - LEAST_PURITY) * settled.sizes)
    taken, chosen = np.zeros(drawn.crime_count, bool), []
    for option in np.argsort(-merits, kind="stable"):
        crimes = options[option]
        free = crimes[~taken[crimes]]
        if len(free) >= 3 and 2 * len(free) > len(crimes):
            taken[free] = True
            chosen.append(free)
    return drawn.judge(Sets.of(chosen))
