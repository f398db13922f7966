"""Connecting to SQLite or PostgreSQL, and bringing either to the current format."""

import sqlite3
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from core.errors import InputError
from core.storage.schema import FORMAT_VERSION

SQLITE_FILE = "throughline.sqlite"
WRITER_WAIT_S = 60
_WRITER_LOCK = 0x7468726F  # Any number, so long as every process uses the same one.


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
    if version < FORMAT_VERSION:
        with engine.begin() as db:
            begin_writing(db)
            upgrade(db)


def upgrade(db: sa.Connection, version: int = FORMAT_VERSION) -> None:
    """Apply the migrations up to this format, inside the caller's transaction."""
    from alembic import command, config

    settings = config.Config(attributes={"connection": db})
    settings.set_main_option("script_location", "core.storage:migrations")
    command.upgrade(settings, str(version))
