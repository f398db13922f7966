"""How early series are caught: the reports are fed in order of time through the search that follows an import."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.incidents.table import Incidents
from core.progress import Progress, silent
from core.series.candidates import Candidate
from core.series.detection import in_turn
from core.series.evaluation.tally import series_by_id, series_listed
from core.series.evidence.following import search_afresh, search_changes
from core.series.evidence.parameters import DEFAULT_PRIOR
from core.series.evidence.search import GroupSearch, Lessons
from core.series.labels import SMALLEST_SERIES, series_codes
from core.series.offence_groups import Grouping, OffenceGroup, group_named
from core.series.register import Registered, revised
from core.words import counted

EARLY = 5
"""The aim is to catch half of the series that get this far by this crime."""
MOST_FOLLOWED = 60
"""Each series that is followed costs a few searches."""


@dataclass(frozen=True)
class Catch:
    """A series of `size` crimes, which had had `crime` of them when it was first listed. None if it never was."""

    size: int
    crime: int | None


@dataclass(frozen=True)
class Replay:
    """The catches of the series that were followed, out of `series_count`."""

    catches: tuple[Catch, ...]
    series_count: int
    feed_count: int

    @property
    def long(self) -> list[Catch]:
        """The series that had a fifth crime."""
        return [each for each in self.catches if each.size >= EARLY]

    def caught_by(self, crime: float) -> int:
        """How many of the long series."""
        return sum(each.crime is not None and each.crime <= crime for each in self.long)

    def verdict(self, kind: str) -> str:
        """In a sentence or two. `kind` is "known" or "planted"."""
        long, short = len(self.long), [each for each in self.catches if each.size < EARLY]
        early, ever, sentences = self.caught_by(EARLY), self.caught_by(np.inf), []
        if long:
            sentences.append(
                f"Of {long:,} {kind} series of five or more crimes, the search caught {early:,} ({early / long:.0%}) "
                f"by their fifth crime and {ever - early:,} later, and missed {long - ever:,}."
            )
        if short:
            caught = sum(each.crime is not None for each in short)
            sentences.append(f"It caught {caught:,} of {counted(len(short), 'series', 'series')} of three or four.")
        return " ".join(sentences)


class _FedGroup:
    """One group's register, kept as imports keep it. No label teaches it."""

    def __init__(self, members: Incidents, group: OffenceGroup, dataset: Incidents) -> None:
        self._members, self._group, self._dataset = members, group, dataset
        self._fed = np.zeros(len(members), bool)
        self._entries: list[Registered] = []
        self._lessons: Lessons | None = None

    @property
    def live(self) -> list[Candidate]:
        return [each.candidate for each in self._entries if each.is_live]

    def feed(self, reported: np.ndarray, version: int) -> None:
        """Import those of the `reported` rows that are new."""
        so_far, new = self._members.take(reported), self._members.ids[reported & ~self._fed].tolist()
        until_now = self._dataset.table["occurred_to"] <= so_far.table["occurred_to"].max()
        search = GroupSearch(so_far, self._group, self._dataset.take(until_now.to_numpy()))
        if self._lessons is None:
            found = search_afresh(search, DEFAULT_PRIOR)
        else:
            found = search_changes(search, new, self.live, self._lessons, lambda: DEFAULT_PRIOR)
        lapsed = {each.number for each in self._entries if each.is_live and found.lapses(each.candidate)}
        self._entries = revised(self._entries, found.candidates, lapsed, version, len(self._entries) + 1)
        self._fed, self._lessons = reported, found.lessons


def replay(
    incidents: Incidents, grouping: Grouping, progress: Progress = silent, most: int | None = MOST_FOLLOWED
) -> Replay:
    """Follow up to `most` of the labelled series in searched offences, spread evenly through time.

    A group is fed on each day that an uncaught series strikes in it, from its third crime, with all the reports since
    the last feed. That counts crimes as finely as a daily import would, in far fewer searches.
    """
    incidents = grouping.without_left_out(incidents).located()
    known, codes, days = series_by_id(incidents), series_codes(incidents), _report_days(incidents)
    every = pd.unique(codes[codes >= 0])
    followed = every[np.linspace(0, len(every) - 1, min(most or len(every), len(every))).round().astype(int)]
    days_of = {code: np.sort(days[codes == code]) for code in followed.tolist()}
    caught_on: dict[int, np.datetime64] = {}
    feed_count = 0
    for name, members, step in in_turn(grouping.searched(incidents), progress):
        group, own_days = _FedGroup(members, group_named(name), incidents), _report_days(members)
        for day, striking in _strikes(own_days, members.ids.map(known).to_numpy(), days_of):
            reported = own_days <= day
            # A series that spans groups may have been caught in another, but later than this.
            waiting = {code for code in days_of if code not in caught_on or caught_on[code] > day}
            if striking & waiting and reported.sum() >= SMALLEST_SERIES:
                step(reported.mean(), "Feeding the reports in order")
                group.feed(reported, feed_count := feed_count + 1)
                caught_on |= dict.fromkeys(series_listed(group.live, known) & waiting, day)
    catches = (
        Catch(len(dates), int((dates <= caught_on[code]).sum()) if code in caught_on else None)
        for code, dates in days_of.items()
    )
    return Replay(tuple(catches), len(every), feed_count)


def _report_days(incidents: Incidents) -> np.ndarray:
    """A crime is not known until its window of time has ended."""
    return incidents.table["occurred_to"].to_numpy().astype("datetime64[D]")


def _strikes(
    days: np.ndarray, codes: np.ndarray, days_of: dict[int, np.ndarray]
) -> Iterator[tuple[np.datetime64, set[int]]]:
    """Each day on which followed series have a third or later crime among these rows, and those series."""
    rows = np.flatnonzero(np.isin(codes, list(days_of)))
    for day in np.unique(days[rows]):
        striking = {int(code) for code in codes[rows[days[rows] == day]]}
        yield day, {code for code in striking if days_of[code][SMALLEST_SERIES - 1] <= day}
