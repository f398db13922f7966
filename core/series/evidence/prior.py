"""What series are like, held as pseudo-counts, so that learning from labels or from the file is addition."""

import numpy as np

Prior = dict[str, np.ndarray]

SPREADS_M = (40 * 2.2 ** np.arange(9)).astype(np.float32)
TEMPOS_DAYS = np.array([0.7, 1.8, 4.5, 11, 28, 70])
CONSISTENCIES = np.array([0.3, 0.55, 0.75, 0.9])
EXTRA_CRIMES = np.array([0.7, 3.5, 12])
"""The mean number of crimes past the second, in a short, a middling and a long series."""

LARGEST_SERIES = 80
FIELD_HABIT = np.array([7.0, 3.0])
"""Series with and without a habit in an M.O. field that nothing is yet known about."""

_NEAR = np.array(
    [
        [0.05, 0.05, 0.05, 0.05, 0.05, 0.04, 0.02, 0.01, 0.005, 0.06],
        [0.008, 0.012, 0.02, 0.025, 0.022, 0.015, 0.008, 0.004, 0.002, 0.02],
        [0.003, 0.005, 0.01, 0.015, 0.015, 0.012, 0.008, 0.004, 0.002, 0.015],
    ]
)

DEFAULT_PRIOR: Prior = {
    # Series, crimes in them, and all crimes.
    "share": np.array([10.0, 50.0, 300.0]),
    "size": 20 * np.array([0.4, 0.35, 0.25]),
    "spread": 20 * np.array([0.02, 0.06, 0.17, 0.27, 0.24, 0.14, 0.06, 0.03, 0.01]),
    # For a member of the same outing, the same week and longer ago: crimes placed near it (by spread, then at its
    # very address), over the chances they had to be.
    "near": 40 * np.stack([_NEAR, np.ones_like(_NEAR)]),
    # Crimes that strayed anywhere, and crimes that did not.
    "stray": np.array([5.0, 95.0]),
    "tempo": 20 * np.array([0.08, 0.24, 0.32, 0.22, 0.1, 0.04]),
    # Gaps within one outing, at the series' tempo, and lulls.
    "gaps": np.array([20.0, 78.0, 2.0]),
    # Series that keep to tight hours, to loose hours and to none.
    "hours": 20 * np.array([0.3, 0.4, 0.3]),
    "consistency": 20 * np.array([0.2, 0.3, 0.3, 0.2]),
    "offence": np.array([97.0, 3.0]),
}

_WIDER = {
    "spread": np.array([0, 0, 0.03, 0.06, 0.12, 0.15, 0.12, 0.06, 0.06]),
    "tempo": np.array([0, 0, 0.1, 0.2, 0.2, 0.1]),
    "gaps": np.array([0, 0, 0.08]),
    "stray": np.array([0.03, 0]),
}


def shares(counts: np.ndarray) -> np.ndarray:
    """Counts as shares of their total."""
    return (counts / counts.sum()).astype(np.float32)


def updated(prior: Prior, tallies: Prior, weight: float = 1.0) -> Prior:
    """The prior once these tallies have been seen."""
    return prior | {name: prior.get(name, FIELD_HABIT) + weight * tally for name, tally in tallies.items()}


def widened(prior: Prior) -> Prior:
    """The prior for a set that someone names. A search finds the tight series; solved ones range wider and pause."""
    return prior | {name: shares(prior[name]) + extra for name, extra in _WIDER.items()}


def _size_likelihoods(sizes: np.ndarray) -> np.ndarray:
    going_on = (EXTRA_CRIMES / (1 + EXTRA_CRIMES))[:, None]
    return (1 - going_on) * going_on ** (sizes - 2)


def tally_sizes(prior: Prior, sizes: np.ndarray) -> Prior:
    """How many of these series are short, middling and long."""
    joint = prior["size"][:, None] * _size_likelihoods(np.minimum(sizes, LARGEST_SERIES))
    return {"size": (joint / joint.sum(axis=0)).sum(axis=1)}


def chance_of_another(prior: Prior, size: int) -> float:
    """The probability that a series which has reached this size has at least one more crime."""
    going_on = EXTRA_CRIMES / (1 + EXTRA_CRIMES)
    return float(shares(prior["size"] * going_on ** np.clip(size - 2, 0, LARGEST_SERIES)) @ going_on)


def log_joining_odds(prior: Prior) -> np.ndarray:
    """By a set's size, the prior log odds that it gains one more crime rather than leave it in the background."""
    series, linked, crimes = prior["share"]
    background = max(1 - linked / crimes, 0.4)
    sizes = np.arange(2, LARGEST_SERIES + 2)
    weights = series / crimes * (shares(prior["size"]) @ _size_likelihoods(sizes)) / background**sizes
    return np.diff(np.log(weights), prepend=[0.0, 0.0]).astype(np.float32)
