"""Solved series: where their offenders turned out to be based, and the priors calibrated on them."""

from collections.abc import Container, Sequence
from dataclasses import asdict

import pandas as pd

from core.casework.datasets import datasets
from core.casework.layers import layers_at
from core.casework.patterns.known_series import KnownSeries
from core.errors import InputError
from core.profiling.bayesian.calibration import calibrate
from core.profiling.parameters import Priors
from core.profiling.sites import SolvedSeries, solved_series
from core.progress import Progress
from core.series.labels import labelled
from core.storage.workspace import Workspace

_ANCHORS, _PRIORS = "anchors", "priors"


def set_anchors(workspace: Workspace, dataset_id: str, anchors: pd.DataFrame) -> None:
    """Add or replace anchors: `series_id` (a known series' lasting key), `latitude` and `longitude`."""
    first = anchors.drop_duplicates("series_id")
    given = {str(row.series_id): [row.latitude, row.longitude] for row in first.itertuples()}
    with workspace.transaction():
        others = {key: place for key, place in workspace.document(dataset_id, _ANCHORS, {}).items() if key not in given}
        workspace.set_document(dataset_id, _ANCHORS, others | given)


def add_anchors(workspace: Workspace, version: datasets.Version, anchors: pd.DataFrame) -> int:
    """Store those of a file's anchors that name a known series, and return how many do."""
    known = anchors.assign(series_id=KnownSeries(workspace, version).lasting_keys(anchors["series_id"]))
    if (known := known.dropna(subset="series_id")).empty:
        raise InputError("No row names a known series; give the file a series_id column with their names or offenders.")
    set_anchors(workspace, version.dataset_id, known)
    return int(known["series_id"].nunique())


def anchors_of(known: KnownSeries) -> dict[str, tuple[float, float]]:
    """The anchor of each known series that has one, by its label. Of two for one series, the later stands."""
    stored = known.workspace.document(known.version.dataset_id, _ANCHORS, {})
    return {known.labels_by_key[key]: tuple(place) for key, place in stored.items() if key in known.labels_by_key}


def _anchored(known: KnownSeries, anchors: Container[str]) -> dict[str, str]:
    """An anchor holds only for the crimes that its own source names, not for a larger series that they have joined."""
    return {crime: label for source in known.sources.values() for crime, label in source.items() if label in anchors}


def solved_of(workspace: Workspace, version: datasets.Version) -> list[SolvedSeries]:
    """The known series that have an anchor, and enough sites to be profiled."""
    anchors = anchors_of(known := KnownSeries(workspace, version))
    incidents = datasets.load(workspace, version.id)
    return solved_series(labelled(incidents, _anchored(known, anchors)).located().table, anchors) if anchors else []


def anchor_on_file(known: KnownSeries, incident_ids: Sequence[str]) -> tuple[float, float] | None:
    """The anchor of the solved series that most of these crimes belong to."""
    if not (anchors := anchors_of(known)):
        return None
    crimes = datasets.rows_of(known.workspace, known.version.id, incident_ids)
    counts = crimes["incident_id"].map(_anchored(known, anchors)).value_counts()
    return anchors[counts.idxmax()] if counts.max() > len(incident_ids) / 2 else None


def priors_of(workspace: Workspace, dataset_id: str) -> Priors | None:
    stored = workspace.document(dataset_id, _PRIORS)
    return Priors(**stored) if stored else None


def calibrated_on(workspace: Workspace, dataset_id: str) -> int:
    """How many solved series the priors come from; 0 for the built-in ones."""
    return workspace.document(dataset_id, _PRIORS, {}).get("cases", 0)


def calibrate_dataset(workspace: Workspace, progress: Progress, *, version_id: str) -> int:
    """A job: fit the priors to the solved series, store them, and return how many there were."""
    version = datasets.version(workspace, version_id)
    solved = solved_of(workspace, version)
    layers = layers_at(workspace, [series.latitude for series in solved], [series.longitude for series in solved])
    priors = calibrate(solved, layers, progress)
    workspace.set_document(version.dataset_id, _PRIORS, asdict(priors))
    return len(solved)


def forget_calibration(workspace: Workspace, dataset_id: str) -> None:
    """Go back to the built-in priors."""
    workspace.set_document(dataset_id, _PRIORS, None)
