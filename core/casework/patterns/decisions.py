"""Where a candidate stands, given what analysts have confirmed and dismissed."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass

from core.casework.datasets import datasets
from core.casework.patterns.confirmed import Series, list_series
from core.casework.patterns.dismissals import Dismissal, list_dismissals
from core.series.candidates import continues
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Standing:
    """A candidate that `holds` a confirmed series is only an offer of `additions` to it, and `taken` are its crimes
    that any series has. A `dismissal` stands unless it is `reopened`.
    """

    holds: Series | None = None
    additions: tuple[str, ...] = ()
    taken: tuple[str, ...] = ()
    dismissal: Dismissal | None = None
    reopened: bool = False

    @property
    def is_dismissed(self) -> bool:
        return bool(self.dismissal and not self.reopened and not self.holds)

    @property
    def is_open(self) -> bool:
        return bool(self.additions) if self.holds else not self.is_dismissed


UNDECIDED = Standing()


class _Index:
    """Which of some sets each incident is in."""

    def __init__(self, sets: Iterable[Collection[str]]) -> None:
        self.places = defaultdict(list)
        for place, incident_ids in enumerate(sets):
            for incident_id in incident_ids:
                self.places[incident_id].append(place)

    def shared(self, incident_ids: Iterable[str]) -> Counter[int]:
        return Counter(place for each in incident_ids for place in self.places.get(each, ()))


class Decisions:
    """A dataset's, as they stand now."""

    def __init__(self, workspace: Workspace, version: datasets.Version) -> None:
        self._workspace, self._version = workspace, version
        self.confirmed = list_series(workspace, version.dataset_id)
        self.dismissals = list_dismissals(workspace, version.dataset_id)
        self._members = _Index(series.members for series in self.confirmed)
        self._judged = _Index(series.members | series.rejected for series in self.confirmed)
        self._dismissed = _Index(dismissal.incident_ids for dismissal in self.dismissals)
        self._by_number = {series.number: series for series in self.confirmed}
        self._touched = {*self._judged.places, *self._dismissed.places}

    def standing(self, incident_ids: Sequence[str], number: int | None = None) -> Standing:
        if self._touched.isdisjoint(incident_ids) and number not in self._by_number:
            return UNDECIDED
        taken = tuple(each for each in incident_ids if each in self._members.places)
        if series := self._held(incident_ids, number):
            additions = tuple(each for each in incident_ids if each not in taken and each not in series.rejected)
            return Standing(series, additions, taken)
        for place, shared in sorted(self._dismissed.shared(incident_ids).items()):
            dismissal = self.dismissals[place]
            if continues(shared, len(incident_ids), len(dismissal.incident_ids)):
                others = set(incident_ids) - set(dismissal.incident_ids)
                is_same = 2 * shared >= len(incident_ids) or (number and number == dismissal.number)
                joined = others and datasets.added_since(self._workspace, self._version, dismissal.at, others)
                return Standing(None, (), taken, dismissal, reopened=bool(joined or not is_same))
        return Standing(taken=taken)

    def _held(self, incident_ids: Sequence[str], number: int | None) -> Series | None:
        """The series that has its number, that it continues, or that has already judged all its crimes."""
        size = len(incident_ids)
        places = [
            k
            for k, shared in self._members.shared(incident_ids).most_common()
            if continues(shared, size, len(self.confirmed[k].members))
        ]
        places += [k for k, shared in self._judged.shared(incident_ids).items() if shared == size]
        return self._by_number.get(number or 0) or next((self.confirmed[k] for k in places), None)
