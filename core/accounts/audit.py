"""The audit trail: who did what, and when. Entries name things by id and are never changed or removed."""

from dataclasses import dataclass
from datetime import UTC, date, datetime, time
from typing import TYPE_CHECKING, Any

import sqlalchemy as sa

from core.storage.schema import audit
from core.storage.workspace import Workspace

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class AuditFilter:
    """Entries that hold every one of `words`. Days are in UTC and inclusive; an empty part matches all."""

    words: str = ""
    action: str | None = None
    first_day: date | None = None
    last_day: date | None = None


def record(workspace: Workspace, user_name: str, action: str, details: dict[str, Any], address: str = "") -> None:
    """Add an entry. Details are ids and counts, never case data."""
    words = " ".join(f"{name}={value}" for name, value in details.items() if value not in (None, ""))
    with workspace.transaction() as db:
        db.execute(audit.insert().values(user_name=user_name, action=action, address=address, details=words[:1000]))


def entries_table(workspace: Workspace, search: AuditFilter, limit: int | None = None) -> "pd.DataFrame":
    """The matching entries, newest first. Details read like "what=bulletin series=3"."""
    import pandas as pd

    query = sa.select(audit.c.created_at, audit.c.user_name, audit.c.action, audit.c.address, audit.c.details)
    for word in search.words.split():
        searched = (audit.c.user_name, audit.c.action, audit.c.address, audit.c.details)
        query = query.where(sa.or_(*(column.icontains(word, autoescape=True) for column in searched)))
    if search.action:
        query = query.where(audit.c.action == search.action)
    if search.first_day:
        query = query.where(audit.c.created_at >= datetime.combine(search.first_day, time.min, UTC))
    if search.last_day:
        query = query.where(audit.c.created_at <= datetime.combine(search.last_day, time.max, UTC))
    with workspace.reading() as db:
        rows = db.execute(query.order_by(audit.c.created_at.desc()).limit(limit)).all()
    return pd.DataFrame(rows, columns=["time", "user", "action", "address", "details"])


def recorded_actions(workspace: Workspace) -> list[str]:
    with workspace.reading() as db:
        return sorted(db.scalars(sa.select(audit.c.action).distinct()))
