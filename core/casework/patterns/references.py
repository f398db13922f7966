"""The series that an address names: a confirmed one, a candidate, or crimes that an analyst selected."""

from collections.abc import Iterable
from dataclasses import dataclass

from core.casework.datasets.datasets import Version
from core.casework.datasets.selections import selected_ids
from core.casework.patterns.confirmed import Series, list_series
from core.casework.patterns.dismissals import Dismissal, list_dismissals, undecided
from core.casework.patterns.searches import Search, earlier_candidate
from core.errors import InputError
from core.series.candidates import Candidate
from core.storage.workspace import Workspace

_SELECTION = "selection-"


@dataclass(frozen=True)
class SeriesChoice:
    """Crimes to look at together. `membership` is empty where every one counts in full."""

    reference: str
    title: str
    incident_ids: tuple[str, ...]
    membership: tuple[float, ...] = ()
    confidence: float | None = None
    is_probability: bool = True
    series: Series | None = None
    dismissal: Dismissal | None = None

    @property
    def is_selection(self) -> bool:
        """Whether an analyst put it together and has not confirmed it."""
        return self.reference.startswith(_SELECTION)


def choice_of_ids(incident_ids: Iterable[str], title: str = "Selected incidents", reference: str = "") -> SeriesChoice:
    return SeriesChoice(reference, title, tuple(dict.fromkeys(incident_ids)))


def choice_of_series(series: Series) -> SeriesChoice:
    return SeriesChoice(
        series.reference, series.title, tuple(sorted(series.members)), (), series.confidence, True, series
    )


def choice_of_dismissal(dismissal: Dismissal) -> SeriesChoice:
    return SeriesChoice(dismissal.key, _title(dismissal.key), dismissal.incident_ids, dismissal=dismissal)


def _title(key: str) -> str:
    return f"Candidate {key[:4].upper()}"


def selection_reference(selection_id: str) -> str:
    """How an address names a selection that is treated as a series."""
    return _SELECTION + selection_id


def _choice_of_candidate(candidate: Candidate) -> SeriesChoice:
    # Only the evidence method gives probabilities, and it gives them for members too.
    return SeriesChoice(
        candidate.key,
        _title(candidate.key),
        candidate.incident_ids,
        candidate.membership,
        candidate.confidence,
        is_probability=bool(candidate.membership),
    )


def open_candidates(search: Search) -> list[SeriesChoice]:
    """The last run's candidates that await a decision, best first."""
    if search.last_run is None:
        return []
    workspace, dataset_id = search.workspace, search.version.dataset_id
    confirmed, dismissed = list_series(workspace, dataset_id), list_dismissals(workspace, dataset_id)
    return [_choice_of_candidate(each) for each in undecided(search.last_run.candidates, confirmed, dismissed)]


def confirmed_choices(workspace: Workspace, dataset_id: str) -> list[SeriesChoice]:
    """Confirmed series: the active ones, then the rest, each newest first."""
    by_status = sorted(list_series(workspace, dataset_id), key=lambda series: series.status != "active")
    return [choice_of_series(series) for series in by_status]


def series_choices(workspace: Workspace, version: Version, candidates: int = 100) -> list[SeriesChoice]:
    confirmed = confirmed_choices(workspace, version.dataset_id)
    return [*confirmed, *open_candidates(Search(workspace, version))[:candidates]]


def resolve(search: Search, reference: str) -> SeriesChoice:
    """The series with this reference, as this search sees it."""
    workspace, dataset_id = search.workspace, search.version.dataset_id
    if reference.startswith(_SELECTION):
        return choice_of_ids(selected_ids(workspace, reference.removeprefix(_SELECTION)), reference=reference)
    if reference.startswith("n"):
        for series in list_series(workspace, dataset_id, withdrawn=True):
            if series.reference == reference:
                return choice_of_series(series)
    else:
        for dismissal in list_dismissals(workspace, dataset_id):
            if dismissal.key == reference:
                return choice_of_dismissal(dismissal)
        current = search.last_run.by_key.get(reference) if search.last_run else None
        if candidate := current or earlier_candidate(workspace, dataset_id, reference):
            return _choice_of_candidate(candidate)
    raise InputError("The series in this link is not in this dataset any more; choose one from the list.")
