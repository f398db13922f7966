"""Connecting to SQLite or PostgreSQL, and bringing either to the current format."""

import errno
import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from core.casework.schema import FORMAT_VERSION
from core.errors import InputError

SQLITE_FILE = "throughline.sqlite"
WRITER_WAIT_S = 60
_WRITER_LOCK = 0x7468726F  # Any number, so long as every process uses the same one.
_POSTGRES_DISK_FULL = "53100"


def connect(directory: Path, database_url: str | None) -> sa.Engine:
    """An engine whose errors never quote the values in a statement, which may be case data."""
    if database_url is None:
        url = sa.URL.create("sqlite", database=str(directory / SQLITE_FILE))
        engine = sa.create_engine(url, hide_parameters=True, max_overflow=-1, connect_args={"timeout": WRITER_WAIT_S})
        sa.event.listen(engine, "connect", _configure_sqlite)
        return engine
    if not database_url.startswith(("postgres://", "postgresql://", "postgresql+psycopg://")):
        raise InputError("DATABASE_URL must start with postgresql://; correct it, or unset it to use SQLite.")
    return sa.create_engine(
        sa.make_url(database_url).set(drivername="postgresql+psycopg"),
        hide_parameters=True,
        pool_pre_ping=True,
        max_overflow=20,
        connect_args={"connect_timeout": 5},
    )


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "foreign_keys=ON", "secure_delete=ON"):
        connection.execute(f"PRAGMA {pragma}")
    connection.execute(f"PRAGMA journal_size_limit={2**24}")


def begin_writing(db: sa.Connection) -> None:
    """Wait for the turn to write. One writer at a time makes read-check-write safe on both databases."""
    if db.dialect.name == "sqlite":
        db.exec_driver_sql("BEGIN IMMEDIATE")
    else:
        db.exec_driver_sql(f"SET LOCAL lock_timeout = '{WRITER_WAIT_S}s'; SELECT pg_advisory_xact_lock({_WRITER_LOCK})")


def begin_snapshot(db: sa.Connection) -> None:
    """See the database as it is now until the connection closes, without holding up writers."""
    sqlite = db.dialect.name == "sqlite"
    db.exec_driver_sql("BEGIN" if sqlite else "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ")


def require_known_format(version: int, what: str) -> None:
    """Refuse what a later release wrote, which this one could damage."""
    if version > FORMAT_VERSION:
        raise InputError(
            f"This {what} is in format {version} and this Throughline reads up to format {FORMAT_VERSION}; "
            "install a newer Throughline."
        )


def stored_format(db: sa.Connection) -> int:
    """The number of the last migration applied; 0 for an empty database."""
    if not sa.inspect(db).has_table("alembic_version"):
        return 0
    return int(db.exec_driver_sql("SELECT version_num FROM alembic_version").scalar() or 0)


def migrate(engine: sa.Engine) -> None:
    """Apply any missing migrations, all or none."""
    with engine.connect() as db:
        version = stored_format(db)
    require_known_format(version, "workspace")
    if version == FORMAT_VERSION:
        return
    from alembic import command, config

    settings = config.Config()
    settings.set_main_option("script_location", "core.casework:migrations")
    with engine.begin() as db:
        begin_writing(db)
        settings.attributes["connection"] = db
        command.upgrade(settings, "head")


def explain(error: BaseException) -> str | None:
    """One sentence for a failure that a user or administrator can put right; None for a fault in the program."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory; choose fewer incidents or give it more memory."
    cause = getattr(error, "orig", error)
    sqlite_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    if (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
        or sqlite_code == sqlite3.SQLITE_FULL
    ):
        return "The disk is full, so this change was not saved; free some space and try again."
    if sqlite_code == sqlite3.SQLITE_IOERR:
        return "The disk is full or failing, so this change was not saved; free some space and try again."
    if sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "The workspace's database is damaged; restore a backup into a new workspace folder."
    if isinstance(error, sa.exc.OperationalError | sa.exc.TimeoutError):
        return "The database is not answering; try again, and check that it is running and can be written to."
    return None
