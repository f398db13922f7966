"""The list that an analyst works down: candidates to review, confirmed series, and dismissed ones."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
import pandas as pd

from core.casework.datasets import datasets
from core.casework.patterns.dismissals import list_dismissals
from core.casework.patterns.references import SeriesChoice, choice_of_dismissal, confirmed_choices, open_candidates
from core.casework.patterns.searches import Search
from core.series.evidence.model import expected_by_chance
from core.words import counted

DECISIONS = {"review": "To review", "confirmed": "Confirmed", "dismissed": "Dismissed"}
ORDERS = {"likely": "Most likely first", "recent": "Most recent first"}
WORTH_A_LOOK = 0.2
LIKELY = 0.5
CONFIDENT = 0.8
_ALWAYS_LISTED = 10


@dataclass(frozen=True)
class Entry:
    """A series in the list, with the dates of its first and last crimes if they are in the data."""

    choice: SeriesChoice
    first: datetime | None
    last: datetime | None


def choices_with(search: Search, decision: str) -> list[SeriesChoice]:
    """The series with one of the `DECISIONS`."""
    workspace, dataset_id = search.workspace, search.version.dataset_id
    if decision == "confirmed":
        return confirmed_choices(workspace, dataset_id)
    if decision == "dismissed":
        return [choice_of_dismissal(dismissal) for dismissal in list_dismissals(workspace, dataset_id)]
    return open_candidates(search)


def worth_listing(choices: list[SeriesChoice]) -> list[SeriesChoice]:
    """Without the long tail of candidates that are very probably chance. The best few always show."""
    return [
        choice
        for place, choice in enumerate(choices)
        if place < _ALWAYS_LISTED or not choice.membership or (choice.confidence or 0) >= WORTH_A_LOOK
    ]


def ranked(search: Search, choices: list[SeriesChoice], order: str, most: int) -> list[Entry]:
    """The first `most` of these series in this order."""
    choices = choices if order == "recent" else choices[:most]
    incidents = datasets.load(search.workspace, search.version.id)
    rows = incidents.ids.get_indexer([each for choice in choices for each in choice.incident_ids])
    owners = np.repeat(np.arange(len(choices)), [len(choice.incident_ids) for choice in choices])
    times = incidents.table["occurred_from"].iloc[rows[rows >= 0]].groupby(owners[rows >= 0]).agg(["min", "max"])
    times = times.reindex(range(len(choices)))
    if order == "recent":
        times = times.sort_values("max", ascending=False, kind="stable")
    return [
        Entry(choices[place], *((None, None) if pd.isna(first) else (first, last)))
        for place, first, last in times.head(most).itertuples()
    ]


def chance_words(search: Search) -> str:
    """How many confident candidates there are, against how many chance alone would give."""
    candidates = search.models.run.candidates
    if search.settings.method != "evidence":
        return f"{counted(len(candidates), 'candidate')}. This method ranks them; it cannot say how likely one is."
    confident = sum(candidate.confidence >= CONFIDENT for candidate in candidates)
    expected = expected_by_chance(search.models.evidence, CONFIDENT)
    by_chance = "fewer than one" if expected < 1 else f"about {expected:,.0f}"
    return f"{counted(confident, 'candidate')} at {CONFIDENT:.0%} or more. Chance alone would give {by_chance}."
