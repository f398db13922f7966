"""Who is signed in. The server keeps the record, so a copied cookie stops working when its session ends."""

import hashlib
import secrets
from contextlib import suppress
from datetime import timedelta

import sqlalchemy as sa

from core.accounts.accounts import user_of
from core.accounts.roles import User
from core.storage.schema import now, sessions, users
from core.storage.workspace import Workspace

LONGEST = timedelta(hours=12)
_NOTE_ACTIVITY_EVERY = timedelta(seconds=30)


def begin_session(workspace: Workspace, user: User) -> str:
    """A token for the cookie. Only its digest is stored."""
    token = secrets.token_urlsafe(32)
    with workspace.transaction() as db:
        db.execute(sessions.delete().where(sessions.c.created_at < now() - LONGEST))
        db.execute(sessions.insert().values(id=_digest(token), user_id=user.id))
    return token


def session_user(workspace: Workspace, token: str, idle_limit: timedelta) -> User | None:
    """The user, with their present role, unless the session has ended or sat idle too long."""
    this = sessions.c.id == _digest(token)
    live = sa.and_(this, sessions.c.seen_at > now() - idle_limit, sessions.c.created_at > now() - LONGEST)
    with workspace.reading() as db:
        row = db.execute(sa.select(users, sessions.c.seen_at).join(sessions).where(live, ~users.c.disabled)).first()
    if row is None:
        return None
    if row.seen_at < now() - _NOTE_ACTIVITY_EVERY:
        with suppress(sa.exc.OperationalError), workspace.transaction() as db:  # A full disk signs nobody out.
            db.execute(sessions.update().where(this).values(seen_at=now()))
    return user_of(row)


def end_session(workspace: Workspace, token: str) -> None:
    with workspace.transaction() as db:
        db.execute(sessions.delete().filter_by(id=_digest(token)))


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
