"""Accounts: making and changing them, and proving that one is yours."""

import unicodedata
from dataclasses import dataclass
from datetime import timedelta
from functools import cache
from typing import Any

import argon2
import sqlalchemy as sa

from core.accounts.roles import ACCOUNT_ROLES, Role, User
from core.errors import InputError
from core.storage.schema import new_id, now, sessions, users
from core.storage.workspace import Workspace

MIN_PASSWORD_LENGTH = 12
MAX_PASSWORD_LENGTH = 256
MAX_NAME_LENGTH = 120
ATTEMPTS_BEFORE_LOCKOUT = 5
LOCKOUT = timedelta(minutes=15)
REFUSED = (
    f"The name or password is wrong, or the account is locked; {ATTEMPTS_BEFORE_LOCKOUT} wrong passwords lock it "
    f"for {LOCKOUT.seconds // 60} minutes."
)

_hasher = argon2.PasswordHasher()


@dataclass(frozen=True)
class Account:
    """An account as an administrator sees it. One with no password signs in through the identity provider."""

    user: User
    has_password: bool
    disabled: bool
    locked: bool


def user_of(row: sa.Row) -> User:
    return User(row.id, row.name, ACCOUNT_ROLES[row.role])


def list_accounts(workspace: Workspace) -> list[Account]:
    with workspace.reading() as db:
        rows = db.execute(users.select().order_by(users.c.name)).all()
    return [Account(user_of(row), row.password_hash is not None, row.disabled, _is_locked(row)) for row in rows]


def find_account(workspace: Workspace, name: str) -> Account:
    """The account with this name, in any case."""
    for account in list_accounts(workspace):
        if account.user.name == _folded(name):
            return account
    raise InputError(f"There is no account called {name}; check the name.")


def add_account(workspace: Workspace, name: str, role: Role, password: str | None) -> User:
    """Make an account. Without a password, its name must be the one that the identity provider gives."""
    user = User(new_id(), _folded(name), role)
    if not 0 < len(user.name) <= MAX_NAME_LENGTH or not user.name.isprintable():
        raise InputError(f"An account's name needs 1 to {MAX_NAME_LENGTH} ordinary characters; choose another.")
    password_hash = None if password is None else _hash_new(password)
    with workspace.transaction() as db:
        if _row(db, name=user.name):
            raise InputError(f"There is already an account called {user.name}; choose another name.")
        db.execute(users.insert().values(id=user.id, name=user.name, role=role.label, password_hash=password_hash))
    return user


def set_password(workspace: Workspace, user_id: str, password: str) -> None:
    """Replace a password, lift any lockout and end the account's sessions."""
    password_hash = _hash_new(password)
    with workspace.transaction() as db:
        _update(db, user_id, password_hash=password_hash, failed_attempts=0, locked_until=None)
        db.execute(sessions.delete().filter_by(user_id=user_id))


def change_account(workspace: Workspace, user_id: str, role: Role, disabled: bool) -> None:
    """Set an account's role and whether it may sign in. The last administrator stays one."""
    administrators = sa.select(users.c.id).filter_by(role=Role.ADMINISTRATOR.label, disabled=False)
    with workspace.transaction() as db:
        if db.scalars(administrators).all() == [user_id] and (disabled or role is not Role.ADMINISTRATOR):
            raise InputError("This is the only administrator; make another one first.")
        _update(db, user_id, role=role.label, disabled=disabled)
        if disabled:
            db.execute(sessions.delete().filter_by(user_id=user_id))


def unlock(workspace: Workspace, user_id: str) -> None:
    """Lift a lockout before it runs out."""
    with workspace.transaction() as db:
        _update(db, user_id, failed_attempts=0, locked_until=None)


def check_password(workspace: Workspace, name: str, password: str) -> User:
    """The user with this name and password. Every refusal reads the same and costs one hash."""
    # The attempt is counted before it is checked, so that guesses sent together cannot outrun the lockout.
    with workspace.transaction() as db:
        row = _row(db, name=_folded(name), disabled=False)
        if row is None or row.password_hash is None or _is_locked(row):
            row = None
        elif row.failed_attempts + 1 < ATTEMPTS_BEFORE_LOCKOUT:
            _update(db, row.id, failed_attempts=row.failed_attempts + 1)
        else:
            _update(db, row.id, failed_attempts=0, locked_until=now() + LOCKOUT)
    try:
        _hasher.verify(row.password_hash if row else _decoy_hash(), unicodedata.normalize("NFKC", password))
    except argon2.exceptions.VerificationError:
        row = None
    if row is None:
        raise InputError(REFUSED)
    unlock(workspace, row.id)
    return user_of(row)


def match_provider_identity(workspace: Workspace, subject: str, name: str | None) -> User:
    """The user whom the identity provider vouches for.

    The first sign-in claims the passwordless account with that name. Later ones go by `subject`, which a provider
    never gives to a second person, as it may a name.
    """
    with workspace.transaction() as db:
        row = _row(db, provider_subject=subject)
        if row is None and name:
            row = _row(db, name=_folded(name), provider_subject=None, password_hash=None)
        if row is None or row.disabled:
            raise InputError("Your agency knows you, but you have no account here; ask an administrator for one.")
        _update(db, row.id, provider_subject=subject)
    return user_of(row)


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().lower()


def _hash_new(password: str) -> str:
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_PASSWORD_LENGTH:
        raise InputError(
            f"A password needs {MIN_PASSWORD_LENGTH} to {MAX_PASSWORD_LENGTH} characters; a few words will do."
        )
    return _hasher.hash(unicodedata.normalize("NFKC", password))


@cache
def _decoy_hash() -> str:
    return _hasher.hash(new_id())


def _is_locked(row: sa.Row) -> bool:
    return row.locked_until is not None and row.locked_until > now()


def _row(db: sa.Connection, **key: Any) -> sa.Row | None:
    return db.execute(users.select().filter_by(**key)).first()


def _update(db: sa.Connection, user_id: str, **values: Any) -> None:
    if not db.execute(users.update().filter_by(id=user_id).values(**values)).rowcount:
        raise InputError("That account does not exist; choose one from the list.")
