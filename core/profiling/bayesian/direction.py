"""A favoured direction: many offenders work one side of their base, which then lies off the middle of the crimes."""

import numpy as np

# Von Mises concentrations of the trips' headings, and their shares among offenders who favour a direction.
CONCENTRATIONS = np.array([0.8, 2.0, 5.0])
SHARES = np.array([0.62, 0.3, 0.08])


def direction_odds(headings: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """For each anchor, how much likelier the trips' unit headings are with some favoured direction than with none.

    Integrating over the direction leaves I₀(κR) / I₀(κ)ⁿ, where R is the length of the n headings' sum.
    """
    lengths = np.linspace(0, weights.sum() + 1e-9, 48)
    log_odds = _log_bessel(np.outer(lengths, CONCENTRATIONS)) - weights.sum() * _log_bessel(CONCENTRATIONS)
    mixed = np.logaddexp.reduce(log_odds + np.log(SHARES), axis=1)
    return np.exp(np.interp(np.hypot(*(weights.astype(np.float32) @ headings)), lengths, mixed))


def _log_bessel(x: np.ndarray) -> np.ndarray:
    """log I₀ by the midpoint rule on its integral, which cannot overflow."""
    return x + np.log(np.exp(x[..., None] * (np.cos((np.arange(24) + 0.5) * np.pi / 24) - 1)).mean(-1))
