"""Candidates that an analyst has turned down."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from core.casework.patterns.confirmed import Change
from core.series.candidates import Candidate
from core.storage import schema
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Dismissal:
    """A set of crimes judged not to be a pattern, with the candidate's `number` and `title` if it had them."""

    key: str
    incident_ids: tuple[str, ...]
    change: Change
    at: datetime
    number: int | None = None
    title: str = "Dismissed candidate"


def dismiss(
    workspace: Workspace, dataset_id: str, incident_ids: Sequence[str], change: Change, **candidate: int | str | None
) -> None:
    """Keep these crimes from being proposed together again, until new reports join them."""
    key = Candidate(tuple(incident_ids), 0).key
    body = {"incident_ids": list(incident_ids), "reason": change.reason, "candidate": candidate}
    with workspace.transaction() as db:
        db.execute(insert(schema.dismissals).values(dataset_id=dataset_id, key=key, created_by=change.by, body=body))


def restore(workspace: Workspace, dataset_id: str, key: str) -> None:
    table = schema.dismissals
    with workspace.transaction() as db:
        db.execute(delete(table).where(table.c.dataset_id == dataset_id, table.c.key == key))


def list_dismissals(workspace: Workspace, dataset_id: str) -> list[Dismissal]:
    """A dataset's dismissals, newest first."""
    table = schema.dismissals
    with workspace.reading() as db:
        rows = db.execute(select(table).where(table.c.dataset_id == dataset_id).order_by(table.c.created_at.desc()))
        return [
            Dismissal(
                row.key,
                tuple(row.body["incident_ids"]),
                Change(row.created_by, row.body["reason"]),
                row.created_at,
                **row.body.get("candidate", {}),
            )
            for row in rows
        ]
