"""From merged patterns to series: each crime is judged against the whole pattern, and joins or leaves it.

A core sees only a few crimes. Merging alone chains in any crime that resembles two members, and leaves out one that
fits the series as a whole but is close to no two of its crimes.
"""

from collections.abc import Sequence

import numpy as np
from scipy import sparse

from core.series.cores import parameters
from core.series.cores.merging import Pattern, best_disjoint
from core.series.cores.model import Comparisons, CoresModel
from core.series.cores.similarity import similarities

CRIMES_PER_BATCH = 20_000
QUARTILES_APART_SPREADS = 1.35


def _fellows(members: sparse.csr_array, pattern: np.ndarray, crime: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each crime with the other members of its pattern that are nearest in order: its position, and their rows."""
    sizes, starts = np.diff(members.indptr), members.indptr[pattern]
    keys = np.repeat(np.arange(len(sizes)), sizes) << 32 | members.indices
    position = np.searchsorted(keys, pattern.astype(np.int64) << 32 | crime) - starts
    count = np.minimum(sizes[pattern], parameters.MOST_FELLOWS)
    first = starts + np.clip(position - count // 2, 0, sizes[pattern] - count)
    source = np.repeat(np.arange(len(crime)), count)
    fellow = members.indices[np.arange(len(source)) + (first + count - count.cumsum())[source]]
    other = fellow != crime[source]
    return source[other], fellow[other]


class PatternFit:
    """How well crimes suit patterns. γ is measured in spreads, so that one set of terms serves any features."""

    def __init__(self, comparisons: Comparisons, model: CoresModel) -> None:
        self.comparisons, self.weights, self.threshold = comparisons, model.rule.weights, model.threshold
        pairs = comparisons.graph(self.weights)
        # From the quartiles, because one pile of identical crimes would swell a standard deviation.
        lower, upper = np.quantile(pairs.similarity, [0.25, 0.75])
        self.spread = max(float(upper - lower) / QUARTILES_APART_SPREADS, parameters.LEAST_SPREAD)
        self.near = pairs.above(self.threshold - parameters.REACH_SPREADS * self.spread).strongest(
            parameters.MOST_NEIGHBOURS
        )

    def __call__(self, members: sparse.csr_array, pattern: np.ndarray, crime: np.ndarray) -> np.ndarray:
        """The fit of each crime to the other members of its pattern. `members` has a row per pattern."""
        source, fellow = _fellows(members, pattern, crime)
        count = np.bincount(source)
        first = count.cumsum() - count
        alike = similarities(self.comparisons.features, crime[source], fellow)
        gamma = alike @ self.weights
        gamma = gamma[np.lexsort((-gamma, source))]
        link = ((gamma[first] + gamma[first + 1]) / 2 - self.threshold) / self.spread

        area = np.log(np.add.reduceat(alike[:, 0] ** (1 / parameters.AREA_WIDTH), first) / count + 1e-3)
        tempo = np.log(np.maximum.reduceat(alike[:, 1], first) + 1e-3)
        agreement = np.add.reduceat(alike[:, 2:], first) / count[:, None]
        times_chance = (agreement + parameters.RAREST) / (self.comparisons.chance[crime, 2:] + parameters.RAREST)
        # Two fellows say little about a pattern's habits.
        kept = (parameters.HABIT_KEPT * count / (count + 2))[:, None]
        habits = np.log(1 - kept + kept * times_chance) - parameters.HABIT_HANDICAP

        # A feature with little weight has little say here too, and one that is switched off has none.
        say = np.minimum(self.weights / (parameters.FULL_SAY_SPREADS * self.spread), 1)
        features = (
            parameters.AREA * area * say[0] + parameters.TEMPO * tempo * say[1] + parameters.HABITS * habits @ say[2:]
        )
        return parameters.BASE + parameters.LINK * link + features - parameters.SIZE * np.log(count)


def _regrouped(patterns: Sequence[Pattern], fit: PatternFit) -> list[Pattern]:
    """Each pattern as the members and neighbours that fit it. One that runs into a better pattern gives way."""
    rows, starts = np.concatenate([p.rows for p in patterns]), np.cumsum([0, *(len(p.rows) for p in patterns)])
    members = sparse.csr_array((np.ones(len(rows), bool), rows, starts), (len(patterns), fit.near.crime_count))
    pattern, crime = (members @ fit.near.adjacency + members).sorted_indices().nonzero()
    batches = (slice(start, start + CRIMES_PER_BATCH) for start in range(0, len(crime), CRIMES_PER_BATCH))
    fits = np.concatenate([fit(members, pattern[batch], crime[batch]) for batch in batches])
    pattern, crime, fits = pattern[fits > 0], crime[fits > 0], fits[fits > 0]
    bounds = np.flatnonzero(np.diff(pattern)) + 1
    return best_disjoint(list(map(Pattern, np.split(crime, bounds), np.split(fits, bounds))), 0)


def grow(patterns: Sequence[Pattern], comparisons: Comparisons, model: CoresModel) -> list[Pattern]:
    """Disjoint series, strongest first. A member's support is its fit, so their threshold is 0."""
    fit = PatternFit(comparisons, model)
    for _ in range(parameters.GROWTH_ROUNDS):
        patterns = _regrouped(patterns, fit) if patterns else []
    return sorted(patterns, key=lambda pattern: -pattern.strength(0))
