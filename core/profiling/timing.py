"""When a series strikes: its hours of the week, and its tempo."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.profiling.sites import Sites
from core.words import day

WEEK_HOURS = 168
SHIFT_HOURS = 6
FORECAST_SHARE = 0.8
_A_MONDAY = np.datetime64("1970-01-05", "s")


def hour_by_weekday(sites: Sites) -> np.ndarray:
    """Each crime's weight spread evenly over its time window, by weekday (from Monday) and hour of the local clock."""
    timed = sites.take(sites.hour_known)
    start, end = (((times - _A_MONDAY) / np.timedelta64(1, "h"))[:, None] for times in (timed.starts, timed.ends))
    end = np.maximum(end, start + 1e-4)

    def spent(until: np.ndarray) -> np.ndarray:
        weeks, hours = np.divmod(until, WEEK_HOURS)
        return weeks + np.clip(hours - np.arange(WEEK_HOURS), 0, 1)

    hours = spent(end) - spent(start)
    return (timed.weights @ (hours / hours.sum(1, keepdims=True))).reshape(7, 24)


def busiest_hours(sites: Sites) -> str | None:
    """The six hours of the day that hold the most, in words. None if no hour is known."""
    by_hour = hour_by_weekday(sites).sum(0)
    if not by_hour.sum() > 0:
        return None
    shifts = by_hour[(np.arange(24)[:, None] + np.arange(SHIFT_HOURS)) % 24] / by_hour.sum()
    # Of shifts that hold as much, the one with the crimes nearest its middle.
    first = int(np.argmax(shifts @ (1 + 1e-6 * np.hanning(SHIFT_HOURS))))
    return f"{shifts[first].sum():.0%} fall between {first:02}:00 and {(first + SHIFT_HOURS) % 24:02}:00"


@dataclass(frozen=True)
class Tempo:
    """If the series goes on, its next crime has an 80% chance of coming by `next_by`.

    `trend` is "speeding up", "slowing down" or "steady".
    """

    median_gap_days: float
    last: pd.Timestamp
    next_by: pd.Timestamp
    trend: str

    def describe(self) -> str:
        """The tempo and the forecast, in words."""
        days = self.median_gap_days
        count, unit = (round(days), "day") if days >= 0.98 else (max(round(24 * days), 1), "hour")
        every = unit if count == 1 else f"{count} {unit}s"
        trend = "" if self.trend == "steady" else f", and {self.trend}"
        outlook = f"If the series goes on, the next crime is {FORECAST_SHARE:.0%} likely by {day(self.next_by)}."
        return f"About one crime every {every}{trend}. {outlook}"


def gaps_days(sites: Sites) -> np.ndarray:
    """The days from each dated crime to the next."""
    days = sites.days[sites.weights > 0]
    return np.diff(np.sort(days[~np.isnan(days)]))


def longest_likely_gap_days(gaps: np.ndarray) -> float:
    """The next gap has an 80% chance of being shorter than this, if crimes come at an unknown steady rate."""
    return float(gaps.sum() * ((1 - FORECAST_SHARE) ** (-1 / len(gaps)) - 1))


def tempo(sites: Sites) -> Tempo | None:
    """None with fewer than three dated crimes, or with all at one moment."""
    gaps = gaps_days(sites)
    if len(gaps) < 2 or not gaps.sum() > 0:
        return None
    last = pd.Timestamp(round(np.nanmax(sites.days[sites.weights > 0]) * 86_400), unit="s")
    next_by = last + pd.Timedelta(round(longest_likely_gap_days(gaps) * 86_400), "s")
    # Laplace's test: at a steady rate, the crimes between the first and the last are uniform in time.
    positions = gaps.cumsum()[:-1] / gaps.sum()
    score = (positions.mean() - 0.5) * np.sqrt(12 * len(positions))
    trend = "steady" if abs(score) < 1.96 else "speeding up" if score > 0 else "slowing down"
    return Tempo(float(np.median(gaps) or gaps.mean()), last, next_by, trend)
