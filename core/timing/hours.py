"""The hours at which crimes happen. Each crime's weight is spread evenly over its from-to window (aoristic)."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.timing.parameters import PEAK_LENGTHS_H
from core.words import counted

_A_MONDAY = np.datetime64("1970-01-05", "s")


def aoristic(start_hours: np.ndarray, window_hours: np.ndarray, clock_hours: int = 24) -> np.ndarray:
    """Each crime's weight of 1 spread over the hours of a day, or of a week."""
    length = np.clip(window_hours, 1 / 60, clock_hours).astype(np.float32)[:, None]
    opens = (np.arange(clock_hours, dtype=np.float32) - start_hours.astype(np.float32)[:, None]) % clock_hours
    return (np.clip(length - opens, 0, 1) + np.minimum(np.maximum(opens - (clock_hours - 1), 0), length)) / length


def _windows(crimes: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The hour of the week at which each timed crime's window opens, from Monday, and its length."""
    timed, hour = crimes[crimes["hour_known"]], np.timedelta64(1, "h")
    starts, ends = timed["occurred_from"].to_numpy(), timed["occurred_to"].to_numpy()
    return (starts - _A_MONDAY) / hour % 168, (ends - starts) / hour


def hour_by_weekday(crimes: pd.DataFrame) -> np.ndarray:
    """The crimes by weekday, from Monday, and hour of the local clock."""
    return aoristic(*_windows(crimes), 168).sum(axis=0, dtype=float).reshape(7, 24)


@dataclass(frozen=True)
class PeakHours:
    """A stretch of the clock that holds `inside` of the `timed` crimes. A window of a day or more has no hour."""

    first: int
    length: int
    inside: int
    timed: int
    untimed: int

    @property
    def name(self) -> str:
        """For example "20:00–05:00"."""
        return f"{self.first:02}:00–{(self.first + self.length) % 24:02}:00"

    def shares(self, start_hours: np.ndarray, window_hours: np.ndarray) -> np.ndarray:
        """How much of each window falls in the stretch."""
        return aoristic(start_hours, window_hours) @ ((np.arange(24) - self.first) % 24 < self.length)

    @property
    def words(self) -> str:
        """The stretch, what it holds, and how many crimes say nothing about it."""
        untimed = f"{counted(self.untimed, 'crime has', 'crimes have')} no known hour." * bool(self.untimed)
        peak = f"Peak hours {self.name}, with {self.inside} of {self.timed}{' timed' * bool(untimed)} crimes."
        return f"{peak if self.timed > 1 else ''} {untimed}".strip()


def peak_hours(crimes: pd.DataFrame) -> PeakHours:
    """The stretch that holds the most crimes beyond its even share of the day."""
    start_hours, window_hours = _windows(crimes)
    weights = aoristic(start_hours % 24, window_hours)[window_hours < 24]
    firsts, lengths = (grid.ravel() for grid in np.meshgrid(np.arange(24), PEAK_LENGTHS_H))
    position = ((np.arange(24)[:, None] - firsts) % 24 + 0.5) / lengths
    by_hour = weights.sum(axis=0, dtype=float)
    inside = by_hour @ (position < 1)
    # Of stretches that hold as much, the one with the crimes nearest its middle.
    centred = by_hour @ np.maximum(position * (1 - position), 0)
    best = np.argmax(inside - len(weights) * lengths / 24 + 1e-3 * centred)
    counts = round(inside[best]), len(weights), len(crimes) - len(weights)
    return PeakHours(int(firsts[best]), int(lengths[best]), *counts)
