"""An uploaded file under review. Its draft stays with the upload, so the review outlives the page."""

from dataclasses import asdict, dataclass, replace
from itertools import chain, count
from pathlib import PurePath
from typing import Any

import pandas as pd

from core.casework.datasets import datasets
from core.casework.datasets.datasets import Version
from core.casework.datasets.importing import Import
from core.casework.datasets.versioning import OvertakenError
from core.errors import InputError
from core.incidents.columns.column import Column
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.roles import propose_roles
from core.incidents.formats.cells import read_cells
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.places import zone_of
from core.incidents.reading import interpret, read_export
from core.incidents.sensitive import without_contacts
from core.incidents.values import among, words_of
from core.progress import Progress, part_of
from core.storage import uploads
from core.storage.workspace import Workspace
from core.timing.as_of import runs_to

PREVIEW_POINTS = 1_500
MOST_OFFENCES = 1_000
_SAMPLES = 3
_SAME_EXPORT = 0.6
"""The share of columns in common at which a file is offered to a dataset."""


@dataclass(frozen=True)
class Draft:
    """Where an upload is to go and how it is to be read. `dataset_id` is None for a new dataset called `name`."""

    upload_id: str
    dataset_id: str | None = None
    name: str = ""
    offences: tuple[str, ...] = ()
    options: ReadOptions = DEFAULTS

    def into(self, workspace: Workspace, latest: Version | None) -> "Draft":
        """A dataset brings its own offences and way of reading. A new one starts afresh."""
        if latest is None:
            return Draft(self.upload_id, name=self.name)
        return Draft(
            self.upload_id, latest.dataset_id, self.name, latest.offences, datasets.reading_options(workspace, latest)
        )


def save_draft(workspace: Workspace, draft: Draft) -> None:
    uploads.annotate(workspace, draft.upload_id, asdict(draft))


def load_draft(workspace: Workspace, upload_id: str) -> Draft | None:
    """None until the upload's first preview."""
    body = uploads.annotation(workspace, upload_id)
    if not body:
        return None
    draft = Draft(
        upload_id, body["dataset_id"], body["name"], tuple(body["offences"]), ReadOptions.from_json(body["options"])
    )
    exists = draft.dataset_id in (None, *(each.dataset_id for each in datasets.list_datasets(workspace)))
    return draft if exists else draft.into(workspace, None)


def preview_upload(workspace: Workspace, progress: Progress, *, upload_id: str) -> dict[str, Any]:
    """What importing would give and change, or the `problem` in its way."""
    progress(0.05, "Reading the file")
    draft = load_draft(workspace, upload_id)
    file_name, cells = _cells(workspace, upload_id, None)
    if draft is None:
        draft = Draft(upload_id, name=_free_name(workspace, file_name)).into(
            workspace, _usual_dataset(workspace, cells)
        )
        save_draft(workspace, draft)
    if (sheet := draft.options.sheet) in cells.attrs.get("sheets", ()):
        cells = _cells(workspace, upload_id, sheet)[1]
    elif sheet:  # The dataset's usual sheet is not in this file.
        save_draft(workspace, draft := replace(draft, options=replace(draft.options, sheet=None)))
    progress(0.4, "Recognising the columns")
    latest = datasets.latest_version(workspace, draft.dataset_id) if draft.dataset_id else None
    preview: dict[str, Any] = {"upload_id": upload_id, "file_name": file_name, "version_id": latest and latest.id}
    preview["sheets"] = cells.attrs.get("sheets", [])
    proposal = None
    try:
        proposal = propose_roles(cells, draft.options)
        held = datasets.records(workspace, latest) if latest else None
        preview |= _outcome(Import(file_name, interpret(cells, proposal, draft.options, progress, held), latest, held))
    except InputError as error:
        preview |= {"problem": error.cause, "answer": error.answer and error.answer.name}
    proposal = proposal or propose_roles(cells, replace(draft.options, columns=()))
    return preview | {"columns": [_described(column, proposal) for column in proposal.columns]}


def import_upload(
    workspace: Workspace, progress: Progress, *, upload_id: str, reviewed: str | None, user: str
) -> dict[str, Any]:
    """Save what the draft's preview showed, which was worked out against the version `reviewed`."""
    draft = load_draft(workspace, upload_id) or Draft(upload_id)
    latest = datasets.latest_version(workspace, draft.dataset_id) if draft.dataset_id else None
    if (latest and latest.id) != reviewed:
        raise OvertakenError
    held = datasets.records(workspace, latest) if latest else None
    with uploads.staged_upload(workspace, upload_id) as path:
        pending = Import(path.name, read_export(path, draft.options, part_of(progress, 0, 0.9), held), latest, held)
    progress(0.9, "Saving")
    version = pending.save(workspace, draft.name, draft.offences, user)
    uploads.discard_upload(workspace, upload_id)
    return {"dataset_id": version.dataset_id, "version_id": version.id, "changed": version.id != reviewed}


def _cells(workspace: Workspace, upload_id: str, sheet: str | None) -> tuple[str, pd.DataFrame]:
    try:
        with uploads.staged_upload(workspace, upload_id) as path:
            return path.name, read_cells(path, sheet)
    except InputError:
        uploads.discard_upload(workspace, upload_id)
        raise


def _usual_dataset(workspace: Workspace, cells: pd.DataFrame) -> Version | None:
    """Of the datasets with columns like these, the one that holds most of the file's ids, else the most alike."""
    header, fits = {words_of(name): name for name in cells}, {}
    for latest in datasets.list_datasets(workspace):
        roles = {words_of(name): role for name, (role, _) in datasets.reading_options(workspace, latest).roles.items()}
        if (likeness := len(header.keys() & roles) / len(header.keys() | roles)) >= _SAME_EXPORT:
            ids = [cells[name] for words, name in header.items() if roles.get(words) == "incident_id"]
            held = datasets.ledger(workspace, latest.dataset_id).ids(latest.number)
            fits[latest] = sum(among(column, held).sum() for column in ids), likeness
    return max(fits, key=fits.__getitem__, default=None)


def _free_name(workspace: Workspace, file_name: str) -> str:
    stem = PurePath(file_name).stem.replace("_", " ")[:110]
    names = chain([stem], (f"{stem} ({copy})" for copy in count(2)))
    return next(name for name in names if not datasets.named(workspace, name))


def _outcome(pending: Import) -> dict[str, Any]:
    reading = pending.reading
    outcome: dict[str, Any] = {"report": asdict(reading.report), "changes": pending.held and asdict(pending.changes)}
    outcome["offences"] = list(reading.incidents.offence_counts.items())[:MOST_OFFENCES]
    own = reading.incidents.take(among(reading.incidents.ids, reading.ids))
    placed = own.table.dropna(subset="latitude")
    points = placed[["latitude", "longitude"]].drop_duplicates()
    return outcome | {
        "period": len(own) and [str(own.first_day), str(runs_to(own))],
        "zone": zone_of(placed),
        "points": points.iloc[:: len(points) // PREVIEW_POINTS + 1].round(5).to_numpy().tolist(),
    }


def _described(column: Column, proposal: Proposal) -> dict[str, Any]:
    barred = column.name in proposal.barred
    samples = without_contacts(pd.Series([] if barred else column.counts.index[:_SAMPLES], dtype="str"))
    return {
        "name": column.name,
        "role": proposal.roles[column.name],
        "why": proposal.why.get(column.name, ""),
        "barred": barred,
        "samples": samples.str.slice(0, 60).tolist(),
    }
