"""The probability of the sites under one hypothesis, for every candidate anchor and every kernel at once.

The log likelihood is a sum over sites of a function of distance. So it is the product of two matrices: the sites'
weight by anchor and distance bin, and the kernels' log density by bin. Its cost hardly grows with the sites.
"""

from dataclasses import dataclass

import numpy as np

from core.profiling.bayesian.grounds import log_width_prior
from core.profiling.bayesian.hypotheses import Hypothesis
from core.profiling.decay import Kernels
from core.profiling.parameters import BETWEEN_ANCHORS, CONCENTRATION_SHARES, CONCENTRATIONS, RING_FLAT_WITHIN
from core.profiling.travel.distances import Trips


@dataclass(frozen=True, eq=False)
class WeighedHypothesis:
    """A hypothesis weighed. Its parts are in units of exp(`log_scale`).

    `by_kernel` is its probability by kernel, and `home` its density at each anchor before the home prior.
    `centres` is each anchor's probability over the candidates. `centred` is the probability, by kernel, with the
    anchor anywhere: what a commuter's hunting ground would give. `direction` is the probability of a favoured one.
    """

    hypothesis: Hypothesis
    kernels: Kernels
    log_scale: float
    by_kernel: np.ndarray
    home: np.ndarray
    centres: np.ndarray
    centred: np.ndarray
    direction: float


def ring_density(distance_m: np.ndarray, reach_m: np.ndarray, ring: tuple[float, float]) -> np.ndarray:
    """The density per m² of a point at a lognormal distance, in any direction."""
    median, sigma = ring
    distance_m = np.maximum(distance_m, RING_FLAT_WITHIN * reach_m)
    lognormal = np.exp(-0.5 * (np.log(distance_m / (median * reach_m)) / sigma) ** 2) / (sigma * np.sqrt(2 * np.pi))
    return lognormal / (2 * np.pi * distance_m**2) + 1e-300


def weigh(
    hypothesis: Hypothesis, trips: Trips, kernels: Kernels, areas_m2: np.ndarray, home_prior: np.ndarray
) -> WeighedHypothesis:
    """Integrate over each anchor's place. The anchors share one kernel, and one of them is the home."""
    log_reachable = None if trips.targets is None else np.log(np.exp(kernels.log_density) @ trips.targets.T + 1e-30)
    measures = np.stack([areas_m2, areas_m2 * home_prior], 1).astype(np.float32)
    log_weight = kernels.log_prior + hypothesis.log_prior + hypothesis.weights @ trips.log_site_density
    if hypothesis.returns.grounds:
        log_weight += np.log(kernels.ground_odds) + log_width_prior(hypothesis.returns, kernels.reach_m)
    likelihoods, totals, favoured = [], [], []
    for weights in hypothesis.split.shares * hypothesis.weights:
        values = kernels.log_density @ trips.distances.histogram(weights).T
        if log_reachable is not None:
            values -= np.float32(weights.sum()) * log_reachable
        odds = np.ones(1)
        if trips.headings is not None and hypothesis.direction_prior:
            odds = direction_odds(trips.headings, weights)
        either = 1 - hypothesis.direction_prior + hypothesis.direction_prior * odds
        favoured.append(hypothesis.direction_prior * odds / either)
        values += (np.log(either) + trips.log_seen).astype(np.float32)
        best = values.max(1)
        values -= best[:, None]
        likelihoods.append(np.exp(np.maximum(values, -60, out=values), out=values))
        totals.append((likelihoods[-1] @ measures).astype(float).T)
        log_weight = log_weight + best + np.log(totals[-1][0])
    between_m = np.linalg.norm(hypothesis.split.centres[:, None] - hypothesis.split.centres, axis=2)
    apart = ring_density(between_m[..., None], kernels.reach_m, BETWEEN_ANCHORS)
    apart[np.diag_indices(len(apart))] = 1
    log_as_home = log_weight + np.log(apart).sum(1) + np.log(hypothesis.split.home_shares(hypothesis.weights))[:, None]
    as_home = np.exp(log_as_home - log_as_home.max())
    anywhere, at_home = np.stack(totals, 1)
    home = sum(_mixed(part / total, values) for part, total, values in zip(as_home, anywhere, likelihoods, strict=True))
    centred = as_home.sum(0)
    where = [_mixed(centred / total, values) * areas_m2 for total, values in zip(anywhere, likelihoods, strict=True)]
    by_kernel = (as_home * at_home / anywhere).sum(0)
    centres = np.array(where) / centred.sum()
    direction = float(np.mean([(centre * share).sum() for centre, share in zip(centres, favoured, strict=True)]))
    return WeighedHypothesis(
        hypothesis, kernels, log_as_home.max(), by_kernel, np.asarray(home), centres, centred, direction
    )


def _mixed(weights: np.ndarray, likelihoods: np.ndarray) -> np.ndarray:
    # The floor keeps products clear of the slow subnormal range.
    scaled = np.maximum(weights / (weights.max() + 1e-300), 1e-11).astype(np.float32)
    return (scaled @ likelihoods).astype(float) * weights.max()


def direction_odds(headings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each anchor, how much likelier the trips' unit headings are with some favoured direction than with none.

    Integrating over the direction leaves I₀(κR) / I₀(κ)ⁿ, where R is the length of the n headings' sum.
    """
    lengths = np.linspace(0, weights.sum() + 1e-9, 48)
    log_odds = _log_bessel(np.outer(lengths, CONCENTRATIONS)) - weights.sum() * _log_bessel(CONCENTRATIONS)
    mixed = np.logaddexp.reduce(log_odds + np.log(CONCENTRATION_SHARES), axis=1)
    return np.exp(np.interp(np.hypot(*(weights.astype(np.float32) @ headings)), lengths, mixed))


def _log_bessel(x: np.ndarray) -> np.ndarray:
    """log I₀ by the midpoint rule on its integral, which cannot overflow."""
    return x + np.log(np.exp(x[..., None] * (np.cos((np.arange(24) + 0.5) * np.pi / 24) - 1)).mean(-1))
