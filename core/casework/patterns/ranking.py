"""The list that an analyst works down: candidates to review, confirmed series, and dismissed ones."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from itertools import count

import numpy as np
import pandas as pd

from core.casework.datasets import datasets
from core.casework.datasets.datasets import Version
from core.casework.patterns.references import (
    SeriesChoice,
    additions_to,
    confirmed_choices,
    dismissed_choices,
    open_candidates,
)
from core.casework.patterns.searches import Search
from core.incidents.values import fold
from core.series.attention import Glance, glances
from core.series.candidates import Candidate
from core.series.detection import series_table
from core.series.pattern_types import ONE_OFFENDER, STRONG, WORTH_A_LOOK, is_strong, strength_of
from core.storage.cache import cached
from core.storage.workspace import Workspace
from core.words import counted

DECISIONS = {"review": "To review", "confirmed": "Confirmed", "dismissed": "Dismissed"}
ORDERS = {"attention": "By attention", "likely": "Surest first", "recent": "Latest first"}
PERIODS = {"active": "Active", "7": "Last 7 days", "28": "Last 28 days", "90": "Last 90 days", "any": "Any date"}
_ALWAYS_LISTED = 5


@dataclass(frozen=True)
class Entry:
    """A pattern in the list. It has no `glance` if none of its crimes is in the data any more."""

    choice: SeriesChoice
    glance: Glance | None

    @property
    def active(self) -> bool:
        series = self.choice.series
        return bool(self.glance and self.glance.active and (series is None or series.status == "active"))

    @property
    def attention(self) -> tuple[bool, float]:
        sureness = 1 if self.choice.series else self.choice.sureness or 0
        return self.glance.attention(sureness) if self.glance and self.active else (False, sureness)

    @property
    def is_faint(self) -> bool:
        """Whether it is an undecided candidate that is very probably chance."""
        choice = self.choice
        return bool(choice.membership) and (choice.sureness or 0) < WORTH_A_LOOK and not choice.standing.is_dismissed


@dataclass(frozen=True)
class PatternFilter:
    """A pattern must meet every part that is set. One `within` some incidents has at least one of them."""

    period: str = "any"
    offence_group: str = ""
    pattern_type: str = ""
    text: str = ""
    within: frozenset[str] | None = None

    def keeps(self, entry: Entry, as_of: date) -> bool:
        choice, glance = entry.choice, entry.glance
        if self.period.isdecimal() and not (glance and (as_of - glance.last.date()).days < int(self.period)):
            return False
        seen = [glance.place, glance.offence, glance.addresses] if glance else []
        said = self.text and fold(" ".join([choice.title, *seen, *choice.incident_ids]))
        return (
            (self.period != "active" or entry.active)
            and self.offence_group in ("", glance and glance.offence_group)
            and self.pattern_type in ("", choice.pattern_type)
            and all(word in said for word in fold(self.text).split())
            and (self.within is None or not self.within.isdisjoint(choice.incident_ids))
        )


def candidate_glances(search: Search) -> dict[tuple[str, ...], Glance | None]:
    """By each candidate's incident ids."""

    def looked() -> dict[tuple[str, ...], Glance | None]:
        sets = [each.incident_ids for each in search.candidates]
        return dict(zip(sets, _glances(search, sets), strict=True))

    source = search.last_run.id if search.is_trial and search.last_run else search.register.id
    return cached(search.workspace, search.version.dataset_id, ("glances", search.version.id, source), looked)


def _glances(search: Search, sets: Sequence[Sequence[str]]) -> list[Glance | None]:
    return (
        glances(search.incidents, sets, datasets.as_of(search.workspace, search.version.id), search.grouping)
        if sets
        else []
    )


def entries_of(search: Search, choices: Sequence[SeriesChoice], order: str = "attention") -> list[Entry]:
    """In one of the `ORDERS`."""
    known = candidate_glances(search)
    others = [each.incident_ids for each in choices if each.incident_ids not in known]
    known = known | dict(zip(others, _glances(search, others), strict=True))
    entries = [Entry(each, known[each.incident_ids]) for each in choices]
    match order:
        case "likely":
            return sorted(entries, key=lambda entry: entry.choice.sureness or 0, reverse=True)
        case "recent":
            return sorted(
                entries, key=lambda entry: entry.glance.last.timetuple() if entry.glance else (), reverse=True
            )
    return sorted(entries, key=lambda entry: entry.attention, reverse=True)


def entries_with(search: Search, decision: str, order: str = "attention") -> list[Entry]:
    """The patterns with one of the `DECISIONS`."""
    if decision == "confirmed":
        return entries_of(search, confirmed_choices(search.workspace, search.version.dataset_id), order)
    return entries_of(search, dismissed_choices(search) if decision == "dismissed" else open_candidates(search), order)


def worth_listing(entries: list[Entry]) -> list[Entry]:
    """Without the long tail of faint candidates, unless there is little else."""
    firm = [entry for entry in entries if not entry.is_faint]
    return firm or entries[:_ALWAYS_LISTED]


def _distinct(to_review: list[Entry]) -> list[Entry]:
    """The candidates to review that are not mere additions to a confirmed series."""
    return [entry for entry in to_review if not entry.choice.standing.holds]


def series_choices(workspace: Workspace, version: Version, candidates: int = 100) -> list[SeriesChoice]:
    """The confirmed series, then the first of the candidates."""
    leading = (
        worth_listing(_distinct(entries_with(Search(workspace, version), "review")))[:candidates] if candidates else []
    )
    return [*confirmed_choices(workspace, version.dataset_id), *(entry.choice for entry in leading)]


def patterns_table(search: Search) -> pd.DataFrame:
    """SERIES.csv for a dataset: its confirmed patterns and undecided candidates, in the order of the list."""
    to_review = entries_with(search, "review")
    entries = [*entries_with(search, "confirmed"), *sorted(_distinct(to_review), key=lambda entry: entry.is_faint)]
    unused = count(max((entry.choice.number or 0 for entry in entries), default=0) + 1)
    holding = [entry.choice for entry in to_review if entry.choice.standing.holds]
    numbered, facts = [], []
    for entry in entries:
        choice, glance = entry.choice, entry.glance
        numbered.append((choice.number or next(unused), choice.candidate or _as_candidate(search, choice)))
        strength = strength_of(choice.sureness) if choice.sureness is not None and choice.is_probability else None
        status = choice.series.status if choice.series else "candidate"
        facts.append(
            (
                status,
                strength,
                choice.sureness if strength else None,
                entry.active,
                glance and glance.place,
                glance and glance.last.date(),
                " ".join(additions_to(choice.series, holding)) if choice.series else None,
            )
        )
    about = pd.DataFrame(
        facts,
        [number for number, _ in numbered],
        ["status", "strength", "probability", "active", "place", "last_date", "suggested"],
    )
    return series_table(numbered, datasets.load_all(search.workspace, search.version.id)).join(about, on="series_id")


def _as_candidate(search: Search, choice: SeriesChoice) -> Candidate:
    incidents = datasets.load_all(search.workspace, search.version.id)
    in_order = dict.fromkeys([*incidents.ids[incidents.rows_among(choice.incident_ids)], *choice.incident_ids])
    confidence = choice.sureness if choice.pattern_type in ONE_OFFENDER else None
    return Candidate(
        tuple(in_order), np.nan if confidence is None else confidence, (), choice.name, "", choice.pattern_type
    )


def chance_words(search: Search) -> str:
    """How many strong series the search has found, against how many chance alone would give."""
    if search.is_trial:
        return "This method ranks its candidates; it cannot say how likely one is."
    strong = sum(is_strong(each.confidence) for each in search.candidates)
    lessons = [group.lessons for group in search.register.groups.values()]
    expected = sum(each.by_chance for each in lessons if each.trust >= STRONG)
    if not strong:
        doubted = any(each.trust < 1 for each in lessons)
        return "No series is strong" + (": the same crimes, shuffled, give about as many." if doubted else ".")
    by_chance = "fewer than one" if expected < 1 else f"about {expected:,.0f}"
    return f"Of all dates, {counted(strong, 'series', 'series')} came out strong. Chance alone would give {by_chance}."


def left_out_words(search: Search) -> str:
    return search.remembered(("left out",), lambda: search.grouping.left_out_words(search.incidents))
