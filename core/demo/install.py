"""Puts the fictional city into a new workspace, as an agency would have it a few weeks into using Throughline."""

import pandas as pd

from core.casework.datasets import datasets
from core.casework.datasets.versioning import VersionNote, add_version, create_dataset
from core.casework.layers import add_layer
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.searches import Search
from core.casework.profiles.solved import set_anchors
from core.incidents.records import records_of
from core.progress import Progress, part_of, silent
from core.series.pattern_types import STRONG
from core.storage.workspace import Workspace

LAST_EXPORT = pd.Timedelta(days=7)
_INSTALLED = "demo_installed"
_BY = Change("Demo", "Confirmed automatically, to show casework in the demo.")
_TO_CONFIRM = {"active": 2, "quiet": 1, "closed": 3}
_MOST_QUIET_DAYS = 150


def install_demo(workspace: Workspace, progress: Progress = silent) -> None:
    """Install it once. A demo that was deleted stays deleted, and an interrupted install leaves nothing."""
    if workspace.setting(_INSTALLED):
        return
    from core.casework.patterns.fitting import searched
    from core.demo.demo import DEMO_NAME, demo
    from core.demo.studies import create_demo_studies

    progress(0, "Building the fictional city, on first start only")
    city = demo()
    times = city.incidents.table["occurred_from"]
    earlier = city.incidents.take((times < times.iloc[-1].normalize() - LAST_EXPORT).to_numpy())
    with workspace.transaction():
        if not workspace.setting(_INSTALLED) and not datasets.list_datasets(workspace):
            first = create_dataset(workspace, DEMO_NAME, records_of(earlier), fictional=True, user=_BY.by)
            dataset_id, note = first.dataset_id, VersionNote("Export added", added=len(times) - len(earlier))
            version = add_version(workspace, first, records_of(city.incidents), note, user=_BY.by)
            for kind, layer in city.layers.items():
                add_layer(workspace, layer, f"Fictional {kind}", dataset_id=dataset_id)
            set_anchors(workspace, dataset_id, city.homes)
            search = searched(Search(workspace, version), part_of(progress, 0.2, 0.7))
            progress(0.7, "Working out the case studies")
            create_demo_studies(search, city)
            _confirm_some(search)
        workspace.set_setting(_INSTALLED, True)


def _confirm_some(search: Search) -> None:
    """Confirm a few of the engine's own recent candidates, as they stood before the last export."""
    from core.casework.patterns.dossiers import described

    workspace, incidents = search.workspace, search.incidents
    new = set(datasets.new_ids(workspace, search.version.id))
    confident = [each for each in search.register.live if each.candidate.confidence >= STRONG]
    wanted = dict(_TO_CONFIRM)
    for entry in sorted(confident, key=lambda each: -incidents.rows_of(each.candidate.incident_ids).max()):
        candidate = entry.candidate
        known = [incident_id for incident_id in candidate.incident_ids if incident_id not in new]
        if (tempo := described(search, candidate.incident_ids).tempo) is None:
            continue
        kind = "closed" if tempo.silent_days > _MOST_QUIET_DAYS else "quiet" if tempo.quiet else "active"
        if len(known) < 4 or not wanted[kind]:
            continue
        wanted[kind] -= 1
        series = curation.confirm(
            workspace,
            search.version.dataset_id,
            known,
            _BY,
            confidence=candidate.confidence,
            number=entry.number,
            name=candidate.name,
            pattern=candidate.pattern_type,
        )
        if kind == "closed":
            curation.describe(workspace, series, Change(_BY.by, "No new crime for months."), status="closed")
