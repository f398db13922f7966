"""The changes that make a dataset's next version. Each can be undone, since the ledger keeps every version."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import pandas as pd

from core.casework.datasets import datasets
from core.casework.datasets.datasets import Version
from core.errors import InputError
from core.incidents.records import Records
from core.storage import schema
from core.storage.cache import purge
from core.storage.ledger import Ledger, pack_rejected
from core.storage.schema import dataset_versions, ledgers
from core.storage.workspace import Workspace

REJECTED_ROWS_KEPT = 30
"""For so many versions."""


class OvertakenError(InputError):
    def __init__(self) -> None:
        super().__init__(
            "Someone changed this dataset a moment ago, so nothing was saved; reload the page and look again."
        )


@dataclass(frozen=True, eq=False)
class VersionNote:
    """What a version says of itself: the change, and the file that made it if one did."""

    change: str
    file_name: str = ""
    added: int = 0
    amended: int = 0
    report: dict[str, Any] = field(default_factory=dict)
    rejected: pd.DataFrame = field(default_factory=pd.DataFrame)


def create_dataset(
    workspace: Workspace,
    name: str,
    records: Records,
    note: VersionNote | None = None,
    *,
    fictional: bool = False,
    offences: Iterable[str] = (),
    user: str = "",
) -> Version:
    """Store records as version 1 of a new dataset."""
    dataset_id, note = schema.new_id(), note or VersionNote("First import", added=len(records.incidents))
    row, ledger = _row(records, note, offences, previous=0), Ledger().with_version(records, note.report)
    with workspace.transaction() as db:
        about = {"name": datasets.checked_name(workspace, name), "body": {"fictional": fictional}}
        db.execute(schema.datasets.insert().values(id=dataset_id, created_by=user, **about))
        db.execute(ledgers.insert().values(dataset_id=dataset_id, **ledger._asdict()))
        db.execute(dataset_versions.insert().values(dataset_id=dataset_id, number=1, created_by=user, **row))
        return datasets.latest_version(workspace, dataset_id)


def add_version(
    workspace: Workspace,
    latest: Version,
    records: Records,
    note: VersionNote,
    *,
    offences: Iterable[str] | None = None,
    previous: int | None = None,
    user: str = "",
) -> Version:
    """Make these the dataset's records, if `latest` still is its latest version. The offences stay unless given."""
    dataset_id, number = latest.dataset_id, latest.number + 1
    chosen, previous = (
        latest.offences if offences is None else offences,
        latest.number if previous is None else previous,
    )
    row, ledger = _row(records, note, chosen, previous), datasets.ledger(workspace, dataset_id)
    ledger = ledger.with_version(records, note.report or ledger.report(latest.number))
    with workspace.transaction() as db:
        if datasets.latest_version(workspace, dataset_id).id != latest.id:
            raise OvertakenError
        # Replaced rather than updated, so that SQLite writes the new blobs into the pages that the old ones free.
        db.execute(ledgers.delete().filter_by(dataset_id=dataset_id))
        db.execute(ledgers.insert().values(dataset_id=dataset_id, **ledger._asdict()))
        db.execute(dataset_versions.insert().values(dataset_id=dataset_id, number=number, created_by=user, **row))
        db.execute(schema.datasets.update().filter_by(id=dataset_id).values(updated_at=schema.now()))
        stale = dataset_versions.update().filter_by(dataset_id=dataset_id, number=number - REJECTED_ROWS_KEPT)
        db.execute(stale.values(rejected=None))
        added = datasets.latest_version(workspace, dataset_id)
    purge(workspace, dataset_id)
    return added


def choose_offences(workspace: Workspace, dataset_id: str, offences: Iterable[str], user: str = "") -> Version:
    """Analyse only these offences from now on. The others stay stored."""
    latest = datasets.latest_version(workspace, dataset_id)
    if (offences := tuple(sorted(offences))) == latest.offences:
        return latest
    records, note = datasets.records(workspace, latest), VersionNote("Offences chosen")
    return add_version(workspace, latest, records, note, offences=offences, previous=latest.previous, user=user)


def undo_import(workspace: Workspace, latest: Version, user: str = "") -> Version:
    """Go back to the incidents, the way of reading and the offences from before the latest import."""
    if not latest.previous:
        raise InputError("This dataset has had only its first import; delete the dataset instead.")
    before = next(each for each in datasets.versions(workspace, latest.dataset_id) if each.number == latest.previous)
    note = VersionNote(f"Back to version {before.number}", report=datasets.report(workspace, before))
    details: dict[str, Any] = {"offences": before.offences, "previous": before.previous, "user": user}
    return add_version(workspace, latest, datasets.records(workspace, before), note, **details)


def _row(records: Records, note: VersionNote, offences: Iterable[str], previous: int) -> dict[str, Any]:
    """A version's columns, worked out before the transaction so that it stays short."""
    offences = tuple(sorted(offences))
    if not (count := len(datasets.of_offences(records.incidents, offences))):
        raise InputError("No incident involves the chosen offences; choose others.")
    body = {name: getattr(note, name) for name in ("change", "file_name", "added", "amended")}
    body |= {"incidents": count, "rejected": len(note.rejected), "previous": previous, "offences": offences}
    rejected = None if note.rejected.empty else pack_rejected(note.rejected)
    return {"body": body, "rejected": rejected}
