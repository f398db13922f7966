"""When a series strikes: a chain of gaps, within one outing, at the series' own tempo, or after a lull."""

from dataclasses import dataclass

import numpy as np

from core.series.evidence.features.background import daily_rates, luck
from core.series.evidence.prior import Prior, shares
from core.series.evidence.sets import Sets, Trials, posterior
from core.timing.as_of import covered
from core.timing.gaps import DENSITIES, blurs_of, gap_columns, gap_densities


@dataclass(frozen=True, eq=False)
class DateEvidence:
    """`days` are the ascending middles of the crimes' windows, and `blurs` grade the windows' lengths."""

    days: np.ndarray
    blurs: np.ndarray
    rates: np.ndarray
    surges: np.ndarray
    days_covered: int

    @classmethod
    def build(
        cls, points_m: np.ndarray, days: np.ndarray, window_days: np.ndarray, keys: np.ndarray, own: np.ndarray
    ) -> "DateEvidence":
        """Measure how busy it was round each of the crimes that are its `own`, from the ups and downs of them all."""
        rates, surges = daily_rates(points_m, days + (luck(keys) - 0.5) * window_days)
        rates = (rates[own] * own.mean()).astype(np.float32)
        return cls(days[own], blurs_of(window_days[own]), rates, surges[own], int(np.ptp(covered(days))))

    def _gaps(self, first: np.ndarray, second: np.ndarray) -> np.ndarray:
        """The column of the density tables for each gap."""
        blurs = np.maximum(self.blurs[first], self.blurs[second])
        return gap_columns(np.abs(self.days[second] - self.days[first]), blurs)

    def tempos(self, prior: Prior, sets: Sets) -> np.ndarray:
        """The probability of each tempo, set by set."""
        gaps = self._gaps(np.roll(sets.members, 1), sets.members)
        log_fit = np.log(gap_densities(shares(prior["gaps"]))).T.take(gaps, axis=0)
        log_fit[sets.bounds[:-1]] = 0
        return posterior((sets.summing @ log_fit).T, prior["tempo"])

    def log_ratio(self, prior: Prior, trials: Trials) -> np.ndarray:
        """The series' rate at each crime's date over the background's. A crime inside the chain splits a gap."""
        densities = np.column_stack([gap_densities(shares(prior["gaps"])), np.ones(len(prior["tempo"]), np.float32)])
        (before, after), (has_before, has_after) = trials.beside(np.array([-1, 0]))
        fit = self.tempos(prior, trials.sets).take(trials.which, axis=1)
        fit *= densities.take(np.where(has_before, self._gaps(before, trials.crimes), -1), axis=1)
        fit *= densities.take(np.where(has_after, self._gaps(trials.crimes, after), -1), axis=1)
        fit /= densities.take(np.where(has_before & has_after, self._gaps(before, after), -1), axis=1)
        return np.log(fit.sum(axis=0) / self.rates[trials.crimes])

    def tally(self, prior: Prior, sets: Sets) -> Prior:
        """What these series say about tempos and sprees."""
        tempos, follows = self.tempos(prior, sets), np.flatnonzero(sets.ranks)
        gaps, usual = self._gaps(sets.members[follows - 1], sets.members[follows]), shares(prior["gaps"])
        kinds = usual[:, None, None] * DENSITIES[:, :, gaps] / gap_densities(usual)[:, gaps]
        return {"tempo": tempos.sum(axis=1), "gaps": (kinds * tempos[:, sets.owners[follows]]).sum(axis=(1, 2))}
