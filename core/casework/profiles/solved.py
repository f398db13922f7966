"""Solved series: where their offenders turned out to be based, and the priors calibrated on them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict

import pandas as pd

from core.casework.datasets import datasets
from core.casework.layers import layers_at
from core.casework.patterns.curation import confirmed_labels
from core.errors import InputError
from core.profiling.bayesian.calibration import calibrate
from core.profiling.parameters import Priors
from core.profiling.sites import SolvedSeries, solved_series
from core.progress import Progress
from core.storage.workspace import Workspace

_ANCHORS, _PRIORS = "anchors", "priors"


def set_anchors(workspace: Workspace, dataset_id: str, anchors: pd.DataFrame) -> None:
    """Add or replace anchors: `series_id` (a label or a confirmed series' reference), `latitude` and `longitude`."""
    first = anchors.drop_duplicates("series_id")
    given = {str(row.series_id): [row.latitude, row.longitude] for row in first.itertuples()}
    with workspace.transaction():
        workspace.set_document(dataset_id, _ANCHORS, workspace.document(dataset_id, _ANCHORS, {}) | given)


def add_anchors(workspace: Workspace, version: datasets.Version, anchors: pd.DataFrame) -> int:
    """Store those of a file's anchors that name a series in this version, and return how many do."""
    known = anchors[anchors["series_id"].isin(_members(workspace, version)["series"])]
    if known.empty:
        raise InputError("No row names a known series; give the file a series_id column with the incidents' labels.")
    set_anchors(workspace, version.dataset_id, known)
    return int(known["series_id"].nunique())


def solved_of(workspace: Workspace, version: datasets.Version) -> list[SolvedSeries]:
    """The labelled and confirmed series that have an anchor."""
    stored = workspace.document(version.dataset_id, _ANCHORS, {})
    anchors = pd.DataFrame(
        [(name, *place) for name, place in stored.items()], None, ["series_id", "latitude", "longitude"]
    )
    return solved_series(_solved_members(workspace, version, stored), anchors) if stored else []


def solved_count(workspace: Workspace, dataset_id: str) -> int:
    """How many series have an anchor on file."""
    return len(workspace.document(dataset_id, _ANCHORS, {}))


def anchor_on_file(
    workspace: Workspace, version: datasets.Version, incident_ids: Sequence[str]
) -> tuple[float, float] | None:
    """The anchor of the solved series that most of these crimes belong to."""
    stored = workspace.document(version.dataset_id, _ANCHORS, {})
    if not stored:
        return None
    members = _solved_members(workspace, version, stored)
    for name, count in Counter(members["series"][members["incident_id"].isin(incident_ids)]).most_common(1):
        if count > len(incident_ids) / 2:
            return stored[name][0], stored[name][1]
    return None


def priors_of(workspace: Workspace, dataset_id: str) -> Priors | None:
    """The dataset's calibrated priors."""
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


def _members(workspace: Workspace, version: datasets.Version) -> pd.DataFrame:
    """A row for each placed crime of a confirmed series, then for each with a label."""
    table = datasets.load(workspace, version.id).table
    table = table[table["latitude"].notna() & ~table["fallback_place"]]
    labels = confirmed_labels(workspace, version.dataset_id)
    confirmed = table[table["incident_id"].isin(list(labels))]
    return pd.concat([confirmed.assign(series=confirmed["incident_id"].map(labels)), table[table["series"].notna()]])


def _solved_members(workspace: Workspace, version: datasets.Version, anchors: dict[str, list[float]]) -> pd.DataFrame:
    """A crime that is both labelled and confirmed counts once, in its confirmed series."""
    members = _members(workspace, version)
    return members[members["series"].isin(list(anchors))].drop_duplicates("incident_id")
