"""Datasets and their versions. A version never changes, so whatever was worked out from it can be shown again."""

import io
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from threading import Lock
from typing import Any

import pandas as pd
import sqlalchemy as sa
from cachetools import LRUCache, cached

from core.errors import InputError
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.packing import pack, unpack
from core.incidents.table import Incidents
from core.storage import schema
from core.storage.cache import purge
from core.storage.schema import dataset_versions, datasets
from core.storage.workspace import Workspace
from core.timing.as_of import runs_to

_GONE = "That dataset is no longer in the workspace; choose another."
_MEMO_ROWS = 1_500_000


@dataclass(frozen=True)
class Version:
    """One state of a dataset. `incidents` counts those of the chosen `offences`; none chosen means all.

    `change` says what made the version. `report` is the reading report of the file, if a file did.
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
    offences: tuple[str, ...]
    fictional: bool
    report: dict[str, Any]

    @property
    def title(self) -> str:
        """The dataset's name and the version's number."""
        return f"{self.name}, version {self.number}"


@dataclass(frozen=True, eq=False)
class Source:
    """The file that incidents were read from, and what became of its rows."""

    file_name: str = ""
    report: dict[str, Any] | None = None
    rejected: pd.DataFrame | None = None


NO_FILE = Source()


def create_dataset(
    workspace: Workspace,
    name: str,
    incidents: Incidents,
    *,
    fictional: bool = False,
    offences: Iterable[str] = (),
    source: Source = NO_FILE,
    user: str = "",
) -> Version:
    """Store incidents as version 1 of a new dataset."""
    dataset_id = schema.new_id()
    row = _row(incidents, (), offences, source, change="First import", added=len(incidents))
    with workspace.transaction() as db:
        values = {"id": dataset_id, "name": _checked_name(name), "created_by": user, "body": {"fictional": fictional}}
        db.execute(datasets.insert().values(values))
        db.execute(dataset_versions.insert().values(dataset_id=dataset_id, number=1, created_by=user, **row))
        return latest_version(workspace, dataset_id)


def add_version(
    workspace: Workspace,
    dataset_id: str,
    incidents: Incidents,
    *,
    offences: Iterable[str] | None = None,
    source: Source = NO_FILE,
    user: str = "",
    options: ReadOptions = DEFAULTS,
    ignored: Iterable[str] = (),
) -> Version:
    """Add a later export: new incidents join and amended ones are replaced. The chosen offences stay unless given."""
    from core.incidents.updates import add_export

    latest = latest_version(workspace, dataset_id)
    update = add_export(load_all(workspace, latest.id), incidents, options, ignored)
    counts = {"added": len(update.added), "amended": update.amended}
    chosen = latest.offences if offences is None else offences
    return _append(
        workspace, latest, _row(update.incidents, update.added, chosen, source, "Export added", **counts), user
    )


def choose_offences(workspace: Workspace, dataset_id: str, offences: Iterable[str], user: str = "") -> Version:
    """Analyse only these offences from now on. The others stay stored."""
    latest = latest_version(workspace, dataset_id)
    if (offences := tuple(sorted(offences))) == latest.offences:
        return latest
    row = _row(load_all(workspace, latest.id), _all_new_ids(workspace, latest.id), offences, NO_FILE, "Offences chosen")
    return _append(workspace, latest, row, user)


def rename_dataset(workspace: Workspace, dataset_id: str, name: str) -> None:
    with workspace.transaction() as db:
        db.execute(datasets.update().filter_by(id=dataset_id).values(name=_checked_name(name)))


def delete_dataset(workspace: Workspace, dataset_id: str) -> None:
    """Remove a dataset with its versions, and the series, views and cached results that came from it."""
    with workspace.transaction() as db:
        db.execute(datasets.delete().filter_by(id=dataset_id))
    purge(workspace, dataset_id)
    _stored.cache_clear()
    _chosen.cache_clear()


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
    return _stored(workspace, version(workspace, version_id).id)[0]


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
    ids = load(workspace, version_id).ids
    return ids[ids.isin(_all_new_ids(workspace, version_id))].tolist()


def rejected_rows(workspace: Workspace, version_id: str) -> pd.DataFrame:
    """The rows of a version's file that were rejected, with their reasons."""
    with workspace.reading() as db:
        content = db.scalar(sa.select(dataset_versions.c.rejected).filter_by(id=version_id))
    if content is None:
        raise InputError("That version has no rejected rows.")
    return pd.read_parquet(io.BytesIO(content))


def _all_new_ids(workspace: Workspace, version_id: str) -> pd.Index:
    return _stored(workspace, version_id)[1]


@cached(LRUCache(_MEMO_ROWS, lambda stored: min(len(stored[0]) + 10_000, _MEMO_ROWS)), lock=Lock())
def _stored(workspace: Workspace, version_id: str) -> tuple[Incidents, pd.Index]:
    with workspace.reading() as db:
        content = db.scalar(sa.select(dataset_versions.c.incidents).filter_by(id=version_id))
    if content is None:
        raise InputError(_GONE)
    return unpack(content)


@cached(LRUCache(4), lock=Lock())
def _chosen(workspace: Workspace, version_id: str, offences: tuple[str, ...]) -> Incidents:
    return _of_offences(_stored(workspace, version_id)[0], offences)


def _of_offences(incidents: Incidents, offences: tuple[str, ...]) -> Incidents:
    return incidents.take(incidents.involving(offences)) if offences else incidents


def _row(
    incidents: Incidents,
    new: Iterable[str],
    offences: Iterable[str],
    source: Source,
    change: str,
    added: int = 0,
    amended: int = 0,
) -> dict[str, Any]:
    """A version's columns, worked out before the transaction so that it stays short."""
    offences = tuple(sorted(offences))
    count = len(_of_offences(incidents, offences))
    if not count:
        raise InputError("No incident involves the chosen offences; choose others.")
    body = {"change": change, "file_name": source.file_name, "incidents": count, "added": added, "amended": amended}
    rejected = source.rejected
    return {
        "body": body | {"offences": offences, "report": source.report or {}},
        "incidents": pack(incidents, new),
        "rejected": None if rejected is None or rejected.empty else rejected.to_parquet(compression="zstd"),
    }


def _append(workspace: Workspace, latest: Version, row: dict[str, Any], user: str) -> Version:
    with workspace.transaction() as db:
        if latest_version(workspace, latest.dataset_id).id != latest.id:
            raise InputError("Someone changed this dataset a moment ago, so nothing was saved; try again.")
        place = {"dataset_id": latest.dataset_id, "number": latest.number + 1, "created_by": user}
        db.execute(dataset_versions.insert().values(place | row))
        db.execute(datasets.update().filter_by(id=latest.dataset_id).values(updated_at=schema.now()))
        return latest_version(workspace, latest.dataset_id)


def _checked_name(name: str) -> str:
    if not 0 < len(name := " ".join(name.split())) <= 120:
        raise InputError("A dataset needs a name of up to 120 characters; type one.")
    return name


def _one(workspace: Workspace, condition: sa.ColumnElement[bool]) -> Version:
    found = _find(workspace, condition, limit=1)
    if not found:
        raise InputError(_GONE)
    return found[0]


def _find(workspace: Workspace, condition: sa.ColumnElement[bool], limit: int | None = None) -> list[Version]:
    columns = dataset_versions.c
    query = sa.select(*schema.light(dataset_versions), datasets.c.name, datasets.c.body.label("about"))
    query = query.join_from(dataset_versions, datasets).where(condition).limit(limit)
    with workspace.reading() as db:
        rows = db.execute(query.order_by(datasets.c.updated_at.desc(), columns.number.desc())).mappings().all()
    names = "id", "dataset_id", "name", "number", "created_at", "created_by"
    return [
        Version(
            **{name: row[name] for name in names},
            **row["body"] | {"offences": tuple(row["body"]["offences"])},
            fictional=row["about"].get("fictional", False),
        )
        for row in rows
    ]
