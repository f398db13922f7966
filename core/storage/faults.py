"""What a user is told, and what is logged, when work fails."""

import errno
import logging
import os
import sqlite3
import traceback

import sqlalchemy as sa

from core.errors import InputError

UNEXPECTED = "Throughline met a fault of its own ({}); try again, and report it with the server's log if it recurs."
DATASET_GONE = "That dataset is no longer in the workspace; choose another."
_POSTGRES_DISK_FULL = "53100"
_POSTGRES_FOREIGN_KEY = "23503"

log = logging.getLogger("throughline")


def explain(error: BaseException) -> str | None:
    """One sentence for a failure that a user or administrator can put right; None for a fault in the program."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The server ran out of memory; choose fewer incidents or give it more memory."
    if _refers_to_deleted_dataset(error):
        return DATASET_GONE
    cause = getattr(error, "orig", error)
    sqlite_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    if (
        getattr(cause, "errno", None) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
        or getattr(cause, "sqlstate", None) == _POSTGRES_DISK_FULL
        or sqlite_code == sqlite3.SQLITE_FULL
    ):
        return "The disk is full, so this could not be saved; free some space and try again."
    if sqlite_code == sqlite3.SQLITE_IOERR:
        return "The disk is full or failing, so this could not be saved; free some space and try again."
    if sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return "The workspace's database is damaged; restore a backup into a new workspace folder."
    if isinstance(error, sa.exc.OperationalError | sa.exc.TimeoutError) and sqlite_code != sqlite3.SQLITE_ERROR:
        return "The database is not answering; try again, and check that it is running and can be written to."
    return None


def _refers_to_deleted_dataset(error: BaseException) -> bool:
    """SQLite does not say which reference failed, but whatever else a dataset's rows refer to is deleted with it."""
    if not isinstance(error, sa.exc.IntegrityError) or "dataset_id" not in (error.statement or ""):
        return False
    return (
        getattr(error.orig, "sqlite_errorcode", None) == sqlite3.SQLITE_CONSTRAINT_FOREIGNKEY
        or getattr(error.orig, "sqlstate", None) == _POSTGRES_FOREIGN_KEY
    )


def report(error: BaseException) -> str:
    """The sentence for any failure. A fault in the program is logged without its message, which may quote a case."""
    if sentence := explain(error):
        return sentence
    kind = type(error).__name__
    if os.environ.get("THROUGHLINE_DEBUG"):
        log.error(kind, exc_info=error)
    else:
        log.error("%s\n%s", kind, "".join(traceback.format_tb(error.__traceback__)))
    return UNEXPECTED.format(kind)
