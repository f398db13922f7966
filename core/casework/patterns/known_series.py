"""A dataset's known series, from its own column, a file of offenders and confirmed series; and training on them."""

from dataclasses import dataclass
from functools import cached_property

from core.casework.datasets import datasets
from core.casework.patterns.curation import confirmed_labels
from core.casework.patterns.weights import store_weights
from core.errors import InputError
from core.incidents.lookups import with_labels
from core.incidents.table import Incidents
from core.progress import Progress
from core.series.cores.learning import learn_weights
from core.series.labels import series_count, with_series
from core.storage.uploads import discard_upload, staged_upload
from core.storage.workspace import Workspace

_LINKS = "offender links"


@dataclass(frozen=True)
class KnownSeries:
    """Where sources disagree about a crime, a confirmed series wins, then the file, then the column."""

    workspace: Workspace
    version: datasets.Version

    @cached_property
    def from_file(self) -> dict[str, str]:
        """Each linked incident's series."""
        return self.workspace.document(self.version.dataset_id, _LINKS, {})

    @cached_property
    def confirmed(self) -> dict[str, str]:
        """Each confirmed member's series."""
        return confirmed_labels(self.workspace, self.version.dataset_id)

    @cached_property
    def incidents(self) -> Incidents:
        """The version's incidents, with every source in their `series` column."""
        incidents = datasets.load(self.workspace, self.version.id)
        # The prefixes keep one source's "S1" apart from another's.
        for source, labels in (("file", self.from_file), ("confirmed", self.confirmed)):
            incidents = with_series(incidents, {member: f"{source} {name}" for member, name in labels.items()})
        return incidents

    @property
    def key(self) -> tuple[object, ...]:
        """Changes whenever the labelled incidents do."""
        return self.version.id, sorted(self.from_file.items()), sorted(self.confirmed.items())

    def counts(self) -> dict[str, int]:
        """The series of two or more crimes in each source."""
        incidents = datasets.load(self.workspace, self.version.id)
        own = incidents.table["series"]
        sources = {
            "column": own,
            "file": incidents.ids.map(self.from_file),
            "confirmed": incidents.ids.map(self.confirmed),
        }
        return {name: int((labels.value_counts() >= 2).sum()) for name, labels in sources.items()}


def link_offenders(workspace: Workspace, version: datasets.Version, upload_id: str) -> int:
    """Keep the series in an uploaded incident-to-offender file, in place of any earlier file's, and count them."""
    try:
        with staged_upload(workspace, upload_id) as path:
            linked = with_labels(datasets.load(workspace, version.id), path)
    finally:
        discard_upload(workspace, upload_id)
    count, labelled = series_count(linked, 2), linked.table.dropna(subset="series")
    if not count:
        raise InputError(
            "No offender in the file has two located incidents here, so it holds no series; check the ids."
        )
    workspace.set_document(
        version.dataset_id, _LINKS, dict(zip(labelled["incident_id"], labelled["series"], strict=True))
    )
    return count


def forget_offenders(workspace: Workspace, dataset_id: str) -> None:
    """Drop the series that came from a file."""
    workspace.set_document(dataset_id, _LINKS, None)


def train_dataset(workspace: Workspace, progress: Progress, *, dataset_id: str, version_id: str) -> str:
    """A job: learn the cores method's weights from the known series, and store them."""
    known = KnownSeries(workspace, datasets.version(workspace, version_id))
    store_weights(workspace, dataset_id, learn_weights(known.incidents, progress))
    return version_id
