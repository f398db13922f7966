"""Shared views. Each stores its results, so no later import or change to the engine alters what it shows."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

import sqlalchemy as sa
from pydantic import TypeAdapter

from core import words
from core.errors import InputError
from core.reports.snapshot import Snapshot
from core.reports.writing import MAX_PROSE, checked_text, checked_title
from core.storage import schema
from core.storage.workspace import Workspace

_SNAPSHOT = TypeAdapter(Snapshot)
_GONE = "There is no shared view at this link; it may have been deleted, so ask whoever sent it for a new one."


@dataclass(frozen=True)
class View:
    """A view without its snapshot."""

    id: str
    dataset_id: str | None
    title: str
    note: str
    created_by: str
    created_at: datetime
    expires_at: datetime | None
    revoked: bool

    @property
    def is_open(self) -> bool:
        """Whether its link works."""
        return not self.revoked and (self.expires_at is None or schema.now() < self.expires_at)

    @property
    def link_words(self) -> str:
        if self.revoked:
            return "Revoked"
        if self.expires_at is None:
            return "Does not expire"
        return f"{'Expires' if self.is_open else 'Expired'} {words.day(self.expires_at)}"


def save_view(
    workspace: Workspace,
    snapshot: Snapshot,
    title: str,
    note: str = "",
    *,
    user: str = "",
    expires_at: datetime | None = None,
) -> View:
    """Store a snapshot. It is deleted with the dataset that it came from."""
    view_id = schema.new_id()
    row = {
        "id": view_id,
        "dataset_id": snapshot.dataset_id,
        "title": checked_title(title),
        "body": {"note": checked_text(note, "note", MAX_PROSE)},
        "created_by": user,
        "expires_at": expires_at,
        "snapshot": _SNAPSHOT.dump_json(snapshot),
    }
    with workspace.transaction() as db:
        db.execute(schema.views.insert().values(row))
        return list_views(workspace, [view_id])[0]


def list_views(workspace: Workspace, view_ids: list[str] | None = None) -> list[View]:
    """Every view, or those of these ids that still exist, newest first."""
    query = sa.select(*schema.light(schema.views)).order_by(schema.views.c.created_at.desc())
    with workspace.reading() as db:
        rows = db.execute(query if view_ids is None else query.where(schema.views.c.id.in_(view_ids)))
        return [_view(row) for row in rows]


def open_view(workspace: Workspace, view_id: str) -> tuple[View, Snapshot]:
    """What a link shows, unless it has expired or been revoked."""
    with workspace.reading() as db:
        row = db.execute(sa.select(schema.views).filter_by(id=view_id)).first()
    if row is None:
        raise InputError(_GONE)
    if not (view := _view(row)).is_open:
        ended = "been revoked" if view.revoked else "expired"
        raise InputError(f"The link to this view has {ended}; ask whoever sent it for a new one.")
    return view, _SNAPSHOT.validate_json(row.snapshot)


def revoke(workspace: Workspace, view_id: str) -> None:
    """Stop a link working, here and in every case study that holds the view."""
    _change(workspace, view_id, revoked=True)


def set_expiry(workspace: Workspace, view_id: str, when: datetime | None) -> None:
    """Set the moment at which a link stops working; None is never."""
    _change(workspace, view_id, expires_at=when)


def delete_views(workspace: Workspace, view_ids: list[str]) -> None:
    """Remove views and the case data that they hold."""
    with workspace.transaction() as db:
        db.execute(schema.views.delete().where(schema.views.c.id.in_(view_ids)))


def _change(workspace: Workspace, view_id: str, **values: Any) -> None:
    with workspace.transaction() as db:
        if not db.execute(schema.views.update().filter_by(id=view_id).values(values)).rowcount:
            raise InputError(_GONE)


def _view(row: sa.Row[Any]) -> View:
    return View(
        row.id, row.dataset_id, row.title, row.body["note"], row.created_by, row.created_at, row.expires_at, row.revoked
    )
