"""The time of day: a series keeps tightly or loosely to some hour, or to none."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from core.series.evidence.parameters import LOOSE_H, OFF_HOURS, SMOOTHING_H, TIGHT_H, USUAL_HOURS_CRIMES
from core.series.evidence.prior import Prior, shares
from core.series.evidence.sets import Sets, Trials, blocks, posterior
from core.timing.hours import aoristic

_HOURS = np.arange(24) + 0.5
_STYLES = np.repeat([0, 1, 2], [16, 8, 1])
"""Tight, loose or none, for each habit that a series may have."""


def _bells(peaks: np.ndarray, width_hours: float) -> np.ndarray:
    apart = (_HOURS - peaks[:, None] + 12) % 24 - 12
    bells = np.exp(-0.5 * (apart / width_hours) ** 2)
    return (bells / bells.sum(axis=1, keepdims=True)).astype(np.float32)


_HABITS = np.vstack([_bells(np.arange(16) * 1.5, TIGHT_H), _bells(np.arange(8) * 3.0, LOOSE_H)])
_SMOOTHING = _bells(_HOURS, SMOOTHING_H)


@dataclass(frozen=True, eq=False)
class HourEvidence:
    """`log_fits` compares each habit with the background, crime by crime; `peaks` is each one's share of its style."""

    start_hours: np.ndarray
    window_hours: np.ndarray
    log_fits: np.ndarray
    peaks: np.ndarray

    @classmethod
    def build(cls, start_hours: np.ndarray, window_hours: np.ndarray, traits: sparse.csr_array) -> "HourEvidence":
        """A crime's background is that of its most telling trait: shops are burgled at night whoever does it."""
        known = window_hours < 24
        weights = aoristic(start_hours, window_hours) * known[:, None]
        usual = shares(weights.sum(axis=0) @ _SMOOTHING + 1)
        by_trait = np.vstack([traits.T @ weights @ _SMOOTHING, np.zeros(24)]) + USUAL_HOURS_CRIMES * usual
        by_trait /= by_trait.sum(axis=1, keepdims=True)
        order = np.argsort((by_trait * np.log(by_trait / usual)).sum(axis=1), kind="stable")
        telling = np.zeros(len(known), int)
        np.maximum.at(
            telling, np.repeat(np.arange(len(known)), np.diff(traits.indptr)), np.argsort(order)[traits.indices]
        )
        log_fits = np.zeros((len(known), len(_STYLES)), np.float32)
        for block in blocks(len(known), 50_000):
            rows = block.start + np.flatnonzero(known[block])
            background = (weights[rows] * by_trait[order[telling[rows]]]).sum(axis=1, keepdims=True)
            log_fits[rows, :-1] = np.log(OFF_HOURS + (1 - OFF_HOURS) * (weights[rows] @ _HABITS.T) / background)
        peaks = np.append(_HABITS @ usual, 1)
        return cls(start_hours, window_hours, log_fits, peaks / np.bincount(_STYLES, peaks)[_STYLES])

    def habits(self, prior: Prior, sets: Sets) -> np.ndarray:
        """The probability of each habit, set by set."""
        log_fits = sets.matrix(len(self.log_fits)) @ self.log_fits
        return posterior(log_fits.T, prior["hours"][_STYLES] * self.peaks)

    def log_ratio(self, prior: Prior, trials: Trials) -> np.ndarray:
        """How much likelier each crime's hours are in the series than in the background; 0 where unknown."""
        habits = np.ascontiguousarray(self.habits(prior, trials.sets).T).take(trials.which, axis=0)
        return np.log(np.einsum("ij,ij->i", habits, np.exp(self.log_fits.take(trials.crimes, axis=0))))

    def tally(self, prior: Prior, sets: Sets) -> Prior:
        """How many of these series keep to tight hours, loose hours and none."""
        return {"hours": np.bincount(_STYLES, self.habits(prior, sets).sum(axis=1))}
