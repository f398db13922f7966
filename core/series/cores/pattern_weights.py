"""One set's own λ and Δ, after the pattern-specific weights of Series Finder (Wang, Rudin, Wagner and Sevieri, 2013).

Weights fitted to a set flatter it, so its Δ is what the ordinary crimes around it rarely reach under the same weights.
"""

from dataclasses import dataclass

import numpy as np

from core.series.cores import parameters
from core.series.cores.enumeration import ROUNDING
from core.series.cores.model import CoresModel
from core.series.cores.pairs import SpaceTime
from core.series.cores.similarity import similarities

SAMPLED_MEMBERS = 50


@dataclass(frozen=True, eq=False)
class PatternWeights:
    """A set's λs and Δ, and the pairs of a member and an ordinary crime that reach that Δ all the same."""

    weights: np.ndarray
    threshold: float
    outside_links: np.ndarray


def ordinary_around(at: SpaceTime, rows: np.ndarray) -> np.ndarray:
    """The other crimes nearest a set's middle, measured in its own extent, which one stray member does not stretch."""
    metres = np.hypot(at.x_m - np.median(at.x_m[rows]), at.y_m - np.median(at.y_m[rows]))
    days = np.abs(at.day - np.median(at.day[rows]))
    radius_m = max(np.quantile(metres[rows], parameters.EXTENT_QUANTILE), at.scale_m)
    radius_days = max(np.quantile(days[rows], parameters.EXTENT_QUANTILE), at.scale_days / 2)
    remoteness = (metres / radius_m) ** 2 + (days / radius_days) ** 2
    remoteness[rows] = np.inf
    count = min(parameters.ORDINARY_CRIMES, len(remoteness) - len(rows))
    return np.argpartition(remoteness, count)[:count]


def pattern_weights(model: CoresModel, rows: np.ndarray, cohesion: np.ndarray, fellows: int) -> PatternWeights | None:
    """Weights for a set whose members are each compared with `fellows` others; None if nothing can be said."""
    ordinary = ordinary_around(model.space_time, rows)
    if len(rows) < parameters.FEWEST_TO_WEIGH or len(ordinary) < parameters.FEWEST_ORDINARY:
        return None
    sampled = rows[:: (len(rows) - 1) // SAMPLED_MEMBERS + 1]
    pairs = np.column_stack([np.repeat(sampled, len(ordinary)), np.tile(ordinary, len(sampled))])
    by_chance = similarities(model.features, *pairs.T)
    excess = cohesion - by_chance.mean(axis=0, dtype=float)
    weights = model.rule.weights * np.where(excess > ROUNDING, excess, 0)
    if not weights.any():
        return None
    weights /= weights.sum()
    gamma = by_chance @ weights
    chance = min(parameters.CHANCE_OF_A_LINK, parameters.MOST_CHANCE_LINKS / fellows)
    # Above the quantile, not on it: where many ordinary pairs tie there, matching them is no distinction.
    threshold = float(np.quantile(gamma, 1 - chance)) + ROUNDING
    return PatternWeights(weights, threshold, pairs[gamma >= threshold])
