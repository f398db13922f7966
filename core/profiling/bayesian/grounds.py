"""Hunting grounds: a patch that is worked again and again says only as much about the base as one trip to it.

Each crime is a fresh trip or falls in one of a few round patches, whose middles are themselves trips from the base.
"""

import numpy as np
from scipy.special import gammaln, xlogy

from core.profiling import parameters
from core.profiling.bayesian.returns import Returns
from core.profiling.parameters import GROUND_EVENNESS, LEAST_WIDTH_M, MOST_GROUNDS, WIDTH_M, WIDTH_SIGMA

_STARTS, _ROUNDS = 12, 12


def hunting_grounds(points: np.ndarray, weights: np.ndarray, spread_m: float, prior: float) -> list[Returns]:
    """The best account with one ground, with two and with three, if the grounds hold a good part of the crimes."""
    found = []
    for count in range(1, MOST_GROUNDS + 1):
        shares, log_fit, fresh, log_trips, widths_m = _fitted(points, weights, spread_m, count)
        sizes = shares @ weights
        log_divisions = gammaln(sizes + GROUND_EVENNESS).sum(1) - gammaln(weights.sum() + (count + 1) * GROUND_EVENNESS)
        log_divisions += (
            gammaln((count + 1) * GROUND_EVENNESS) - (count + 1) * gammaln(GROUND_EVENNESS) + gammaln(count + 1)
        )
        log_constant = np.log(prior) + log_fit + log_divisions - xlogy(shares, shares).sum(1) @ weights
        # Other hypotheses have the extremes: a pair or two are returns, and patches with no trips between are bases.
        roaming, in_grounds = sizes[:, 0] / weights.sum(), sizes[:, 1:]
        (least, most), (smallest, largest) = parameters.ROAMING_SHARES, parameters.FEWEST_IN_GROUNDS
        mixed = (roaming < most) & ((roaming > least) | (count == 1))
        worked = np.flatnonzero(mixed & (in_grounds.min(1) > smallest) & (in_grounds.max(1) > largest))
        if len(worked):
            best = worked[(log_constant + log_trips)[worked].argmax()]
            found.append(Returns(fresh[best], log_constant[best], float(widths_m[best]), count))
    return found


def log_width_prior(returns: Returns, reach_m: np.ndarray) -> np.ndarray:
    """The grounds' width integrated out, at each reach. The more returns, the better it is known."""
    doubt = 1 / (4 * (1 - returns.fresh).sum() + 1)
    misfit = np.log(returns.step_m / np.sqrt(WIDTH_M * reach_m)) ** 2 / (WIDTH_SIGMA**2 + doubt)
    return 0.5 * (np.log(doubt / (WIDTH_SIGMA**2 + doubt)) - misfit)


def _fitted(points: np.ndarray, weights: np.ndarray, spread_m: float, count: int) -> tuple[np.ndarray, ...]:
    """Variational expectation-maximisation from many starts (the first axis) at once.

    Gives each site's shares in fresh trips and in each ground; the log probability of the grounds' crimes about their
    middles; how much of a trip each site is; a rough log probability of those trips; and the grounds' common width.
    """
    seeds = (np.random.default_rng(0).exponential(size=(_STARTS, len(points))) / (weights + 1e-9)).argsort(1)
    variance = np.resize([0.15, 0.3, 0.6], _STARTS)[:, None, None] ** 2 * spread_m**2
    squares_m2 = _squares_m2(points, points[np.resize(seeds.T, (count, _STARTS)).T])
    shares = np.concatenate([np.full((_STARTS, 1, len(points)), 0.1), np.exp(-squares_m2 / (2 * variance))], 1)
    for done in range(_ROUNDS + 1):
        shares /= shares.sum(1, keepdims=True)
        members = shares[:, 1:] * weights + 1e-9
        sizes = members.sum(2, keepdims=True)
        squares_m2 = _squares_m2(points, members @ points / sizes)
        scatter_m2 = (members * squares_m2).sum((1, 2), keepdims=True)
        returns = np.maximum(sizes - 1, 0).sum(1, keepdims=True)
        variance = (scatter_m2 + 2 * (parameters.GROUND_SPREADS * spread_m) ** 2) / (2 * returns + 2) + LEAST_WIDTH_M**2
        fresh = shares[:, 0] + (shares[:, 1:] / np.maximum(sizes, 1)).sum(1)
        trip_density = _trip_density(points, fresh * weights, variance)
        if done < _ROUNDS:
            near = np.exp(-squares_m2 / (2 * variance) - 1 / np.maximum(sizes, 1)) / (2 * np.pi * variance)
            shares = np.concatenate([trip_density, near], 1) * (shares @ weights + GROUND_EVENNESS - 0.5)[..., None]
    log_fit = -returns * np.log(2 * np.pi * variance) - scatter_m2 / (2 * variance)
    log_fit -= np.log(np.maximum(sizes, 1)).sum(1, keepdims=True)
    log_trips = (fresh * np.log(trip_density[:, 0])) @ weights
    return shares, log_fit.ravel(), fresh, log_trips, np.sqrt(variance).ravel()


def _trip_density(points: np.ndarray, trips: np.ndarray, variance: np.ndarray) -> np.ndarray:
    """A rough density of fresh trips at each site: Student's t about their middle, wider than a ground."""
    shares = (trips / trips.sum(1, keepdims=True))[:, None]
    squares_m2 = _squares_m2(points, shares @ points)
    wide_m2 = np.maximum((shares * np.sqrt(squares_m2)).sum(2, keepdims=True) ** 2 / 2, 4 * variance)
    return (1 + squares_m2 / (4 * wide_m2)) ** -3 / (2 * np.pi * wide_m2)


def _squares_m2(points: np.ndarray, centres: np.ndarray) -> np.ndarray:
    return (points[:, 0] - centres[..., :1]) ** 2 + (points[:, 1] - centres[..., 1:]) ** 2
