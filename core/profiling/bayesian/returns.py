"""Return visits: a crime near an earlier one says little more about where the trip began.

Each crime is a fresh trip or a step from another crime, so the sites form a forest whose roots are the fresh trips.
Kirchhoff's matrix-tree theorem sums over every such forest in one determinant, with no need for dates.
"""

from dataclasses import dataclass

import numpy as np

from core.profiling.decay import step_density
from core.profiling.parameters import LONGEST_STEP, RETURN_SHARES, STEP_M, STEP_SIGMA, STEPS_M


@dataclass(frozen=True, eq=False)
class Returns:
    """Each site's probability of being a fresh trip.

    With trip densities k, the sites' log probability is about `log_constant + fresh @ log(k)`. Returns are
    steps of about `step_m` from another crime or, if there are `grounds`, from the middle of one of them.
    """

    fresh: np.ndarray
    log_constant: float
    step_m: float | None = None
    grounds: int = 0


def forests(steps: np.ndarray, trip_density: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The log of the summed weight of all rooted forests, and each site's probability of being a root."""
    matrix = -steps
    diagonal = np.arange(steps.shape[-1])
    matrix[..., diagonal, diagonal] += steps.sum(-1) + trip_density
    return np.linalg.slogdet(matrix)[1], trip_density * np.linalg.inv(matrix)[..., diagonal, diagonal]


def return_visits(
    points: np.ndarray, weights: np.ndarray, trip_density: np.ndarray, spread_m: float, prior: float
) -> list[Returns]:
    """No returns, some and many: those that the prior allows, given a rough density of fresh trips at each site."""
    never = [Returns(np.ones(len(points)), np.log(1 - prior))] if prior < 1 else []
    if prior == 0:
        return never
    steps_m = STEPS_M[: max(np.searchsorted(STEPS_M, LONGEST_STEP * spread_m), 1)][-8:]
    step_prior = np.exp(-0.5 * (np.log(steps_m / np.sqrt(STEP_M * spread_m)) / STEP_SIGMA) ** 2)
    squares_m2 = ((points[:, None] - points) ** 2).sum(2)
    near = step_density(squares_m2, steps_m[:, None, None])
    # At this rate the number of returns is binomial with the given share. A doubtful member is seldom part of one.
    rates = (RETURN_SHARES / (1 - RETURN_SHARES) / weights.sum())[:, None, None] * np.outer(weights, weights)
    trip_density = np.maximum(trip_density, 1e-13)
    log_total, fresh = forests(rates[:, None] * near, trip_density)
    log_total -= forests(rates, np.ones(len(points)))[0][:, None]
    log_total = (log_total + np.log(prior * step_prior / step_prior.sum() / len(RETURN_SHARES))).ravel()
    fresh, step_m = fresh.reshape(len(log_total), -1).clip(0, 1), np.tile(steps_m, len(RETURN_SHARES))
    mass, roots = np.exp(log_total - log_total.max()), fresh.sum(1)
    many = roots < mass @ roots / mass.sum()
    found = []
    for part in (mass * many, mass * ~many):
        if part.sum() > 0.01:
            mean = part @ fresh / part.sum()
            log_constant = np.log(part.sum()) + log_total.max() - mean @ np.log(trip_density)
            found.append(Returns(mean, log_constant, float(np.exp(part @ np.log(step_m) / part.sum()))))
    return never + found
