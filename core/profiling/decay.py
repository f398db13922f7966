"""Distance decay: how a target's appeal falls with its distance from the anchor."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from functools import lru_cache

import numpy as np

from core.profiling import parameters
from core.profiling.settings import ProfileSettings
from core.profiling.travel.distances import BINS_M, RING_AREAS_M2

Curve = Callable[[np.ndarray], np.ndarray]


def rossmo_decay(distance_m: np.ndarray, buffer_m: np.ndarray | float, f: float, g: float) -> np.ndarray:
    """Rossmo's term, d^-f beyond the buffer B and B^(g-f) / (2B - d)^g within it, as a share of its peak B^-f."""
    ratio = distance_m / buffer_m
    folded = np.maximum(ratio, 2 - ratio)
    return folded**-f if f == g else folded ** np.where(ratio >= 1, -f, -g).astype(ratio.dtype)


def _lognormal(sigma: float) -> Curve:
    return lambda u: np.exp(-0.5 * (np.log(u) / sigma) ** 2) / u**2


# Each curve is a density per unit area at u, the distance in units of the median trip on a plane.
CURVES: dict[str, tuple[str, Curve]] = {
    **{name: ("lognormal", _lognormal(sigma)) for name, sigma in parameters.LOGNORMAL_SIGMAS.items()},
    "exponential": ("exponential", lambda u: np.exp(-1.678 * u)),
    "exponential_trips": ("exponential", lambda u: np.exp(-0.75 * u) / (u + 0.05)),
    "truncated_exponential": ("truncated_exponential", lambda u: np.minimum(u / 0.4, np.exp(-1.8 * (u - 0.4)))),
    "normal": ("normal", lambda u: np.exp(-np.log(2) * u**2)),
    "linear": ("linear", lambda u: np.maximum(1 - u / 2, 0)),
    # Rossmo's power law has no finite total on a plane, so this cuts it off.
    "power": ("power", lambda u: np.exp(-((u / 2.5) ** 2))),
}


def buffered(distance_m: np.ndarray, buffer_m: np.ndarray | float) -> np.ndarray:
    """The share of targets not shunned for being close to home: a half at the buffer's edge."""
    return 1 / (1 + (buffer_m / distance_m) ** 4)


@dataclass(frozen=True, eq=False)
class Kernels:
    """Ways of choosing a target, one a row. `log_density` is per m² at each of `BINS_M`, and sums to 1 on a plane.

    `commuter_odds` is how much likelier the kernel is for a commuter's hunting ground than for trips from home,
    and `ground_odds` the same for trips from home to hunting grounds.
    """

    log_density: np.ndarray
    curve: np.ndarray
    reach_m: np.ndarray
    buffer_m: np.ndarray
    log_prior: np.ndarray
    commuter_odds: np.ndarray
    ground_odds: np.ndarray

    def take(self, rows: np.ndarray) -> "Kernels":
        return Kernels(*(getattr(self, field.name)[rows] for field in fields(self)))


@lru_cache(maxsize=16)
def kernels_for(settings: ProfileSettings) -> Kernels:
    """Every curve, reach and buffer that the settings leave open, with its prior."""
    priors = settings.priors
    decay = settings.decay or ("power" if settings.model == "bayes" else None)
    curves = {name: weight for name, weight in priors.decays if decay in (None, CURVES[name][0])}
    reaches_m = parameters.REACHES_M if settings.reach_m is None else np.array([float(settings.reach_m)])
    if settings.buffer_m is None:
        buffers = [(0 * reaches_m, 1 - priors.buffer)]
        buffers += [
            (share * reaches_m, priors.buffer / len(parameters.BUFFER_SHARES)) for share in parameters.BUFFER_SHARES
        ]
    else:
        buffers = [(np.full(len(reaches_m), float(settings.buffer_m)), 1.0)]
    # Hardly anyone keeps within a stone's throw of home, whereas a commuter may work a single block.
    reach_prior = _reach_prior(reaches_m, priors.reach_m, priors.reach_spread) * buffered(
        reaches_m, parameters.LEAST_REACH_M
    )
    ground_prior = _reach_prior(reaches_m, parameters.GROUND_SHARE * priors.reach_m, priors.reach_spread)
    rows = [
        (_log_density(name, reaches_m, buffers_m, settings), [name] * len(reaches_m), reaches_m, buffers_m, prior)
        for name, weight in curves.items()
        for buffers_m, share in buffers
        for prior in [weight * share * reach_prior]
    ]
    log_density, curve, reach_m, buffer_m, prior = (np.concatenate(column) for column in zip(*rows, strict=True))
    prior = np.maximum(prior / prior.sum(), 1e-30)
    # A hunting ground is a plain blob: nobody lives at its middle to make a peak or a hole there.
    odds = np.resize(ground_prior / reach_prior, len(prior)) * np.where(buffer_m > 0, parameters.BLOB_ODDS["buffer"], 1)
    odds *= np.select(
        [curve == "normal", curve == "exponential"],
        [parameters.BLOB_ODDS["normal"], parameters.BLOB_ODDS["exponential"]],
        1,
    )
    # A hunting ground on the doorstep is no different from short trips, so curves that peak there count for little.
    away = np.where(
        np.isin(curve, ("lognormal_narrow", "lognormal", "normal")) | (buffer_m > 0), parameters.AWAY_ODDS, 1
    )
    return Kernels(log_density, curve, reach_m, buffer_m, np.log(prior), odds / (odds @ prior), away / (away @ prior))


def _reach_prior(reaches_m: np.ndarray, median_m: float, spread: float) -> np.ndarray:
    """Student's t in the logarithm, so that a series far from the expected scale is not forced towards it."""
    freedom = parameters.REACH_FREEDOM
    return (1 + (np.log(reaches_m / median_m) / spread) ** 2 / freedom) ** (-(freedom + 1) / 2)


def _log_density(name: str, reaches_m: np.ndarray, buffers_m: np.ndarray, settings: ProfileSettings) -> np.ndarray:
    """The curve at each reach, rescaled until the median trip, buffer and all, is that reach."""
    reach_m, buffer_m = reaches_m[:, None], buffers_m[:, None]
    if name == "power":
        flat_m = np.where(buffer_m > 0, buffer_m, parameters.POWER_FLAT_WITHIN * reach_m)
        near_home = rossmo_decay(BINS_M, flat_m, settings.f, settings.g)
    else:
        near_home = buffered(BINS_M, buffer_m)
    scale_m = reach_m
    for _ in range(8):
        mass = _shares((CURVES[name][1](BINS_M / scale_m) * near_home + 1e-300) * RING_AREAS_M2)
        medians_m = np.exp([np.interp(0.5, below, np.log(BINS_M)) for below in mass.cumsum(1) - mass / 2])
        scale_m = np.clip(scale_m * reach_m / medians_m[:, None], reach_m / 4, reach_m * 8)
    stray = _shares((1 + np.log(BINS_M / (4 * reach_m)) ** 2 / 3) ** -2 * buffered(BINS_M, reach_m / 2))
    share = parameters.STRAY_SHARE if settings.model == "auto" else 1e-6
    return np.log(((1 - share) * mass + share * stray) / RING_AREAS_M2).astype(np.float32)


def _shares(mass: np.ndarray) -> np.ndarray:
    return mass / mass.sum(1, keepdims=True)


def step_density(squares_m2: np.ndarray, step_m: np.ndarray | float) -> np.ndarray:
    """The density per m² of a return at these squared distances: Student's t with eight degrees of freedom."""
    return (1 + squares_m2 / (8 * step_m**2)) ** -5 / (2 * np.pi * step_m**2)
