"""One group's candidates from one import to the next."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from itertools import compress
from typing import NamedTuple

import numpy as np

from core.incidents.table import Incidents
from core.progress import Progress, part_of, silent
from core.series.candidates import Candidate
from core.series.evidence.parameters import BACKGROUND_CRIMES, RELEARN_GROWTH
from core.series.evidence.prior import Prior
from core.series.evidence.search import GroupSearch, Lessons
from core.series.pattern_types import is_strong


class Found(NamedTuple):
    """Candidates to enter, and the `unsettled` incidents, which have changed or gone."""

    candidates: list[Candidate]
    unsettled: set[str]
    lessons: Lessons

    def lapses(self, held: Candidate) -> bool:
        """Whether it stands only if one of the found continues it."""
        return not self.unsettled.isdisjoint(held.incident_ids)


def search_afresh(search: GroupSearch, anchor: Prior, progress: Progress = silent) -> Found:
    """Search all the located incidents of a group."""
    candidates, lessons = search.whole(anchor, part_of(progress, 0, 0.8))
    progress(0.8, "Seeing what chance alone gives")
    return _against_chance(search, Found(candidates, set(), lessons), ())


def search_changes(
    search: GroupSearch,
    changed: Collection[str],
    held: Sequence[Candidate],
    lessons: Lessons,
    anchor: Callable[[], Prior],
) -> Found:
    """Search what the `changed` incidents can bear on."""
    incidents, members = search.incidents, [each for candidate in held for each in candidate.incident_ids]
    found = Found([], {*changed, *np.array(members, object)[incidents.ids.get_indexer(members) < 0]}, lessons)
    seeds = incidents.rows_among({*changed}.union(*(each.incident_ids for each in held if found.lapses(each))))
    if not len(seeds):
        return found
    if len(incidents) >= RELEARN_GROWTH * lessons.incident_count:
        candidates, lessons = search.around(incidents.ids[seeds], held, anchor(), relearn=True)
        return _against_chance(search, found._replace(candidates=candidates, lessons=lessons), held)
    spans = _spans(incidents, held)
    for start, stop, some in _periods(seeds, spans, len(incidents)):
        search = replace(search, incidents=incidents.take(np.arange(start, stop)))
        partly_outside = compress(held, (spans[0] < start) | (spans[1] >= stop))
        untouchable = {each for candidate in (*found.candidates, *partly_outside) for each in candidate.incident_ids}
        candidates = search.around(incidents.ids[some], held, lessons.prior)[0]
        found.candidates.extend(each for each in candidates if untouchable.isdisjoint(each.incident_ids))
    return _against_chance(search, found, held)


def _spans(incidents: Incidents, held: Sequence[Candidate]) -> np.ndarray:
    """Each candidate's first and last row, among the members that are still here."""
    rows = incidents.ids.get_indexer([each for candidate in held for each in candidate.incident_ids])
    owners = np.repeat(np.arange(len(held)), [len(each.incident_ids) for each in held])[rows >= 0]
    first, last = np.full(len(held), len(incidents)), np.full(len(held), -1)
    np.minimum.at(first, owners, rows[rows >= 0])
    np.maximum.at(last, owners, rows[rows >= 0])
    return np.array([first, last])


def _periods(seeds: np.ndarray, spans: np.ndarray, count: int) -> Iterator[tuple[int, int, np.ndarray]]:
    """Runs of rows that are background enough, latest first, each with the seeds that lie well inside it.

    A run is stretched to hold the whole of any candidate that reaches into it.
    """
    margin = BACKGROUND_CRIMES // 3
    while len(seeds):
        stop = min(max(seeds[-1] + margin, BACKGROUND_CRIMES), count)
        start = max(stop - BACKGROUND_CRIMES, 0)
        earliest = start and start + margin
        first, last = spans[:, (spans[1] >= earliest - margin // 2) & (spans[0] < stop)]
        yield first.min(initial=start), last.max(initial=stop - 1) + 1, seeds[seeds >= earliest]
        seeds = seeds[seeds < earliest]


def _against_chance(search: GroupSearch, found: Found, held: Sequence[Candidate]) -> Found:
    """The candidates with their confidences scaled by the group's trust, which the first strong one has measured."""
    lessons = found.lessons
    if not lessons.found and any(is_strong(each.confidence) for each in found.candidates):
        entered = {each for candidate in found.candidates for each in candidate.incident_ids}
        standing = [*found.candidates, *(each for each in held if entered.isdisjoint(each.incident_ids))]
        strong = sum(is_strong(each.confidence) for each in standing)
        lessons = replace(lessons, by_chance=search.strong_by_chance(lessons.prior, strong), found=strong)
    candidates = [replace(each, confidence=round(lessons.trust * each.confidence, 4)) for each in found.candidates]
    return Found(candidates, found.unsettled, lessons)
