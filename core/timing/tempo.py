"""A series' tempo: how often it strikes, whether it is still going, and by when it may strike again."""

from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
import pandas as pd

from core.timing import parameters
from core.timing.gaps import BINS, GAP_WIDTHS_DAYS, GAPS_DAYS, blurs_of, gap_columns, gap_densities
from core.words import chance, counted, day

_DAY, _EPOCH = pd.Timedelta(days=1), date(1970, 1, 1)
_DENSITIES = gap_densities(parameters.GAP_KIND_PERCENTS / 100)


@dataclass(frozen=True)
class Tempo:
    """`chance_active` is the chance of more crimes given the silence up to `as_of`, where that date is known.

    `burst` is the crimes and days of the largest burst, if they come in bursts. `trend` is above 0 for a series that
    speeds up beyond chance, and below for one that slows down. `doubtful` counts the crimes left out for their dates.
    """

    count: int
    span_days: int
    burst: tuple[int, int] | None
    trend: int
    as_of: date | None
    silent_days: int
    chance_active: float
    next_by: date
    doubtful: int

    @property
    def quiet(self) -> bool:
        """Whether it has been silent for too long, by its own tempo."""
        return self.chance_active < parameters.QUIET_BELOW

    @property
    def words(self) -> str:
        """The rate, then the silence and what it means."""
        rate = f"{counted(self.count, 'crime')} in {counted(self.span_days, 'day')}{self._pace}."
        left_out = f" Left out: {self.doubtful} with a doubtful date." * bool(self.doubtful)
        if self.as_of is None:
            return rate + left_out
        silence = f"Nothing in the {counted(self.silent_days, 'day')} to" if self.silent_days else "Still striking on"
        more = f"{chance(self.chance_active)} chance of more to come"
        outlook = "It has probably ended" if self.chance_active < parameters.ENDED_BELOW else more
        return f"{rate} {silence} {day(self.as_of)}, when the data ends. {outlook}.{left_out}"

    @property
    def _pace(self) -> str:
        gap_days, a_day = (self.span_days - 1) / (self.count - 1), round(self.count / self.span_days)
        if not gap_days:
            return ""
        pace = f"one every {round(gap_days)} days" if gap_days >= 1.5 else f"{a_day if a_day > 1 else 'one'} a day"
        if self.burst:
            return f": about {pace}, but in bursts of up to {self.burst[0]} in {counted(self.burst[1], 'day')}"
        trend = f", and {'speeding up' if self.trend > 0 else 'slowing down'}"
        return f": about {pace}{trend if self.trend and not self.quiet else ''}"

    def forecast(self, today: date) -> str:
        """When the next crime may come, or why that cannot be said."""
        if self.quiet:
            return "No date is forecast after so long a silence."
        if self.next_by < today:
            return "These dates are too old to say when the next crime may come."
        return f"If it goes on, the next crime is {parameters.FORECAST_SHARE:.0%} likely by {day(self.next_by)}."


def span_days(crimes: pd.DataFrame) -> int:
    """Calendar days from the first crime to the last, both counted."""
    return (crimes["occurred_to"].max().date() - crimes["occurred_from"].min().date()).days + 1


def tempo_of(crimes: pd.DataFrame, as_of: date | None = None) -> Tempo | None:
    """From `occurred_from` and `occurred_to`, of crimes with a place or without. None for fewer than two dates."""
    dated = crimes[["occurred_from", "occurred_to"]].dropna()
    near_enough = (dated["occurred_to"] - dated["occurred_from"]).dt.days <= parameters.LONGEST_WINDOW_DAYS
    crimes = dated[near_enough & (dated["occurred_from"].dt.date <= (as_of or date.max))]
    if len(crimes) < 2:
        return None
    windows = crimes["occurred_to"] - crimes["occurred_from"]
    middles = ((crimes["occurred_from"] + windows / 2 - pd.Timestamp(0)) / _DAY).to_numpy()
    order = np.lexsort((windows, middles))
    crimes, gaps_days, window_days = crimes.iloc[order], np.diff(middles[order]), (windows / _DAY).to_numpy()[order]
    silent_days = max((as_of - crimes["occurred_to"].max().date()).days, 0) if as_of else 0
    # The data's last day is over, so a wait that would have ended within it is ruled out.
    waited_days = _day_after(as_of) - middles.max() if as_of else 0
    active, to_come = _outlook(gaps_days, window_days, waited_days)
    wait_days = max(np.interp(parameters.FORECAST_SHARE * to_come.sum(), to_come.cumsum(), GAPS_DAYS), waited_days)
    # Two crimes known only to the month are ten days apart, not none.
    apart_days = np.maximum(gaps_days, (window_days[1:] + window_days[:-1]) / 6)
    pace = len(crimes), span_days(crimes), _largest_burst(crimes, apart_days), _trend(apart_days)
    next_by = _EPOCH + timedelta(days=round(middles.max() + wait_days, 6))
    return Tempo(*pace, as_of, silent_days, active, next_by, len(dated) - len(crimes))


def chance_active(middle_days: np.ndarray, window_days: np.ndarray, as_of: date) -> float:
    """`Tempo.chance_active` alone, for many series at a time. Days count from 1970."""
    dated = np.flatnonzero(
        (window_days < parameters.LONGEST_WINDOW_DAYS + 1) & (middle_days - window_days / 2 < _day_after(as_of))
    )
    if len(dated) < 2:
        return 0.0
    dated = dated[np.lexsort((window_days[dated], middle_days[dated]))]
    return _outlook(np.diff(middle_days[dated]), window_days[dated], _day_after(as_of) - middle_days[dated[-1]])[0]


def _day_after(when: date) -> int:
    return (when - _EPOCH).days + 1


def _outlook(gaps_days: np.ndarray, window_days: np.ndarray, waited_days: float) -> tuple[float, np.ndarray]:
    """The chance of another crime, and the probability of each wait for it that is still possible."""
    to_come = _next_wait(gaps_days, blurs_of(window_days)) * (waited_days <= GAPS_DAYS)
    another = _chance_of_another(len(window_days))
    return float(another * to_come.sum() / (another * to_come.sum() + 1 - another)), to_come


def _next_wait(gaps_days: np.ndarray, blurs: np.ndarray) -> np.ndarray:
    """The probability of each of `GAPS_DAYS`, with each tempo weighed by the waits so far."""
    log_fit = np.log(_DENSITIES[:, gap_columns(gaps_days, np.maximum(blurs[1:], blurs[:-1]))]).sum(axis=1)
    tempos = parameters.TEMPO_SHARES * np.exp(log_fit - log_fit.max())
    mass = tempos @ _DENSITIES.reshape(len(tempos), -1, BINS)[:, blurs[-1]] * GAP_WIDTHS_DAYS
    return mass / mass.sum()


def _chance_of_another(count: int) -> float:
    going_on = parameters.EXTRA_CRIMES / (1 + parameters.EXTRA_CRIMES)
    return float(np.average(going_on, weights=parameters.LENGTH_SHARES * (going_on / going_on.max()) ** (count - 2)))


def _largest_burst(crimes: pd.DataFrame, gaps_days: np.ndarray) -> tuple[int, int] | None:
    """Crimes come in bursts if at least half of the waits, and two or more, are far shorter than the mean."""
    close = gaps_days < parameters.BURST_SHARE * gaps_days.mean()
    if close.sum() < max(len(close) / 2, 2):
        return None
    bursts = np.append(0, np.cumsum(~close))
    largest = crimes[bursts == np.bincount(bursts).argmax()]
    return len(largest), span_days(largest)


def _trend(gaps_days: np.ndarray) -> int:
    """Laplace's test: at a steady rate, the crimes between the first and the last are uniform in time."""
    if len(gaps_days) < 2 or not gaps_days.any():
        return 0
    positions = gaps_days.cumsum()[:-1] / gaps_days.sum()
    score = (positions.mean() - 0.5) * np.sqrt(12 * len(positions))
    return int(np.sign(score)) if abs(score) >= parameters.TREND_SCORE else 0
