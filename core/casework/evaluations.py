"""A dataset's evaluations, computed in the background and remembered until its data or labels change."""

from dataclasses import dataclass
from functools import cached_property

from core.casework.datasets import datasets
from core.casework.layers import layers_at
from core.casework.patterns.decisions import Decisions
from core.casework.patterns.known_series import KnownSeries
from core.casework.patterns.registers import stored_grouping
from core.casework.patterns.searches import Search
from core.casework.profiles.solved import solved_of
from core.geography.layers import Layers
from core.incidents.table import Incidents
from core.profiling.accuracy import Accuracy, measure_accuracy
from core.profiling.sites import SolvedSeries
from core.progress import Progress
from core.series.candidates import Candidate
from core.series.evaluation.cross_validation import Evaluation, evaluate
from core.series.evaluation.planting import FEWEST_SERIES, planted_for_testing
from core.series.evaluation.replay import Replay, replay
from core.series.evaluation.tally import Outcome, Tally, by_labels, series_by_id
from core.series.labels import series_count, with_series
from core.series.offence_groups import Grouping
from core.storage.cache import cached, lookup
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Evaluations:
    """How detection and profiling do on one data version."""

    workspace: Workspace
    version: datasets.Version
    prefers_planted: bool = False

    @cached_property
    def known(self) -> KnownSeries:
        return KnownSeries(self.workspace, self.version)

    @cached_property
    def labelled(self) -> Incidents:
        """The searched incidents, labelled by the column and the files.

        Confirmed series are left out: most came from the search's own list, so it would be sure to find them.
        """
        incidents = with_series(datasets.load(self.workspace, self.version.id), self.known.sources["files"])
        return self._grouping.without_left_out(incidents).located()

    @cached_property
    def has_enough_known(self) -> bool:
        return series_count(self.labelled) >= FEWEST_SERIES

    @property
    def planted(self) -> bool:
        """Whether detection is tested on planted series, and not on known ones."""
        return self.prefers_planted or not self.has_enough_known

    @cached_property
    def solved(self) -> list[SolvedSeries]:
        """What profiles are scored against."""
        return solved_of(self.workspace, self.version)

    def of_series(self) -> Evaluation | None:
        """The evaluation of detection, if it has been run."""
        return lookup(self.workspace, self.version.dataset_id, self._key("series"))

    def of_replay(self) -> Replay | None:
        """The replay, if it has been run."""
        return lookup(self.workspace, self.version.dataset_id, self._key("replay"))

    def of_profiles(self) -> Accuracy | None:
        """The evaluation of profiles, if it has been run."""
        return lookup(self.workspace, self.version.dataset_id, self._key("profiles"))

    def tally(self, search: Search) -> Tally:
        """What reviews, and failing those the labels, say of a search's candidates as they stand."""
        decisions, known = Decisions(self.workspace, self.version), series_by_id(self.labelled)
        numbers = {} if search.is_trial else {each.candidate.key: each.number for each in search.register.live}

        def outcome(candidate: Candidate) -> Outcome:
            standing = decisions.standing(candidate.incident_ids, numbers.get(candidate.key))
            if standing.holds:
                return "confirmed"
            return "dismissed" if standing.is_dismissed else by_labels(candidate, known)

        return Tally.of(search.candidates, [outcome(each) for each in search.candidates])

    def run(self, subject: str, progress: Progress) -> None:
        """Evaluate "series", "replay" or "profiles", unless that has been done."""
        work = {
            "series": lambda: evaluate(self.labelled, self._grouping, self.planted, progress),
            "replay": lambda: replay(self._replayed, self._grouping, progress),
            "profiles": lambda: measure_accuracy(self.solved, self._layers, progress),
        }
        cached(self.workspace, self.version.dataset_id, self._key(subject), work[subject])

    @cached_property
    def _grouping(self) -> Grouping:
        return stored_grouping(self.workspace, self.version.dataset_id)

    @property
    def _replayed(self) -> Incidents:
        """The real crimes keep their dates, since a replay counts no mistakes."""
        return planted_for_testing(self.labelled, self._grouping) if self.planted else self.labelled

    @cached_property
    def _layers(self) -> Layers:
        latitudes, longitudes = (
            [series.latitude for series in self.solved],
            [series.longitude for series in self.solved],
        )
        return layers_at(self.workspace, latitudes, longitudes)

    def _key(self, subject: str) -> tuple[object, ...]:
        if subject == "profiles":
            return "profile evaluation", self.solved, self._layers
        labels = "planted" if self.planted else [file.id for file in self.known.files]
        return "evaluation", subject, self.version.id, self._grouping, labels


def run_evaluation(
    workspace: Workspace, progress: Progress, *, dataset_id: str, version_id: str, subject: str, planted: bool = False
) -> str:
    Evaluations(workspace, datasets.version(workspace, version_id), planted).run(subject, progress)
    return subject
