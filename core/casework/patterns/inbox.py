"""The inbox: what the latest import means for open series, and what it turned up."""

from dataclasses import dataclass

from core.casework.datasets import datasets
from core.casework.patterns.confirmed import Series, list_series
from core.casework.patterns.dismissals import list_dismissals
from core.casework.patterns.dossiers import crimes_of_fits, described
from core.casework.patterns.ranking import WORTH_A_LOOK
from core.casework.patterns.references import SeriesChoice, open_candidates
from core.casework.patterns.searches import Search
from core.series.dossier import Crime
from core.series.evidence.explanation import explain, fit_reports
from core.series.labels import SMALLEST_SERIES
from core.timing.tempo import Tempo

CANDIDATES_SHOWN = 6


@dataclass(frozen=True)
class Suggestion:
    """A new report that fits an open series."""

    series: Series
    crime: Crime


@dataclass(frozen=True)
class Lead:
    """A candidate to review. `is_new` when the latest import is what made it a series."""

    choice: SeriesChoice
    sentence: str
    new_reports: int
    is_new: bool


@dataclass(frozen=True)
class Inbox:
    """What needs attention. Without new reports, the leads are the best candidates of all."""

    new_reports: int
    suggestions: tuple[Suggestion, ...]
    leads: tuple[Lead, ...]
    lead_count: int
    active: tuple[tuple[Series, Tempo], ...]
    quiet: tuple[tuple[Series, Tempo], ...]


def inbox_of(search: Search) -> Inbox:
    """The inbox for a data version whose search has been run."""
    confirmed = list_series(search.workspace, search.version.dataset_id)
    dismissed = [dismissal.key for dismissal in list_dismissals(search.workspace, search.version.dataset_id)]
    return search.remembered(("inbox", confirmed, dismissed), lambda: _inbox(search, confirmed))


def _inbox(search: Search, confirmed: list[Series]) -> Inbox:
    new_ids = datasets.new_ids(search.workspace, search.version.id)
    unclaimed = set(new_ids).difference(*(series.members for series in confirmed))

    suggestions = []
    active: list[tuple[Series, Tempo]] = []
    quiet: list[tuple[Series, Tempo]] = []
    for series in confirmed:
        if series.status == "closed" or not len((description := described(search, series.members)).members):
            continue
        fits = fit_reports(description, unclaimed - series.rejected, WORTH_A_LOOK)
        suggestions += [Suggestion(series, crime) for crime in crimes_of_fits(search.incidents, fits)]
        if series.status == "active" and (tempo := description.tempo):
            (quiet if tempo.quiet and not fits else active).append((series, tempo))
    suggestions.sort(key=lambda suggestion: -(suggestion.crime.probability or 0))

    fresh = set(new_ids)
    candidates = [
        choice
        for choice in open_candidates(search)
        if (choice.confidence or 0) >= WORTH_A_LOOK and not (fresh and fresh.isdisjoint(choice.incident_ids))
    ]
    leads = []
    for choice in candidates[:CANDIDATES_SHOWN]:
        added = len(fresh.intersection(choice.incident_ids))
        sentence = explain(described(search, choice.incident_ids)).sentence
        is_new = added > 0 and len(choice.incident_ids) - added < SMALLEST_SERIES
        leads.append(Lead(choice, sentence, added, is_new))
    return Inbox(len(new_ids), tuple(suggestions), tuple(leads), len(candidates), tuple(active), tuple(quiet))
