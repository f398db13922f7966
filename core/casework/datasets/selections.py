"""Incident ids, points and filters, kept on the server so that an address holds no case data."""

from typing import Any

from sqlalchemy import insert, select

from core.errors import InputError
from core.storage import schema
from core.storage.cache import content_key
from core.storage.workspace import Workspace


def save_selection(workspace: Workspace, dataset_id: str | None, content: dict[str, Any]) -> str:
    """Store JSON content and return its id. The same content has the same id, which cannot be guessed from it."""
    selection_id = content_key((workspace.secret, dataset_id, content))[:24]
    table = schema.selections
    with workspace.transaction() as db:
        if db.scalar(select(table.c.id).filter_by(id=selection_id)) is None:
            db.execute(insert(table).values(id=selection_id, dataset_id=dataset_id, body=content))
    return selection_id


def load_selection(workspace: Workspace, selection_id: str) -> dict[str, Any]:
    with workspace.reading() as db:
        content = db.scalar(select(schema.selections.c.body).filter_by(id=selection_id))
    if content is None:
        raise InputError("The selection in this link no longer exists; select the incidents again.")
    return content


def selected_ids(workspace: Workspace, selection_id: str) -> list[str]:
    return load_selection(workspace, selection_id).get("incident_ids", [])
