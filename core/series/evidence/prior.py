"""What series are like, held as pseudo-counts, so that learning from labels or from the file is addition."""

import numpy as np

from core.series.evidence.parameters import FIELD_HABIT, LARGEST_SERIES, LEAST_BACKGROUND, WIDER
from core.timing.parameters import EXTRA_CRIMES

Prior = dict[str, np.ndarray]


def shares(counts: np.ndarray) -> np.ndarray:
    """Counts as shares of their total."""
    return (counts / counts.sum()).astype(np.float32)


def updated(prior: Prior, tallies: Prior, weight: float = 1.0) -> Prior:
    """The prior once these tallies have been seen."""
    return prior | {name: prior.get(name, FIELD_HABIT) + weight * tally for name, tally in tallies.items()}


def widened(prior: Prior) -> Prior:
    """The prior for a set that someone names. A search finds the tight series; solved ones range wider and pause."""
    return prior | {name: shares(prior[name]) + extra for name, extra in WIDER.items()}


def _size_likelihoods(sizes: np.ndarray) -> np.ndarray:
    going_on = (EXTRA_CRIMES / (1 + EXTRA_CRIMES))[:, None]
    return (1 - going_on) * going_on ** (sizes - 2)


def log_size_chances(prior: Prior, sizes: np.ndarray) -> np.ndarray:
    """Of a series having each of these sizes."""
    return np.log(shares(prior["size"]) @ _size_likelihoods(sizes))


def tally_sizes(prior: Prior, sizes: np.ndarray) -> Prior:
    """How many of these series are short, middling and long."""
    joint = prior["size"][:, None] * _size_likelihoods(np.minimum(sizes, LARGEST_SERIES))
    return {"size": (joint / joint.sum(axis=0)).sum(axis=1)}


def log_joining_odds(prior: Prior) -> np.ndarray:
    """By a set's size, the prior log odds that it gains one more crime rather than leave it in the background."""
    series, linked, crimes = prior["share"]
    background = max(1 - linked / crimes, LEAST_BACKGROUND)
    sizes = np.arange(2, LARGEST_SERIES + 2)
    weights = series / crimes * (shares(prior["size"]) @ _size_likelihoods(sizes)) / background**sizes
    return np.diff(np.log(weights), prepend=[0.0, 0.0]).astype(np.float32)
