"""When data last reached a dataset, and whether an unattended import has failed since."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from core.casework.datasets import datasets
from core.storage import faults, schema
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Arrival:
    """A file that came, and what it did or the `failure` that stopped it."""

    at: datetime
    file_name: str
    added: int = 0
    amended: int = 0
    failure: str = ""


def note_arrival(workspace: Workspace, dataset_id: str, file_name: str, added: int, amended: int) -> None:
    with workspace.transaction():
        _note(workspace, dataset_id, "arrival", file_name=file_name, added=added, amended=amended)
        workspace.set_document(dataset_id, "failure", None)


@contextmanager
def attempt(workspace: Workspace, dataset_id: str | None, file_name: str) -> Iterator[None]:
    """An import counts as failed until its arrival is noted, so that one that is killed shows too."""
    if dataset_id:
        _note(workspace, dataset_id, "failure", file_name=file_name)
    try:
        yield
    except Exception as error:
        if dataset_id:
            _note(workspace, dataset_id, "failure", file_name=file_name, failure=faults.report(error))
        raise


def last_arrival(workspace: Workspace, dataset_id: str) -> Arrival | None:
    """Also of a file that changed nothing, and so made no version."""
    if noted := _noted(workspace, dataset_id, "arrival"):
        return noted
    last = next((each for each in datasets.versions(workspace, dataset_id) if each.file_name), None)
    return Arrival(last.created_at, last.file_name, last.added, last.amended) if last else None


def last_failure(workspace: Workspace, dataset_id: str) -> Arrival | None:
    return _noted(workspace, dataset_id, "failure")


def _note(workspace: Workspace, dataset_id: str, name: str, **facts: object) -> None:
    workspace.set_document(dataset_id, name, {"at": schema.now().isoformat(), **facts})


def _noted(workspace: Workspace, dataset_id: str, name: str) -> Arrival | None:
    facts = workspace.document(dataset_id, name)
    return facts and Arrival(**facts | {"at": datetime.fromisoformat(facts["at"])})
