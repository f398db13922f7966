"""The wait between two crimes of a series: within one outing, at the series' own tempo, or after a lull."""

import numpy as np

from core.timing.parameters import BLURS_DAYS, LULL_DAYS, ON_TEMPO, SLOW, TEMPOS_DAYS, TIMES_SLOWER

_UNIT_DAYS, _BINS_PER_LOG, BINS = 0.3, 12, 128
GAPS_DAYS = _UNIT_DAYS * np.expm1((np.arange(BINS) + 0.5) / _BINS_PER_LOG)
GAP_WIDTHS_DAYS = (GAPS_DAYS + _UNIT_DAYS) / _BINS_PER_LOG


def _exponential(mean_days: np.ndarray) -> np.ndarray:
    blurred = np.hypot(mean_days[:, None, None], BLURS_DAYS[:, None])
    return (np.exp(-np.minimum(GAPS_DAYS / blurred, 50)) / blurred).reshape(len(mean_days), -1).astype(np.float32)


_AT_TEMPO = ON_TEMPO * _exponential(TEMPOS_DAYS) + SLOW * _exponential(TIMES_SLOWER * TEMPOS_DAYS)
_LULL = np.tile(LULL_DAYS / (LULL_DAYS + GAPS_DAYS) ** 2, len(BLURS_DAYS)).astype(np.float32)
DENSITIES = np.array(np.broadcast_arrays(_exponential(np.zeros(1)), _AT_TEMPO, _LULL))
"""By kind of wait, then tempo, then column: each blur has a run of `BINS` columns, one for each of `GAPS_DAYS`."""


def gap_densities(kind_shares: np.ndarray) -> np.ndarray:
    """By tempo and column, with the kinds of wait mixed in these shares."""
    return np.einsum("k,ktg->tg", kind_shares, DENSITIES)


def blurs_of(window_days: np.ndarray) -> np.ndarray:
    """Which of `BLURS_DAYS` suits a crime with a from-to window this long."""
    return np.searchsorted(np.sqrt(BLURS_DAYS[1:] * BLURS_DAYS[:-1]), window_days / 2).astype(np.int16)


def gap_columns(gaps_days: np.ndarray, blurs: np.ndarray) -> np.ndarray:
    """The column for each wait."""
    bins = np.log1p(gaps_days.astype(np.float32) / _UNIT_DAYS) * _BINS_PER_LOG
    return np.minimum(bins, BINS - 1).astype(int) + BINS * blurs
