"""The last 28 days against the 28 before and the same days last year, by district."""

from dataclasses import dataclass
from datetime import date
from typing import Literal

import numpy as np
import pandas as pd
from scipy.special import bdtr, pdtr

from core.errors import InputError
from core.incidents.table import Incidents
from core.timing.as_of import dated_by_month, start_days
from core.timing.parameters import CUT_SHORT_BELOW, FALSE_ALARM_RATE, MISSED_INCIDENTS, PERIOD_DAYS, SHORTEST_HOLE_DAYS

WHOLE_AREA = "All districts"
NO_DISTRICT = "No district given"


@dataclass(frozen=True)
class Period:
    """28 days, both ends included. It is covered if the data spans it without a gap."""

    first: date
    last: date
    covered: bool


@dataclass(frozen=True)
class Comparison:
    """An earlier period's count, and whether the latest differs from it by more than Poisson noise."""

    count: int
    change: Literal["up", "down"] | None


@dataclass(frozen=True)
class DistrictTrend:
    """One district's latest count. A comparison is None where the data does not cover both periods."""

    district: str
    count: int
    previous: Comparison | None
    last_year: Comparison | None

    @property
    def flagged(self) -> bool:
        return any(comparison and comparison.change for comparison in (self.previous, self.last_year))


@dataclass(frozen=True)
class Trends:
    """The three periods, the whole area, and its districts: flagged ones first, then the busiest."""

    latest: Period
    previous: Period
    last_year: Period
    whole: DistrictTrend
    districts: tuple[DistrictTrend, ...]


def district_trends(incidents: Incidents, as_of: date) -> Trends:
    """Count incidents, placed or not, by the day their window opens, up to the last full day by `as_of`."""
    table = incidents.table
    if dated_by_month(table):
        raise InputError("Most of these incidents are dated only to the month; 28-day trends need the day.")
    days = start_days(incidents)
    end = _last_full_day(days, (as_of - date(1970, 1, 1)).days)
    year_ago = (pd.Timestamp(end, unit="D") - pd.DateOffset(years=1) - pd.Timestamp(0)).days
    ends = (end, end - PERIOD_DAYS, year_ago)
    inside = [(days > last - PERIOD_DAYS) & (days <= last) for last in ends]
    daily_rate = max(mask.sum() for mask in inside) / PERIOD_DAYS
    periods = [_period(days, last, daily_rate) for last in ends]

    districts = table["district"].fillna(NO_DISTRICT).to_numpy()
    by_district = pd.DataFrame(np.column_stack(inside)).groupby(districts).sum()
    by_district = by_district[by_district.any(axis=1)]
    names, counts = [WHOLE_AREA], by_district.sum().to_numpy()[None]
    if len(by_district) > 1:
        names, counts = [*names, *by_district.index], np.vstack([counts, by_district.to_numpy()])

    comparable = np.array([periods[0].covered and period.covered for period in periods[1:]])
    flagged = np.zeros((len(counts), 2), bool)
    flagged[:, comparable] = holm(equal_rate_p_values(counts[:, :1], counts[:, 1:][:, comparable]))
    whole, *rows = (
        DistrictTrend(name, int(row[0]), *(_compared(row[0], row[1 + i], flags[i], comparable[i]) for i in (0, 1)))
        for name, row, flags in zip(names, counts, flagged, strict=True)
    )
    rows.sort(key=lambda row: (not row.flagged, -row.count, row.district))
    return Trends(periods[0], periods[1], periods[2], whole, tuple(rows))


def equal_rate_p_values(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    """The exact two-sided test that two Poisson counts share a rate: given their sum, each is binomial at a half."""
    return np.minimum(1.0, 2 * bdtr(np.minimum(first, second), first + second, 0.5))


def holm(p_values: np.ndarray) -> np.ndarray:
    """Which tests stand under Holm's step-down correction, which holds however they depend on each other."""
    order = np.argsort(p_values, axis=None)
    stands = np.zeros(p_values.size, bool)
    stands[order] = np.logical_and.accumulate(
        p_values.ravel()[order] * np.arange(order.size, 0, -1) <= FALSE_ALARM_RATE
    )
    return stands.reshape(p_values.shape)


def _compared(latest: int, earlier: int, flagged: bool, comparable: bool) -> Comparison | None:
    if not comparable:
        return None
    return Comparison(int(earlier), ("up" if latest > earlier else "down") if flagged else None)


def _last_full_day(days: np.ndarray, end: int) -> int:
    """The day before the data's end, if the export cut that one short."""
    recent_rate = np.count_nonzero((days >= end - PERIOD_DAYS) & (days < end)) / PERIOD_DAYS
    return end - 1 if pdtr(np.count_nonzero(days == end), recent_rate) < CUT_SHORT_BELOW else end


def _period(days: np.ndarray, last: int, daily_rate: float) -> Period:
    first = last - PERIOD_DAYS + 1
    seen = np.concatenate([[first - 1], days[(days >= first) & (days <= last)], [last + 1]])
    longest_silence = np.diff(seen).max() - 1
    gap = longest_silence >= SHORTEST_HOLE_DAYS and longest_silence * daily_rate >= MISSED_INCIDENTS
    return Period(np.datetime64(first, "D").item(), np.datetime64(last, "D").item(), bool(days[0] <= first and not gap))
