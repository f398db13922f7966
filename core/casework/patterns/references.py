"""The pattern that an address names: a confirmed one, a candidate, or crimes that an analyst selected."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.casework.datasets.selections import selected_ids
from core.casework.patterns.confirmed import Series, list_series
from core.casework.patterns.decisions import UNDECIDED, Decisions, Standing
from core.casework.patterns.dismissals import Dismissal
from core.casework.patterns.searches import Search, earlier_candidate
from core.errors import InputError
from core.series.candidates import Candidate
from core.series.pattern_types import ONE_OFFENDER
from core.storage.workspace import Workspace

_SELECTION = "selection-"


@dataclass(frozen=True)
class SeriesChoice:
    """Crimes to look at together: a confirmed `series`, a `candidate` with its `standing`, or neither."""

    reference: str
    title: str
    incident_ids: tuple[str, ...]
    number: int | None = None
    series: Series | None = None
    candidate: Candidate | None = None
    standing: Standing = UNDECIDED

    @property
    def is_selection(self) -> bool:
        """Whether an analyst put it together and has not confirmed it."""
        return self.reference.startswith(_SELECTION)

    @property
    def name(self) -> str:
        return self.series.name if self.series else self.candidate.name if self.candidate else ""

    @property
    def pattern_type(self) -> str:
        """Empty where nobody has said."""
        return self.series.pattern if self.series else self.candidate.pattern_type if self.candidate else ""

    @property
    def membership(self) -> tuple[float, ...]:
        """Empty where every crime counts in full."""
        return self.candidate.membership if self.candidate else ()

    @property
    def sureness(self) -> float | None:
        """The probability that it is what its type says, or a rank score unless `is_probability`."""
        return self.series.confidence if self.series else self.candidate.sureness if self.candidate else None

    @property
    def is_probability(self) -> bool:
        # Only the evidence method gives probabilities, and it gives them for members too.
        return not self.candidate or bool(self.membership)

    def sureness_as(self, pattern_type: str) -> float | None:
        """The probability that it is a pattern of this type, as far as the search can say."""
        if not (self.candidate and self.candidate.pattern_type):
            return None
        return self.candidate.confidence if pattern_type in ONE_OFFENDER else self.candidate.beyond_chance


def choice_of_ids(incident_ids: Iterable[str], title: str = "Selected incidents", reference: str = "") -> SeriesChoice:
    return SeriesChoice(reference, title, tuple(dict.fromkeys(incident_ids)))


def choice_of_series(series: Series) -> SeriesChoice:
    return SeriesChoice(series.reference, series.title, tuple(sorted(series.members)), series.number, series)


def joined(choice: SeriesChoice, other: SeriesChoice) -> SeriesChoice:
    """Two candidates as one, under the first's number and name. Nothing has scored the two together."""
    incident_ids = tuple(dict.fromkeys(choice.incident_ids + other.incident_ids))
    title = f"as one: {choice.title}, and {other.title}"
    return SeriesChoice(
        choice.reference, title, incident_ids, choice.number, None, Candidate(incident_ids, 0, name=choice.name)
    )


def selection_reference(selection_id: str) -> str:
    """How an address names a selection that is treated as a series."""
    return _SELECTION + selection_id


def _choice_of_dismissal(dismissal: Dismissal) -> SeriesChoice:
    return SeriesChoice(dismissal.key, dismissal.title, dismissal.incident_ids, standing=Standing(dismissal=dismissal))


def _choice_of_candidate(candidate: Candidate, number: int | None, decisions: Decisions) -> SeriesChoice:
    reference, label = (f"n{number}", f"Candidate {number}") if number else (candidate.key, "Trial candidate")
    title, standing = (
        ": ".join(filter(None, [label, candidate.name])),
        decisions.standing(candidate.incident_ids, number),
    )
    return SeriesChoice(reference, title, candidate.incident_ids, number, None, candidate, standing)


def _candidates(search: Search, decisions: Decisions) -> list[SeriesChoice]:
    if search.is_trial:
        return [_choice_of_candidate(each, None, decisions) for each in search.candidates]
    return [_choice_of_candidate(each.candidate, each.number, decisions) for each in search.register.live]


def open_candidates(search: Search) -> list[SeriesChoice]:
    """The candidates that await a decision, surest first. Some only offer additions to a confirmed series."""
    choices = _candidates(search, Decisions(search.workspace, search.version))
    return sorted((each for each in choices if each.standing.is_open), key=lambda each: -(each.sureness or 0))


def dismissed_choices(search: Search) -> list[SeriesChoice]:
    """Dismissed candidates, and dismissed sets that no candidate or series has since taken up."""
    decisions = Decisions(search.workspace, search.version)
    judged = [each for each in _candidates(search, decisions) if each.standing.dismissal]
    taken_up = {incident_id for each in judged for incident_id in each.incident_ids}
    others = [
        _choice_of_dismissal(each)
        for each in {each.key: each for each in reversed(decisions.dismissals)}.values()
        if 2 * len(taken_up.intersection(each.incident_ids)) < len(each.incident_ids)
        and not decisions.standing(each.incident_ids, each.number).holds
    ]
    return [each for each in judged if each.standing.is_dismissed] + others


def confirmed_choices(workspace: Workspace, dataset_id: str) -> list[SeriesChoice]:
    """Confirmed series: the active ones, then the rest, each newest first."""
    by_status = sorted(list_series(workspace, dataset_id), key=lambda series: series.status != "active")
    return [choice_of_series(series) for series in by_status]


def additions_to(series: Series, candidates: Iterable[SeriesChoice]) -> list[str]:
    """The further crimes of the candidates that hold a series."""
    standings = (each.standing for each in candidates)
    return [crime for each in standings if each.holds and each.holds.id == series.id for crime in each.additions]


def resolve(search: Search, reference: str) -> SeriesChoice:
    """The pattern with this reference, as this search sees it."""
    if reference.startswith(_SELECTION):
        return choice_of_ids(selected_ids(search.workspace, reference.removeprefix(_SELECTION)), reference=reference)
    found = _numbered(search, reference) if reference.startswith("n") else _keyed(search, reference)
    if found is None:
        raise InputError("The series in this link is not in this dataset any more; choose one from the list.")
    return found


def _numbered(search: Search, reference: str) -> SeriesChoice | None:
    """A candidate keeps its address when it is confirmed, and has it back if that is undone."""
    every = list_series(search.workspace, search.version.dataset_id, withdrawn=True)
    series = next((each for each in every if each.reference == reference), None)
    entry = search.register.by_number.get(int(reference[1:10]) if reference[1:].isdecimal() else 0)
    if entry and (series is None or series.withdrawn):
        choice = _choice_of_candidate(entry.candidate, entry.number, Decisions(search.workspace, search.version))
        if series is None or not choice.standing.holds:
            return choice
    return choice_of_series(series) if series else None


def _keyed(search: Search, key: str) -> SeriesChoice | None:
    """A dismissed set, a trial's candidate, or one of release 0.1.0, which leads to any that now holds most of it."""
    decisions = Decisions(search.workspace, search.version)
    if dismissal := next((each for each in decisions.dismissals if each.key == key), None):
        series = decisions.standing(dismissal.incident_ids).holds
        return choice_of_series(series) if series else _choice_of_dismissal(dismissal)
    candidate = earlier_candidate(search.workspace, search.version.dataset_id, key)
    if candidate and candidate.membership:
        members = set(candidate.incident_ids)
        for entry in search.register.live:
            if 2 * len(members.intersection(entry.candidate.incident_ids)) > len(members):
                return _numbered(search, f"n{entry.number}")
        return choice_of_ids(candidate.incident_ids, "Candidate of an earlier search", key)
    return _choice_of_candidate(candidate, None, decisions) if candidate else None
