"""A workspace as one zip file, which restores into either database.

The archive holds a manifest, a file of JSON lines for each table, and a file for each blob.
"""

import io
import json
import os
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from core.errors import Answer, InputError
from core.storage import database, schema
from core.storage.cache import purge
from core.storage.workspace import Workspace

MAX_MEMBER_BYTES = 10**9
"""The most that either database holds in one value, and so the most that a true backup has in a blob or a row."""

_MANIFEST = "throughline.json"
_TABLES = [table for table in schema.metadata.sorted_tables if table not in schema.TRANSIENT]
_ROWS_AT_ONCE = 500
_JSON_COLUMNS = ("body", "candidates", "outcome")
"""In every format there has been. The database knows them only as text."""
_DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, LookupError, TypeError, ValueError, sa.exc.IntegrityError)


def back_up(workspace: Workspace, archive: Path) -> dict[str, int]:
    """Write the workspace as it is at one moment, while others go on working. Returns the rows in each table."""
    if archive.exists() and not _is_backup(archive):
        raise InputError(f"{archive} exists and is not a Throughline backup; choose another name.")
    if not archive.parent.is_dir():
        raise InputError(f"There is no folder {archive.parent}; make it or choose another.")
    # An earlier backup under this name stays whole until the new one is.
    descriptor, partial = tempfile.mkstemp(dir=archive.parent, prefix=f".{archive.name}.")
    try:
        with os.fdopen(descriptor, "wb") as file, workspace.engine.connect() as db:
            database.begin_snapshot(db)
            with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as zipped:
                counts = {table.name: _write_table(db, table, zipped) for table in _TABLES}
                manifest = {"format": schema.FORMAT_VERSION, "rows": counts, "files": len(zipped.filelist) + 1}
                zipped.writestr(_MANIFEST, json.dumps(manifest))
            file.flush()
            os.fsync(descriptor)
        Path(partial).replace(archive)
    finally:
        Path(partial).unlink(missing_ok=True)
    return counts


def restore(workspace: Workspace, archive: Path, replace: bool = False) -> dict[str, int]:
    """Load a backup of any format, wholly or not at all. Without `replace`, the workspace must hold no work."""
    if not archive.is_file():
        raise InputError(f"There is no file {archive}; check the path.")
    try:
        with zipfile.ZipFile(archive) as zipped, workspace.transaction() as db:
            manifest = json.loads(_read(zipped, _MANIFEST))
            database.require_known_format(manifest["format"], "backup")
            if not replace and _holds_work(db):
                raise InputError("This workspace is not empty", Answer.EMPTY_WORKSPACE)
            replaced, secret = db.scalars(sa.select(schema.datasets.c.id)).all(), workspace.secret
            tables = _empty_tables(db, manifest["format"])
            counts = {table.name: _read_table(db, table, zipped) for table in tables if table.name in manifest["rows"]}
            if counts != manifest["rows"] or len(zipped.filelist) != manifest["files"]:
                raise zipfile.BadZipFile
            database.upgrade(db)
            db.execute(schema.settings.insert().values(name="secret", body=secret))
    except InputError:
        raise
    except _DAMAGE as error:
        raise InputError(f"{archive} is damaged or is not a Throughline backup; nothing was changed.") from error
    for dataset_id in replaced:
        purge(workspace, dataset_id)
    return counts


def _is_backup(archive: Path) -> bool:
    return archive.is_file() and zipfile.is_zipfile(archive) and zipfile.Path(archive, _MANIFEST).exists()


def _kept(table: sa.Table) -> sa.ColumnElement[bool]:
    """Everything but the key that signs cookies, which stays with its own workspace."""
    return table.c.name != "secret" if table is schema.settings else sa.true()


def _blobs(table: sa.Table) -> list[sa.Column]:
    return [column for column in table.columns if isinstance(column.type, sa.LargeBinary)]


def _write_table(db: sa.Connection, table: sa.Table, zipped: zipfile.ZipFile) -> int:
    count = 0
    rows = sa.select(*schema.light(table)).where(_kept(table))
    with zipped.open(f"{table.name}.jsonl", "w", force_zip64=True) as member:
        for row in db.execute(rows, execution_options={"yield_per": _ROWS_AT_ONCE}):
            member.write(json.dumps(row._asdict(), default=datetime.isoformat).encode() + b"\n")
            count += 1
    for column in _blobs(table):
        blobs = sa.select(table.c.id, column).where(column.is_not(None))
        for row_id, content in db.execute(blobs, execution_options={"yield_per": 1}):
            zipped.writestr(f"{table.name}/{row_id}.{column.name}", content, zipfile.ZIP_STORED)
    return count


def _read_table(db: sa.Connection, table: sa.Table, zipped: zipfile.ZipFile) -> int:
    count = 0
    rows = _rows(table, zipped)
    while batch := list(islice(rows, 1 if _blobs(table) else _ROWS_AT_ONCE)):
        db.execute(table.insert(), batch)
        count += len(batch)
    return count


def _rows(table: sa.Table, zipped: zipfile.ZipFile) -> Iterator[dict[str, Any]]:
    members = set(zipped.namelist())
    moments = [column.name for column in table.columns if isinstance(column.type, schema.Moment)]
    with io.BufferedReader(zipped.open(f"{table.name}.jsonl")) as lines:  # type: ignore[type-var]
        while line := lines.readline(MAX_MEMBER_BYTES):
            row = json.loads(line)
            row |= {name: datetime.fromisoformat(row[name]) for name in moments if row[name]}
            for column in _blobs(table):
                member = f"{table.name}/{row['id']}.{column.name}"
                row[column.name] = _read(zipped, member) if member in members else None
            yield row


def _read(zipped: zipfile.ZipFile, member: str) -> bytes:
    size = zipped.getinfo(member).file_size
    if size > MAX_MEMBER_BYTES:
        raise zipfile.BadZipFile
    with zipped.open(member) as file:
        return file.read(size)


def _holds_work(db: sa.Connection) -> bool:
    work = (table for table in _TABLES if table not in (schema.settings, schema.audit))
    return any(db.scalar(sa.select(table.c.id).limit(1)) for table in work)


def _empty_tables(db: sa.Connection, version: int) -> list[sa.Table]:
    """Replace the database with the tables of this format, so that a backup migrates as a workspace does."""
    if version not in range(1, schema.FORMAT_VERSION + 1):
        raise zipfile.BadZipFile
    schema.metadata.drop_all(db)
    db.exec_driver_sql("DROP TABLE alembic_version")
    database.upgrade(db, version)
    tables = sa.MetaData()

    @sa.event.listens_for(tables, "column_reflect")
    def typed(inspector: Any, table: sa.Table, column: dict[str, Any]) -> None:
        if column["name"] in _JSON_COLUMNS or isinstance(column["type"], sa.DateTime):
            column["type"] = schema.Json() if column["name"] in _JSON_COLUMNS else schema.Moment()

    tables.reflect(db)
    return tables.sorted_tables
