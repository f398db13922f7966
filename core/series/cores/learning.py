"""Training the cores method on known series: λ and Δ by the paper's MIP, then d by trial."""

import time
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from core.errors import InputError
from core.incidents.table import Incidents
from core.progress import Progress, silent
from core.series.cores.enumeration import enumerate_cores
from core.series.cores.growth import grow
from core.series.cores.merging import series_of
from core.series.cores.model import Comparisons, compare, model_of
from core.series.cores.weights_mip import Examples, Solution, solve
from core.series.labels import series_codes, series_count
from core.series.precision_recall import Curve, crime_curve
from core.series.settings import DetectionSettings, LearnedWeights

FEWEST_SERIES = 3
MOST_CRIMES = 1000
FELLOWS = 3
LEAST_AGREEMENT = 0.01
UNRELATED_PAIRS = 3000
UNRELATED_COSTS = (0.25, 0.35, 0.5, 0.7, 1.0, 1.5, 2.2)
"""The values of C₁ that are tried. A higher one gives a sparser graph."""

TIME_LIMIT_S = 6.0


@dataclass(frozen=True, eq=False)
class _Pairs:
    """Similarities of series crimes to their fellows, with the crime of each; and of unrelated pairs."""

    crime: np.ndarray
    related: np.ndarray
    unrelated: np.ndarray
    crime_count: int

    @classmethod
    def of(cls, comparisons: Comparisons) -> "_Pairs":
        """Both kinds come from the candidate pairs. Far fellows beside near strangers would argue against place."""
        codes, left, right = series_codes(comparisons.incidents, 2), comparisons.left, comparisons.right
        same = (codes[left] >= 0) & (codes[left] == codes[right])
        if same.all() or not same.any():
            raise InputError(
                "Training needs both related and unrelated crimes close together in place and time; "
                "check the labels, and include the unsolved crimes of the same period."
            )
        crime, pair = np.concatenate([left[same], right[same]]), np.tile(np.flatnonzero(same), 2)
        sampled = np.isin(crime, np.random.default_rng(0).permutation(np.unique(crime))[:MOST_CRIMES])
        related = comparisons.similarities[pair[sampled]].astype(float)
        return cls(crime[sampled], related, comparisons.similarities[~same], len(codes))

    def examples(self, weights: np.ndarray, fellow_count: int, unrelated_cost: float) -> Examples:
        """Each crime's best fellows under these weights, and a sample of unrelated pairs rich in look-alikes."""
        order = np.lexsort((-(self.related @ weights), self.crime))
        _, first, counts = np.unique(self.crime[order], return_index=True, return_counts=True)
        best = order[first[:, None] + np.minimum(np.arange(fellow_count), counts[:, None] - 1)]

        gamma = (self.unrelated @ weights.astype(np.float32)).astype(float)
        chance = np.exp(1.2 * np.minimum((gamma - gamma.mean()) / (gamma.std() + 1e-9), 4))
        chance /= chance.sum()
        # Evenly spaced draws from the cumulative chance: the same pairs on every run.
        draws = np.searchsorted(chance.cumsum(), (np.arange(UNRELATED_PAIRS) + 0.5) / UNRELATED_PAIRS)
        picked, times = np.unique(draws, return_counts=True)
        stands_for = times / (chance[picked] * UNRELATED_PAIRS)
        cost = unrelated_cost * stands_for / self.crime_count
        idle = np.flatnonzero(self.related.mean(axis=0) < LEAST_AGREEMENT).tolist()
        return Examples(self.related[best], self.unrelated[picked].astype(float), cost, tuple(idle))


def _merit(curve: Curve) -> float:
    """Mean recall at precisions from 40% to 85%, plus the area. With few labels only the area is above 0."""
    return fmean(curve.recall_at(percentage / 100) for percentage in range(40, 90, 5)) + curve.average_precision


def _best_d(comparisons: Comparisons, solution: Solution, settings: DetectionSettings) -> tuple[float, int]:
    """The best merit of this solution's graph on the training series, and the d that gives it."""
    trial = replace(settings, weights=comparisons.by_key(solution.weights), threshold=solution.threshold, d=None)
    model, codes = model_of(comparisons, trial), series_codes(comparisons.incidents)
    choices = range(max(model.rule.d - 2, 1), model.rule.d + 1)
    cores, merits = enumerate_cores(model.graph, replace(model.rule, d=choices[0])), []
    for d in choices:
        merged = series_of(cores.with_at_least(d), d, model.threshold)
        sets = [found.rows for found in grow(merged, comparisons, model)]
        merits.append(_merit(crime_curve(sets, np.zeros(len(sets)), codes)))
    return max(zip(merits, choices, strict=True))


def learn_weights(
    training: Incidents,
    progress: Progress = silent,
    time_limit_s: float = TIME_LIMIT_S,
    settings: DetectionSettings | None = None,
) -> LearnedWeights:
    """Learn from the labelled series, for the core size, α and θs of `settings`. The time limit is the MIP's."""
    started, settings = time.monotonic(), settings or DetectionSettings()
    known = series_count(training, 2)
    if known < FEWEST_SERIES:
        raise InputError(
            f"Training needs at least {FEWEST_SERIES} known series of two or more located crimes, and there are "
            f"{known}; add a series column or a file linking incidents to offenders."
        )
    progress(0, "Comparing the known series")
    comparisons = compare(training)
    pairs, weights = _Pairs.of(comparisons), comparisons.default_weights
    trials: list[tuple[float, float, Solution]] = []
    for position, cost in enumerate(UNRELATED_COSTS):
        progress(0.05 + 0.3 * position / len(UNRELATED_COSTS), "Finding starting weights")
        # With each crime's fellow fixed the program is linear. Choosing and solving in turn gives the MIP its start.
        for _ in range(1 if trials else 2):
            start = solve(pairs.examples(weights, 1, cost), weights, 0, time_limit_s, relaxed=True)
            weights = start.weights
        trials.append((_best_d(comparisons, start, settings)[0], cost, start))
    _, cost, start = max(trials, key=lambda trial: trial[0])

    progress(0.35, "Solving for the weights")
    solution = solve(pairs.examples(start.weights, FELLOWS, cost), start.weights, start.threshold, time_limit_s)
    progress(0.95, "Choosing the defining features")
    return LearnedWeights(
        labels={feature.key: feature.label for feature in comparisons.features},
        weights=comparisons.by_key(solution.weights),
        threshold=solution.threshold,
        d=_best_d(comparisons, solution, settings)[1],
        series_count=known,
        crime_count=int((series_codes(comparisons.incidents, 2) >= 0).sum()),
        optimal=solution.optimal,
        gap=solution.gap,
        seconds=time.monotonic() - started,
    )
