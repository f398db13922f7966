"""An uploaded file's way into a dataset: first a preview to correct, then the import itself."""

import hashlib
from collections.abc import Iterable
from dataclasses import asdict, replace
from typing import Any

import pandas as pd
import sqlalchemy as sa

from core.casework.datasets import datasets
from core.errors import InputError
from core.incidents.columns.column import Column
from core.incidents.columns.descriptive_roles import EMPTY, PASSING_REASONS, TOO_VARIED
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.roles import propose_roles
from core.incidents.formats.cells import OVERFLOW, read_cells
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.places import zone_of
from core.incidents.reading import Reading, interpret
from core.incidents.sensitive import without_contacts
from core.incidents.values import words_of
from core.progress import Progress, part_of
from core.storage.schema import column_presets
from core.storage.uploads import discard_upload, staged_upload
from core.storage.workspace import Workspace
from core.timing.as_of import runs_to

PREVIEW_POINTS = 1_500
MOST_OFFENCES = 1_000
_SAMPLES = 3


def preview_upload(
    workspace: Workspace, progress: Progress, *, upload_id: str, options: dict[str, Any] | None = None
) -> dict[str, Any]:
    """What importing would give, or the `problem` in its way. Without options, those remembered for the header."""
    file_name, cells = _cells(workspace, upload_id, progress)
    preset = {} if options is not None else _preset(workspace, cells)
    chosen = ReadOptions.from_json(options or preset.get("options", {}))
    preview = {"upload_id": upload_id, "file_name": file_name, "options": asdict(chosen), "first": options is None}
    preview |= {"remembered": bool(preset), "dataset_id": preset.get("dataset_id")}
    proposal = None
    try:
        proposal = propose_roles(cells, chosen)
        preview |= _outcome(interpret(cells, proposal, chosen, progress))
    except InputError as error:
        preview |= {"problem": error.cause, "answer": error.answer and error.answer.name}
    proposal = proposal or propose_roles(cells, DEFAULTS)
    return preview | {"columns": [_described(column, proposal) for column in proposal.columns]}


def import_upload(
    workspace: Workspace,
    progress: Progress,
    *,
    upload_id: str,
    options: dict[str, Any],
    offences: list[str],
    dataset_id: str | None,
    name: str,
    user: str,
) -> dict[str, str]:
    """Add the file to a dataset, or start one called `name`, and remember how it was read."""
    file_name, cells = _cells(workspace, upload_id, progress)
    chosen = ReadOptions.from_json(options)
    proposal = propose_roles(cells, chosen)
    reading = interpret(cells, proposal, chosen, part_of(progress, 0, 0.9))
    progress(0.9, "Saving")
    source = datasets.Source(file_name, asdict(reading.report), reading.rejected_rows)
    details: dict[str, Any] = {"offences": offences, "source": source, "user": user}
    if dataset_id:
        ignored = [name for name in proposal.holding("ignored") if proposal.why.get(name) not in (EMPTY, TOO_VARIED)]
        details |= {"options": chosen, "ignored": ignored}
        version = datasets.add_version(workspace, dataset_id, reading.incidents, **details)
    else:
        version = datasets.create_dataset(workspace, name, reading.incidents, **details)
    _remember(workspace, proposal, reading.options, version.dataset_id)
    discard_upload(workspace, upload_id)
    return {"dataset_id": version.dataset_id, "version_id": version.id}


def _cells(workspace: Workspace, upload_id: str, progress: Progress) -> tuple[str, pd.DataFrame]:
    progress(0.05, "Reading the file")
    try:
        with staged_upload(workspace, upload_id) as path:
            cells = read_cells(path)
    except InputError:
        discard_upload(workspace, upload_id)
        raise
    progress(0.4, "Recognising the columns")
    return path.name, cells


def _outcome(reading: Reading) -> dict[str, Any]:
    table = reading.incidents.table
    placed = table.dropna(subset="latitude")
    points = placed[["latitude", "longitude"]].drop_duplicates()
    return {
        "report": asdict(reading.report),
        "offences": list(reading.incidents.offence_counts.items())[:MOST_OFFENCES],
        "period": [str(table["occurred_from"].min().date()), str(runs_to(reading.incidents))],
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


def _header_key(header: Iterable[str]) -> str:
    """The same for the same columns in any order, case or spacing."""
    return hashlib.sha256(repr(sorted(words_of(name) for name in header if name != OVERFLOW)).encode()).hexdigest()


def _preset(workspace: Workspace, cells: pd.DataFrame) -> dict[str, Any]:
    with workspace.reading() as db:
        return db.scalar(sa.select(column_presets.c.body).filter_by(header_key=_header_key(cells))) or {}


def _remember(workspace: Workspace, proposal: Proposal, options: ReadOptions, dataset_id: str) -> None:
    """Keep proposed roles as well as corrected ones: tomorrow's few rows could suggest others."""
    settled = [
        (role, name)
        for name, role in proposal.roles.items()
        if (role, name) in options.columns
        or not (role in ("suspect", "victim") or proposal.why.get(name) in PASSING_REASONS)
    ]
    body = {"options": asdict(replace(options, columns=tuple(settled))), "dataset_id": dataset_id}
    with workspace.transaction() as db:
        db.execute(column_presets.delete().filter_by(header_key=_header_key(proposal.roles)))
        db.execute(column_presets.insert().values(header_key=_header_key(proposal.roles), body=body))
