"""Whether a series' forecast date and its chance of more crimes mean what they say, on series with known members."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure
from core.timing.parameters import ENDED_BELOW, QUIET_BELOW
from core.timing.tempo import tempo_of
from throughline import read_incidents

CASES = {"israel": "real solved burglaries", "county": "simulated", "city": "simulated"}
FEWEST = 3
FOLLOWED_FOR = pd.Timedelta(days=60)
"""A series is judged only on dates this long before its file ends, so that a next crime has time to show."""


def measure(shared: Path | None) -> Iterator[Figure]:
    """Each series is judged at each crime from its third, and on each Sunday for a year after that one."""
    for case, kind in CASES.items() if shared else ():
        folder = Path(shared or "") / "benchmarks/series"
        truth = pd.read_csv(folder / f"{case}_truth.csv", dtype="str").dropna()
        incidents = read_incidents(folder / f"{case}.csv").to_frame()
        last = incidents["occurred_from"].max() - FOLLOWED_FOR
        series = [crimes for _, crimes in incidents.merge(truth).groupby(truth.columns[1]) if len(crimes) >= FEWEST]
        data = f"{case}, {kind}"
        on_time = [each for crimes in series for each in _forecasts(crimes, last)]
        yield Figure("Next crime by the 80% date", data, f"{np.mean(on_time):.0%} of {len(on_time):,}", target="80%")
        stated, more = np.array([each for crimes in series for each in _outlooks(crimes, last)]).T
        bands = {"ended": stated < ENDED_BELOW, "quiet": (stated >= ENDED_BELOW) & (stated < QUIET_BELOW)}
        measured = (
            f"{name} {more[band].mean():.0%} (stated {stated[band].mean():.0%})"
            for name, band in (bands | {"active": stated >= QUIET_BELOW}).items()
        )
        yield Figure("Series that struck again", data, "; ".join(measured))


def _forecasts(crimes: pd.DataFrame, last: pd.Timestamp) -> Iterator[bool]:
    """As on the map page: the data ends on the day of a crime, and the next is on a later day."""
    days = crimes["occurred_from"].dt.normalize()
    for day in days[days <= last].unique():
        known, later = crimes[days <= day], days[days > day]
        if len(known) >= FEWEST and len(later) and (tempo := tempo_of(known, day.date())):
            yield later.min().date() <= tempo.next_by


def _outlooks(crimes: pd.DataFrame, last: pd.Timestamp) -> Iterator[tuple[float, bool]]:
    days = crimes["occurred_from"].dt.normalize()
    for sunday in pd.date_range(days.iloc[FEWEST - 1], last, freq="W")[:52]:
        if tempo := tempo_of(crimes[days <= sunday], sunday.date()):
            yield tempo.chance_active, bool((days > sunday).any())
