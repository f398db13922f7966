"""The inbox: reports that fit open series, and candidates to review. Each stays until it is decided."""

from dataclasses import dataclass

from core.casework.datasets import datasets
from core.casework.patterns.confirmed import Series, list_series
from core.casework.patterns.dossiers import crimes_of_fits, described
from core.casework.patterns.ranking import Entry, entries_with
from core.casework.patterns.searches import Search
from core.series.dossier import Crime
from core.series.evidence.description import Description
from core.series.evidence.explanation import fit_reports, matching_reports
from core.series.pattern_types import ONE_OFFENDER, WORTH_A_LOOK
from core.series.register import Development
from core.timing.tempo import Tempo

_OFFERED = "suggestions"


@dataclass(frozen=True)
class Suggestion:
    """A report that fits an open series."""

    series: Series
    crime: Crime

    @property
    def is_scored(self) -> bool:
        """The crime's probability is of sharing an offender, which says nothing of a hot place or the like."""
        return self.series.pattern in ONE_OFFENDER


@dataclass(frozen=True)
class Lead:
    """A candidate to review, with the latest `news` that reports have brought it, if any have."""

    entry: Entry
    news: Development | None


@dataclass(frozen=True)
class Inbox:
    """What needs attention. The leads are candidates that are or were active, and all that an import has changed."""

    new_reports: int
    suggestions: tuple[Suggestion, ...]
    leads: tuple[Lead, ...]
    active: tuple[tuple[Series, Tempo], ...]
    quiet: tuple[tuple[Series, Tempo], ...]


def inbox_of(search: Search) -> Inbox:
    """The inbox for a data version whose search has been run."""
    _ = search.models
    confirmed, entries = list_series(search.workspace, search.version.dataset_id), entries_with(search, "review")
    leads, additions = [], {series.id: set[str]() for series in confirmed}
    for entry in entries:
        if not entry.is_faint and (holds := entry.choice.standing.holds):
            additions[holds.id].update(entry.choice.standing.additions)
        elif entry.choice.number and not entry.choice.standing.holds:
            history = search.register.by_number[entry.choice.number].history
            news = [step for step in history if not step.afresh]
            was_a_lead = any(step.sureness >= WORTH_A_LOOK and (step.active or not step.afresh) for step in history)
            if was_a_lead or (entry.active and not entry.is_faint):
                leads.append(Lead(entry, news[-1] if news else None))
    casework = search.remembered(("casework", confirmed, additions), lambda: _casework(search, confirmed, additions))
    return Inbox(len(datasets.new_ids(search.workspace, search.version.id)), casework[0], tuple(leads), *casework[1:])


def _casework(
    search: Search, confirmed: list[Series], additions: dict[str, set[str]]
) -> tuple[tuple[Suggestion, ...], tuple[tuple[Series, Tempo], ...], tuple[tuple[Series, Tempo], ...]]:
    suggestions, claimed = [], set[str]().union(*(series.members for series in confirmed))
    active: list[tuple[Series, Tempo]] = []
    quiet: list[tuple[Series, Tempo]] = []
    for series in confirmed:
        if series.status == "closed" or not len((description := described(search, series.members)).members):
            continue
        offered = _offered(search, series, description, additions[series.id]) - claimed - series.rejected
        fits = fit_reports(description, offered)
        suggestions += [Suggestion(series, crime) for crime in crimes_of_fits(search.incidents, fits)]
        if series.status == "active" and (tempo := description.tempo):
            (quiet if tempo.quiet and not fits else active).append((series, tempo))
    suggestions.sort(key=lambda suggestion: -(suggestion.crime.probability or 0))
    return tuple(suggestions), tuple(active), tuple(quiet)


def _offered(search: Search, series: Series, description: Description, additions: set[str]) -> set[str]:
    """Every report that has been suggested for a series, after a look at all that came since the last one."""
    workspace, version, name = search.workspace, search.version, f"{_OFFERED}: {series.id}"
    stored = workspace.document(version.dataset_id, name)
    if stored is None:
        then = [
            each for each in datasets.versions(workspace, version.dataset_id) if each.created_at <= series.created_at
        ]
        stored = {"since": then[0].previous or then[0].number if then else 1, "ids": []}
    reports = datasets.changed_since(workspace, version, stored["since"])
    offered = {*stored["ids"], *additions, *matching_reports(description, reports)}
    # The latest import is looked at again each time, since the series may have been edited.
    now = {"since": max(version.previous, stored["since"]), "ids": sorted(offered)}
    if now != stored and not workspace.read_only:
        workspace.set_document(version.dataset_id, name, now)
    return offered
