"""A dataset's evaluations, computed in the background and remembered until its data or labels change."""

from dataclasses import dataclass
from functools import cached_property

from core.casework.datasets import datasets
from core.casework.layers import layers_at
from core.casework.patterns.known_series import KnownSeries
from core.casework.profiles.solved import solved_of
from core.geography.layers import Layers
from core.profiling.accuracy import Accuracy, measure_accuracy
from core.profiling.sites import SolvedSeries
from core.progress import Progress
from core.series.evaluation.cross_validation import Evaluation, evaluate
from core.storage.cache import cached, lookup
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Evaluations:
    """How detection and profiling do on one data version."""

    workspace: Workspace
    version: datasets.Version

    @cached_property
    def known(self) -> KnownSeries:
        """What detection is scored against."""
        return KnownSeries(self.workspace, self.version)

    @cached_property
    def solved(self) -> list[SolvedSeries]:
        """What profiles are scored against."""
        return solved_of(self.workspace, self.version)

    def of_series(self) -> Evaluation | None:
        """The evaluation of detection, if it has been run."""
        return lookup(self.workspace, self.version.dataset_id, self._series_key)

    def of_profiles(self) -> Accuracy | None:
        """The evaluation of profiles, if it has been run."""
        return lookup(self.workspace, self.version.dataset_id, self._profiles_key)

    def run(self, subject: str, progress: Progress) -> None:
        """Evaluate "series" or "profiles", unless that has been done."""
        place = self.workspace, self.version.dataset_id
        if subject == "series":
            cached(*place, self._series_key, lambda: evaluate(self.known.incidents, progress))
        else:
            cached(*place, self._profiles_key, lambda: measure_accuracy(self.solved, self._layers, progress))

    @cached_property
    def _layers(self) -> Layers:
        latitudes, longitudes = (
            [series.latitude for series in self.solved],
            [series.longitude for series in self.solved],
        )
        return layers_at(self.workspace, latitudes, longitudes)

    @property
    def _series_key(self) -> tuple[object, ...]:
        return "series evaluation", self.version.id, self.known.key

    @property
    def _profiles_key(self) -> tuple[object, ...]:
        return "profile evaluation", self.solved, self._layers


def run_evaluation(workspace: Workspace, progress: Progress, *, dataset_id: str, version_id: str, subject: str) -> str:
    Evaluations(workspace, datasets.version(workspace, version_id)).run(subject, progress)
    return subject
