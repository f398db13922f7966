"""Datasets and their versions. A version never changes, so whatever was worked out from it can be shown again."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass
from datetime import date, datetime
from threading import Lock
from typing import Any

import pandas as pd
import sqlalchemy as sa
from cachetools import LRUCache, cached

from core.errors import InputError
from core.incidents.options import ReadOptions
from core.incidents.records import Records
from core.incidents.table import Incidents
from core.incidents.values import among
from core.storage import schema
from core.storage.cache import purge
from core.storage.faults import DATASET_GONE
from core.storage.ledger import Ledger, unpack_rejected
from core.storage.schema import dataset_versions, datasets, ledgers
from core.storage.workspace import Workspace
from core.timing.as_of import runs_to

_MEMO_ROWS = 1_500_000


@dataclass(frozen=True)
class Version:
    """One state of a dataset. `incidents` counts those of the chosen `offences`; none chosen means all.

    `change` says what made the version. `previous` numbers the version before its latest import, if one was.
    """

    id: str
    dataset_id: str
    name: str
    number: int
    created_at: datetime
    created_by: str
    change: str
    file_name: str
    incidents: int
    added: int
    amended: int
    rejected: int
    previous: int
    offences: tuple[str, ...]
    fictional: bool
    has_rejected_rows: bool

    @property
    def title(self) -> str:
        """The dataset's name and the version's number."""
        return f"{self.name}, version {self.number}"


def named(workspace: Workspace, name: str) -> Version | None:
    """The latest version of the dataset with this name, whatever its case and spacing."""
    return next((each for each in list_datasets(workspace) if _plain(each.name) == _plain(name)), None)


def checked_name(workspace: Workspace, name: str, dataset_id: str | None = None) -> str:
    """A name that no other dataset has."""
    if not 0 < len(name := " ".join(name.split())) <= 120:
        raise InputError("A dataset needs a name of up to 120 characters; type one.")
    if (other := named(workspace, name)) and other.dataset_id != dataset_id:
        raise InputError(f'There is already a dataset called "{other.name}"; choose another name.')
    return name


def rename_dataset(workspace: Workspace, dataset_id: str, name: str) -> None:
    with workspace.transaction() as db:
        name = checked_name(workspace, name, dataset_id)
        if not db.execute(datasets.update().filter_by(id=dataset_id).values(name=name)).rowcount:
            raise InputError(DATASET_GONE)


def delete_dataset(workspace: Workspace, dataset_id: str) -> None:
    """Remove a dataset with its versions, and the series, views and cached results that came from it."""
    with workspace.transaction() as db:
        db.execute(datasets.delete().filter_by(id=dataset_id))
    purge(workspace, dataset_id)
    _stored.cache_clear()
    _chosen.cache_clear()
    _earlier_ids.cache_clear()
    _lives.cache_clear()


def list_datasets(workspace: Workspace) -> list[Version]:
    """The latest version of each dataset, newest first."""
    other = dataset_versions.alias()
    highest = sa.select(sa.func.max(other.c.number)).where(other.c.dataset_id == datasets.c.id).scalar_subquery()
    return _find(workspace, dataset_versions.c.number == highest)


def versions(workspace: Workspace, dataset_id: str) -> list[Version]:
    """A dataset's versions, newest first."""
    return _find(workspace, datasets.c.id == dataset_id)


def latest_version(workspace: Workspace, dataset_id: str) -> Version:
    return _one(workspace, datasets.c.id == dataset_id)


def version(workspace: Workspace, version_id: str) -> Version:
    return _one(workspace, dataset_versions.c.id == version_id)


def load(workspace: Workspace, version_id: str) -> Incidents:
    """A version's incidents of the chosen offences, with or without a place. Treat them as read-only."""
    return _chosen(workspace, version_id, version(workspace, version_id).offences)


def load_all(workspace: Workspace, version_id: str) -> Incidents:
    # Another process may have deleted the dataset, which this one's memo would not know.
    return _stored(workspace, version(workspace, version_id).id)


@cached(LRUCache(64), lock=Lock())
def as_of(workspace: Workspace, version_id: str) -> date:
    """The date that a version's data runs to, whichever offences are chosen."""
    return runs_to(load_all(workspace, version_id))


def rows_of(workspace: Workspace, version_id: str, incident_ids: Iterable[str]) -> pd.DataFrame:
    """Those of these incidents that `load` gives, in order of time."""
    incidents = load(workspace, version_id)
    return incidents.table.iloc[incidents.rows_among(incident_ids)]


def new_ids(workspace: Workspace, version_id: str) -> list[str]:
    """The chosen offences' incidents that the latest export added, in time order. A first import adds none."""
    ids, stored = load(workspace, version_id).ids, version(workspace, version_id)
    return (
        ids[~among(ids, _earlier_ids(workspace, stored.dataset_id, stored.previous))].tolist()
        if stored.previous
        else []
    )


def changed_since(workspace: Workspace, stored: Version, number: int) -> set[str]:
    """The ids that were added, amended or removed after the version with this number, up to this one."""
    lives = _lives(workspace, stored.dataset_id, stored.number)
    changed = lives[["since", "until"]].apply(lambda end: end.between(number + 1, stored.number)).any(axis=1)
    return set(lives.loc[changed, "incident_id"].tolist())


def added_since(workspace: Workspace, stored: Version, moment: datetime, incident_ids: Collection[str]) -> set[str]:
    """Those of these incidents that the dataset did not yet hold at that moment."""
    then = max((each.number for each in versions(workspace, stored.dataset_id) if each.created_at <= moment), default=0)
    if then >= stored.number:
        return set()
    lives = _lives(workspace, stored.dataset_id, stored.number)
    theirs = lives[among(lives["incident_id"], pd.Index(list(incident_ids), "str"))]
    return set(incident_ids) - set(theirs.loc[theirs["since"] <= then, "incident_id"])


def records(workspace: Workspace, stored: Version) -> Records:
    return ledger(workspace, stored.dataset_id).records(stored.number)


def reading_options(workspace: Workspace, stored: Version) -> ReadOptions:
    """How the dataset reads its files."""
    return ledger(workspace, stored.dataset_id, with_rows=False).options(stored.number)


def report(workspace: Workspace, stored: Version) -> dict[str, Any]:
    """The report on the last file that went into a version; empty if none did."""
    return ledger(workspace, stored.dataset_id, with_rows=False).report(stored.number)


def ledger(workspace: Workspace, dataset_id: str, with_rows: bool = True) -> Ledger:
    columns = ledgers.c.rows if with_rows else sa.literal(b""), ledgers.c.history
    with workspace.reading() as db:
        found = db.execute(sa.select(*columns).where(ledgers.c.dataset_id == dataset_id)).first()
    if found is None:
        raise InputError(DATASET_GONE)
    return Ledger(*found)


def rejected_rows(workspace: Workspace, version_id: str) -> pd.DataFrame:
    """The rows of a version's file that were rejected, with their reasons."""
    with workspace.reading() as db:
        content = db.scalar(sa.select(dataset_versions.c.rejected).filter_by(id=version(workspace, version_id).id))
    if content is None:
        raise InputError("No rejected rows are kept for that version.")
    return unpack_rejected(content)


def _plain(name: str) -> str:
    return " ".join(name.split()).casefold()


@cached(LRUCache(2), lock=Lock())
def _earlier_ids(workspace: Workspace, dataset_id: str, number: int) -> pd.Series:
    return ledger(workspace, dataset_id).ids(number)


@cached(LRUCache(2), lock=Lock())
def _lives(workspace: Workspace, dataset_id: str, up_to: int) -> pd.DataFrame:
    return ledger(workspace, dataset_id).lives()


@cached(LRUCache(_MEMO_ROWS, lambda stored: min(len(stored) + 10_000, _MEMO_ROWS)), lock=Lock())
def _stored(workspace: Workspace, version_id: str) -> Incidents:
    return records(workspace, version(workspace, version_id)).incidents


@cached(LRUCache(4), lock=Lock())
def _chosen(workspace: Workspace, version_id: str, offences: tuple[str, ...]) -> Incidents:
    return of_offences(_stored(workspace, version_id), offences)


def of_offences(incidents: Incidents, offences: tuple[str, ...]) -> Incidents:
    return incidents.take(incidents.involving(offences)) if offences else incidents


def _one(workspace: Workspace, condition: sa.ColumnElement[bool]) -> Version:
    found = _find(workspace, condition, limit=1)
    if not found:
        raise InputError(DATASET_GONE)
    return found[0]


def _find(workspace: Workspace, condition: sa.ColumnElement[bool], limit: int | None = None) -> list[Version]:
    columns = dataset_versions.c
    query = sa.select(*schema.light(dataset_versions), datasets.c.name, datasets.c.body.label("about"))
    query = query.add_columns(columns.rejected.is_not(None).label("has_rejected_rows"))
    query = query.join_from(dataset_versions, datasets).where(condition).limit(limit)
    with workspace.reading() as db:
        rows = db.execute(query.order_by(datasets.c.updated_at.desc(), columns.number.desc())).mappings().all()
    names = "id", "dataset_id", "name", "number", "created_at", "created_by", "has_rejected_rows"
    return [
        Version(
            **{name: row[name] for name in names},
            **row["body"] | {"offences": tuple(row["body"]["offences"])},
            fictional=row["about"].get("fictional", False),
        )
        for row in rows
    ]
