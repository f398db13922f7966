"""A workspace: the database that holds all casework, and the cache beside it."""

import os
import secrets
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import platformdirs
import sqlalchemy as sa

from core.errors import InputError
from core.storage import database, faults, schema
from core.storage.cache_backends import DiskCache, RedisCache
from core.units import Units

READ_ONLY = "This is a read-only demo, so nothing can be changed; install Throughline to work on your own data."
_WRITABLE_WHEN_READ_ONLY = (schema.runs, schema.registers, schema.selections, schema.jobs)


class Workspace:
    """Safe to share between threads. Another process opens its own from the same `location`."""

    def __init__(self, directory: Path, database_url: str | None, redis_url: str | None) -> None:
        self.directory = directory
        self.database_url = database_url
        self.redis_url = redis_url
        self.engine = database.connect(directory, database_url)
        self.read_only = False
        self._thread = threading.local()

    @property
    def location(self) -> tuple[Path, str | None, str | None]:
        """The arguments of `open_workspace`."""
        return self.directory, self.database_url, self.redis_url

    @cached_property
    def cache(self) -> DiskCache | RedisCache:
        """Where results that can be computed again are kept."""
        return RedisCache(self.redis_url) if self.redis_url else DiskCache(self.directory / "cache")

    @cached_property
    def secret(self) -> str:
        """The random key, made with the workspace, that signs its cookies and cache entries."""
        return self.setting("secret")

    @property
    def units(self) -> Units:
        """Kilometres unless the agency has chosen miles."""
        return Units(self.setting("units", Units.KILOMETRES))

    @contextmanager
    def transaction(self) -> Iterator[sa.Connection]:
        """Changes that are all durable on leaving, or all undone. A nested transaction joins the outer one."""
        if (db := getattr(self._thread, "writing", None)) is not None:
            yield db
            return
        with self.engine.begin() as db:
            database.begin_writing(db)
            self._thread.writing = db
            try:
                yield db
            finally:
                self._thread.writing = None

    @contextmanager
    def reading(self) -> Iterator[sa.Connection]:
        """A connection that waits for no writer, and sees this thread's open transaction."""
        if (db := getattr(self._thread, "writing", None)) is not None:
            yield db
            return
        with self.engine.connect() as db:
            yield db

    def setting(self, name: str, default: Any = None) -> Any:
        return self._get(schema.settings, default, name=name)

    def set_setting(self, name: str, value: Any) -> None:
        """Store any JSON value; None removes it."""
        self._put(schema.settings, value, name=name)

    def document(self, dataset_id: str, name: str, default: Any = None) -> Any:
        """A value kept with a dataset, such as its learned weights."""
        return self._get(schema.documents, default, dataset_id=dataset_id, name=name)

    def set_document(self, dataset_id: str, name: str, value: Any) -> None:
        """Store any JSON value; None removes it."""
        self._put(schema.documents, value, dataset_id=dataset_id, name=name)

    def next_number(self, counter: str) -> int:
        """1, 2, 3 and so on, never repeated even when the numbered rows are deleted."""
        with self.transaction():
            number = self.setting(f"counter:{counter}", 0) + 1
            self.set_setting(f"counter:{counter}", number)
        return number

    def make_read_only(self) -> None:
        """From now on refuse every change to casework. Searches may still be run and remembered."""
        self.read_only = True
        sa.event.listen(self.engine, "before_execute", _refuse_casework_changes)

    def _get(self, table: sa.Table, default: Any, **key: str) -> Any:
        with self.reading() as db:
            value = db.scalar(sa.select(table.c.body).filter_by(**key))
        return default if value is None else value

    def _put(self, table: sa.Table, value: Any, **key: str) -> None:
        with self.transaction() as db:
            db.execute(table.delete().filter_by(**key))
            if value is not None:
                db.execute(table.insert().values(body=value, **key))


def _refuse_casework_changes(db: sa.Connection, statement: Any, *_: Any) -> None:
    if isinstance(statement, sa.UpdateBase) and statement.table not in _WRITABLE_WHEN_READ_ONLY:
        raise InputError(READ_ONLY)


def open_workspace(directory: Path | str, database_url: str | None = None, redis_url: str | None = None) -> Workspace:
    """Open a workspace, creating it or migrating it as needed."""
    directory = Path(directory).expanduser().absolute()
    try:
        directory.mkdir(mode=0o700, parents=True, exist_ok=True)
        if database_url is None and not (file := directory / database.SQLITE_FILE).exists():
            file.touch(mode=0o600)
    except OSError as error:
        raise InputError(f"The workspace {directory} cannot be made ({error.strerror}); choose another.") from error
    workspace = Workspace(directory, database_url, redis_url)
    try:
        database.migrate(workspace.engine)
        if workspace.setting("secret") is None:
            with workspace.transaction():
                workspace.set_setting("secret", workspace.setting("secret", secrets.token_hex(32)))
    except sa.exc.DBAPIError as error:
        if sentence := faults.explain(error):
            raise InputError(sentence) from error
        raise
    return workspace


_open_once = cache(open_workspace)
_opening = threading.Lock()


def current_workspace() -> Workspace:
    """The workspace that the environment names, opened once in each process."""
    with _opening:
        return _open_once(*_named_location())


def workspace_exists() -> bool:
    """Whether `current_workspace` would open a workspace, not make one."""
    directory, database_url, _ = _named_location()
    return database_url is not None or (directory / database.SQLITE_FILE).exists()


def _named_location() -> tuple[Path, str | None, str | None]:
    directory = os.environ.get("THROUGHLINE_WORKSPACE") or platformdirs.user_data_dir("throughline", appauthor=False)
    return Path(directory).expanduser(), os.environ.get("DATABASE_URL") or None, os.environ.get("REDIS_URL") or None
