"""The tables of a workspace. A change here needs a migration and a higher `FORMAT_VERSION`."""

import json
import secrets
from datetime import UTC, datetime
from typing import Any

import sqlalchemy as sa
from sqlalchemy import Boolean, Column, ForeignKey, Integer, LargeBinary, Table, UniqueConstraint

FORMAT_VERSION = 2
"""The number of the newest migration."""


def new_id() -> str:
    """An id that cannot be guessed and says nothing about its row, so it may appear in a URL."""
    return secrets.token_hex(12)


def now() -> datetime:
    """The present moment in UTC."""
    return datetime.now(UTC)


class Moment(sa.TypeDecorator[datetime]):
    """A moment that comes back in UTC from either database."""

    impl = sa.DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: sa.Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class Text(sa.TypeDecorator[str]):
    """Text without the NUL character, which PostgreSQL refuses."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | None:
        return value and value.replace("\0", "")


class Json(sa.TypeDecorator[Any]):
    """JSON kept as text, because PostgreSQL's own type refuses the NaN that SQLite's accepts."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str:
        return json.dumps(value, separators=(",", ":"))

    def process_result_value(self, value: str | None, dialect: sa.Dialect) -> Any:
        return value and json.loads(value)


metadata = sa.MetaData(
    naming_convention={
        "ix": "ix_%(table_name)s_%(column_0_name)s",
        "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        "fk": "fk_%(table_name)s_%(column_0_name)s",
        "pk": "pk_%(table_name)s",
    }
)


def light(table: Table) -> list[Column]:
    """A table's columns without its blobs."""
    return [column for column in table.columns if not isinstance(column.type, LargeBinary)]


def _table(name: str, *items: str | sa.schema.SchemaItem) -> Table:
    """A name among `items` is a column of text. Blobs go last: SQLite reads through a row to reach a later column."""
    return Table(
        name,
        metadata,
        Column("id", Text, primary_key=True, default=new_id),
        Column("created_at", Moment, nullable=False, default=now),
        Column("body", Json, nullable=False, default=dict),
        *(_text(item) if isinstance(item, str) else item for item in items),
    )


def _parent(column: str, table: str, *, optional: bool = False) -> Column:
    return Column(column, Text, ForeignKey(f"{table}.id", ondelete="CASCADE"), nullable=optional, index=True)


def _dataset(*, optional: bool = False) -> Column:
    return _parent("dataset_id", "datasets", optional=optional)


def _text(name: str, *, index: bool = False, unique: bool = False) -> Column:
    return Column(name, Text, nullable=False, default="", index=index, unique=unique)


def _integer(name: str, default: int | None = None) -> Column:
    return Column(name, Integer, nullable=False, default=default)


def _updated_at() -> Column:
    return Column("updated_at", Moment, nullable=False, default=now, onupdate=now)


settings = _table("settings", _text("name", unique=True))

datasets = _table("datasets", "name", "created_by", _updated_at())

dataset_versions = _table(
    "dataset_versions",
    _dataset(),
    _integer("number"),
    "created_by",
    Column("rejected", LargeBinary),
    UniqueConstraint("dataset_id", "number"),
)

ledgers = _table(
    "ledgers",
    _dataset(),
    Column("history", LargeBinary, nullable=False),
    Column("rows", LargeBinary, nullable=False),
    UniqueConstraint("dataset_id"),
)

documents = _table("documents", _dataset(), "name", UniqueConstraint("dataset_id", "name"))

known_series_files = _table("known_series_files", _dataset(), "name", "created_by")

layers = _table(
    "layers", _dataset(optional=True), "kind", "name", "created_by", Column("content", LargeBinary, nullable=False)
)

selections = _table("selections", _dataset(optional=True), "created_by")

runs = _table(
    "runs",
    _dataset(),
    _integer("version"),
    _text("request_key", index=True),
    "created_by",
    Column("candidates", Json, nullable=False, default=list),
)

registers = _table(
    "registers", _dataset(), Column("content", LargeBinary, nullable=False), UniqueConstraint("dataset_id")
)

series = _table(
    "series",
    _dataset(),
    _integer("number"),
    "name",
    "status",
    _integer("revision", 1),
    "created_by",
    _updated_at(),
    UniqueConstraint("dataset_id", "number"),
)

series_events = _table(
    "series_events",
    _dataset(),
    _parent("series_id", "series", optional=True),
    _integer("sequence", 0),
    "action",
    "created_by",
)

dismissals = _table("dismissals", _dataset(), "key", "created_by")

views = _table(
    "views",
    _dataset(optional=True),
    "title",
    "created_by",
    Column("expires_at", Moment),
    Column("revoked", Boolean, nullable=False, default=False),
    Column("snapshot", LargeBinary, nullable=False),
)

studies = _table("studies", _dataset(optional=True), "title", _integer("revision", 1), "created_by", _updated_at())

uploads = _table("uploads", "filename", "created_by")

upload_parts = _table(
    "upload_parts", _parent("upload_id", "uploads"), _integer("number"), Column("content", LargeBinary, nullable=False)
)

users = _table(
    "users",
    _text("name", unique=True),
    "role",
    Column("password_hash", Text),
    Column("provider_subject", Text, unique=True),
    Column("disabled", Boolean, nullable=False, default=False),
    _integer("failed_attempts", 0),
    Column("locked_until", Moment),
)

sessions = _table("sessions", _parent("user_id", "users"), Column("seen_at", Moment, nullable=False, default=now))

# The trail names users and datasets without referring to them, so that it outlives both.
audit = _table("audit", "user_name", "action", "address", "details", sa.Index(None, "created_at"))

jobs = _table(
    "jobs",
    _dataset(optional=True),
    "work",
    _text("status", index=True),
    "created_by",
    Column("heartbeat_at", Moment),
    Column("outcome", Json),
)

TRANSIENT = frozenset({uploads, upload_parts, sessions, jobs})
"""Tables that a backup leaves out."""
