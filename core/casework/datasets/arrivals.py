"""When data last reached a dataset, and whether an unattended import has failed since."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime

from core.casework.datasets import datasets
from core.casework.datasets.datasets import Version
from core.storage import faults, schema
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Arrival:
    """A file that came, and whether it changed anything, or the `failure` that stopped it."""

    at: datetime
    file_name: str
    changed: bool = True
    failure: str = ""


def note_arrival(workspace: Workspace, dataset_id: str, file_name: str, changed: bool) -> None:
    with workspace.transaction():
        if not changed:
            _note(workspace, dataset_id, "repeat", file_name=file_name, changed=False)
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


def last_arrival(workspace: Workspace, latest: Version) -> Arrival | None:
    """The import that the dataset stands on, or a later file that changed nothing and so made no version."""
    standing = (each for each in datasets.versions(workspace, latest.dataset_id) if each.number <= latest.previous + 1)
    found = [Arrival(each.created_at, each.file_name) for each in standing if each.file_name][:1]
    found += filter(None, [_noted(workspace, latest.dataset_id, "repeat")])
    return max(found, key=lambda arrival: arrival.at, default=None)


def last_failure(workspace: Workspace, dataset_id: str) -> Arrival | None:
    return _noted(workspace, dataset_id, "failure")


def _note(workspace: Workspace, dataset_id: str, name: str, **facts: object) -> None:
    workspace.set_document(dataset_id, name, {"at": schema.now().isoformat(), **facts})


def _noted(workspace: Workspace, dataset_id: str, name: str) -> Arrival | None:
    facts = workspace.document(dataset_id, name)
    return facts and Arrival(**facts | {"at": datetime.fromisoformat(facts["at"])})
