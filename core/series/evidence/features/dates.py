"""When a series strikes: a chain of gaps, within one outing, at the series' own tempo, or after a lull."""

from dataclasses import dataclass

import numpy as np

from core.series.evidence.features.background import daily_rates
from core.series.evidence.prior import TEMPOS_DAYS, Prior, shares
from core.series.evidence.sets import Sets, Trials, posterior

# A gap is known no better than its ends. The finest blur leaves the time of day to the hours feature.
_BLURS_DAYS = np.array([0.25, 0.5, 1.2, 4, 15, 90])
_GAP_UNIT_DAYS, _BINS_PER_LOG, _BINS = 0.3, 12, 128
_GAPS_DAYS = _GAP_UNIT_DAYS * np.expm1((np.arange(_BINS) + 0.5) / _BINS_PER_LOG)


def _exponential(mean_days: np.ndarray) -> np.ndarray:
    """Densities by mean, then by blur and gap together."""
    blurred = np.hypot(mean_days[:, None, None], _BLURS_DAYS[:, None])
    return (np.exp(-np.minimum(_GAPS_DAYS / blurred, 50)) / blurred).reshape(len(mean_days), -1).astype(np.float32)


_SPREE = _exponential(np.zeros(1))
_REGULAR = 0.88 * _exponential(TEMPOS_DAYS) + 0.12 * _exponential(3 * TEMPOS_DAYS)
_LULL = np.tile(60 / (60 + _GAPS_DAYS) ** 2, len(_BLURS_DAYS)).astype(np.float32)
_KINDS = np.array(np.broadcast_arrays(_SPREE, _REGULAR, _LULL))


def _gap_densities(prior: Prior) -> np.ndarray:
    return np.einsum("k,ktg->tg", shares(prior["gaps"]), _KINDS)


@dataclass(frozen=True, eq=False)
class DateEvidence:
    """`days` are the ascending middles of the crimes' windows, and `blurs` grade the windows' lengths."""

    days: np.ndarray
    blurs: np.ndarray
    rates: np.ndarray
    in_surge: np.ndarray

    @classmethod
    def build(cls, points_m: np.ndarray, days: np.ndarray, window_days: np.ndarray) -> "DateEvidence":
        """Measure how busy it was round each crime."""
        blurs = np.searchsorted(np.sqrt(_BLURS_DAYS[1:] * _BLURS_DAYS[:-1]), window_days / 2)
        rates, in_surge = daily_rates(points_m, days, window_days)
        return cls(days, blurs.astype(np.int16), rates.astype(np.float32), in_surge)

    def _gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The column of the density tables for each gap."""
        gaps = np.abs(self.days[second] - self.days[first]).astype(np.float32)
        bins = np.minimum(np.log1p(gaps / _GAP_UNIT_DAYS) * _BINS_PER_LOG, _BINS - 1).astype(int)
        return bins + _BINS * np.maximum(self.blurs[first], self.blurs[second])

    def tempos(self, prior: Prior, sets: Sets) -> np.ndarray:
        """The probability of each tempo, set by set."""
        log_fit = np.log(_gap_densities(prior)).T.take(self._gaps(np.roll(sets.members, 1), sets.members), axis=0)
        log_fit[sets.bounds[:-1]] = 0
        return posterior((sets.summing @ log_fit).T, prior["tempo"])

    def log_ratio(self, prior: Prior, trials: Trials) -> np.ndarray:
        """The series' rate at each crime's date over the background's. A crime inside the chain splits a gap."""
        densities = np.column_stack([_gap_densities(prior), np.ones(len(TEMPOS_DAYS), np.float32)])
        (before, after), (has_before, has_after) = trials.beside(np.array([-1, 0]))
        fit = self.tempos(prior, trials.sets).take(trials.which, axis=1)
        fit *= densities.take(np.where(has_before, self._gaps(before, trials.crimes), -1), axis=1)
        fit *= densities.take(np.where(has_after, self._gaps(trials.crimes, after), -1), axis=1)
        fit /= densities.take(np.where(has_before & has_after, self._gaps(before, after), -1), axis=1)
        return np.log(fit.sum(axis=0) / self.rates[trials.crimes])

    def chance_of_silence(self, prior: Prior, crimes: np.ndarray, days: float) -> float:
        """The probability that a series which goes on waits at least this long for its next crime."""
        tempos = self.tempos(prior, Sets.of([crimes]))[:, 0]
        first = _BINS * int(self.blurs[crimes].max())
        mass = tempos @ _gap_densities(prior)[:, first : first + _BINS] * (_GAPS_DAYS + _GAP_UNIT_DAYS)
        return float(mass[days <= _GAPS_DAYS].sum() / mass.sum())

    def tally(self, prior: Prior, sets: Sets) -> Prior:
        """What these series say about tempos and sprees."""
        tempos, follows = self.tempos(prior, sets), np.flatnonzero(sets.ranks)
        gaps = self._gaps(sets.members[follows - 1], sets.members[follows])
        kinds = shares(prior["gaps"])[:, None, None] * _KINDS[:, :, gaps] / _gap_densities(prior)[:, gaps]
        return {"tempo": tempos.sum(axis=1), "gaps": (kinds * tempos[:, sets.owners[follows]]).sum(axis=(1, 2))}
