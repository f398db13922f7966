"""Files between upload and import. They wait in the database, because web and worker processes share no disk."""

import re
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path
from typing import IO, Any, TypeVar

import sqlalchemy as sa

from core.errors import InputError
from core.storage.schema import new_id, now, upload_parts, uploads
from core.storage.workspace import Workspace

T = TypeVar("T")
KEEP = timedelta(days=1)
PART_BYTES = 8 * 2**20
_GONE = "The uploaded file is no longer on the server; upload it again."


def stage_upload(workspace: Workspace, stream: IO[bytes], filename: str, owner: str) -> str:
    """Store a file a part at a time, so that neither memory nor other writers wait on its size."""
    discard_stale_uploads(workspace)
    upload_id = new_id()
    with workspace.transaction() as db:
        db.execute(uploads.insert().values(id=upload_id, filename=_safe_name(filename), created_by=owner))
    try:
        for number, content in enumerate(iter(lambda: stream.read(PART_BYTES), b"")):
            with workspace.transaction() as db:
                db.execute(upload_parts.insert().values(upload_id=upload_id, number=number, content=content))
    except Exception:
        discard_upload(workspace, upload_id)
        raise
    return upload_id


@contextmanager
def staged_upload(workspace: Workspace, upload_id: str) -> Iterator[Path]:
    """A temporary copy on this machine, under the name it was uploaded with."""
    with tempfile.TemporaryDirectory(prefix="throughline-") as directory:
        with workspace.reading() as db:
            filename = db.scalar(sa.select(uploads.c.filename).filter_by(id=upload_id))
            if filename is None:
                raise InputError(_GONE)
            parts = sa.select(upload_parts.c.content).filter_by(upload_id=upload_id).order_by(upload_parts.c.number)
            path = Path(directory) / filename
            with path.open("wb") as file:
                file.writelines(db.scalars(parts, execution_options={"yield_per": 1}))
        yield path


def annotate(workspace: Workspace, upload_id: str, body: dict[str, Any]) -> None:
    """Keep what has been said about an upload with it."""
    with workspace.transaction() as db:
        db.execute(uploads.update().filter_by(id=upload_id).values(body=body))


def annotation(workspace: Workspace, upload_id: str) -> dict[str, Any]:
    with workspace.reading() as db:
        body = db.scalar(sa.select(uploads.c.body).filter_by(id=upload_id))
    if body is None:
        raise InputError(_GONE)
    return body


def annotated_uploads(workspace: Workspace, owner: str) -> list[str]:
    """The ids of someone's waiting uploads that have an annotation, newest first."""
    theirs = sa.select(uploads.c.id, uploads.c.body).filter_by(created_by=owner).order_by(uploads.c.created_at.desc())
    with workspace.reading() as db:
        return [upload_id for upload_id, body in db.execute(theirs.where(uploads.c.created_at > now() - KEEP)) if body]


def read_once(workspace: Workspace, upload_id: str, read: Callable[[Path], T]) -> T:
    """What `read` makes of a file, which then goes whether or not it could be read."""
    try:
        with staged_upload(workspace, upload_id) as path:
            return read(path)
    finally:
        discard_upload(workspace, upload_id)


def discard_upload(workspace: Workspace, upload_id: str) -> None:
    """Remove a raw file, which may hold names that the import left out."""
    with workspace.transaction() as db:
        db.execute(uploads.delete().filter_by(id=upload_id))


def discard_stale_uploads(workspace: Workspace) -> None:
    """Remove the files that nobody went on to import."""
    with workspace.transaction() as db:
        db.execute(uploads.delete().where(uploads.c.created_at < now() - KEEP))


def _safe_name(filename: str) -> str:
    """The end of the name, without anything that a file system would read as a folder or refuse."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", filename).encode()[-200:].decode(errors="ignore").strip(". ") or "file"
