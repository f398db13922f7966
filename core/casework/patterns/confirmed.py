"""How confirmed series and their history are stored."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter
from sqlalchemy import Row, insert, select, update

from core.casework.patterns.registers import next_number
from core.errors import InputError
from core.storage import schema
from core.storage.workspace import Workspace
from core.words import listed


@dataclass(frozen=True)
class Series:
    """A confirmed series. `rejected` crimes are not suggested again; `proposed` is the candidate it came from.

    A series that was merged away, or whose confirmation was undone, is `withdrawn`. No other takes its number.
    """

    id: str
    dataset_id: str
    number: int
    name: str = ""
    pattern: str = "series"
    status: str = "active"
    owner: str = ""
    notes: str = ""
    members: frozenset[str] = frozenset()
    rejected: frozenset[str] = frozenset()
    proposed: frozenset[str] = frozenset()
    proposed_confidence: float | None = None
    revision: int = field(default=0, compare=False)
    created_at: datetime = field(default_factory=schema.now, compare=False)
    closed_at: datetime | None = field(default=None, compare=False)

    @property
    def reference(self) -> str:
        """Its name in an address."""
        return f"n{self.number}"

    @property
    def title(self) -> str:
        """Its type and number, and its name if it has one."""
        return f"{self.pattern.capitalize()} {self.number}{': ' * bool(self.name)}{self.name}"

    @property
    def withdrawn(self) -> bool:
        return self.status == "withdrawn"

    @property
    def confidence(self) -> float | None:
        """The candidate's probability, for as long as the two share two thirds of their crimes."""
        shared, either = self.members & self.proposed, self.members | self.proposed
        return self.proposed_confidence if 3 * len(shared) >= 2 * len(either) else None


@dataclass(frozen=True)
class Change:
    """Who makes a change, and why."""

    by: str
    reason: str = ""
    undoes: str | None = None


@dataclass(frozen=True)
class Event:
    """One change in a series' history. `states` holds each series it touched, before and after, this one first."""

    id: str
    at: datetime
    action: str
    change: Change
    states: tuple[tuple[Series, Series], ...]
    can_undo: bool

    @property
    def words(self) -> str:
        """What changed, in a phrase."""
        (before, after), *others = self.states
        parts = [f"with Series {other.number}" for _, other in others]
        if self.action != "confirmed":
            parts += [f"+{incident_id}" for incident_id in sorted(after.members - before.members)]
            gone = (before.members - after.members) or (after.rejected - before.rejected)
            parts += [f"−{incident_id}" for incident_id in sorted(gone)]
            changed = [name for name in _DETAILS if getattr(before, name) != getattr(after, name)]
            parts += [f"{name} “{getattr(after, name)}”" for name in changed]
        return f"{self.action.capitalize()} {listed(parts)}".strip()


_DETAILS = ("name", "pattern", "status", "owner", "notes")
_COLUMNS = {"id", "dataset_id", "number", "name", "status", "revision", "created_at"}
_SERIES = TypeAdapter(Series)
_STATES = TypeAdapter(tuple[tuple[Series, Series], ...])


def _read(row: Row[Any]) -> Series:
    return _SERIES.validate_python(row.body | {name: getattr(row, name) for name in _COLUMNS})


def new_series(workspace: Workspace, dataset_id: str, number: int | None = None) -> Series:
    """An empty series, not yet stored, with a candidate's number or else the next."""
    for earlier in list_series(workspace, dataset_id, withdrawn=True):
        if earlier.number == number:
            if not earlier.withdrawn:
                raise InputError(f"This has already been confirmed as {earlier.title}; reload the page to see it.")
            return Series(earlier.id, dataset_id, earlier.number, revision=earlier.revision)
    return Series(schema.new_id(), dataset_id, number or next_number(workspace, dataset_id))


def list_series(workspace: Workspace, dataset_id: str, *, withdrawn: bool = False) -> list[Series]:
    """A dataset's confirmed series, newest first."""
    table = schema.series
    with workspace.reading() as db:
        rows = db.execute(select(table).where(table.c.dataset_id == dataset_id).order_by(table.c.number.desc()))
        return [series for series in map(_read, rows) if withdrawn or not series.withdrawn]


def get_series(workspace: Workspace, series_id: str, revision: int | None = None) -> Series:
    """One series. Given the revision that someone was looking at, it refuses if that is no longer current."""
    with workspace.reading() as db:
        row = db.execute(select(schema.series).where(schema.series.c.id == series_id)).first()
        if row is None:
            raise InputError("That series has been deleted with its dataset; choose another.")
        if revision is not None and row.revision != revision:
            latest = history(workspace, series_id)[0]
            raise InputError(
                f"Nothing was saved, because {latest.change.by} changed Series {row.number} while you were "
                "looking at it; copy anything you typed, reload the page and try again."
            )
    return _read(row)


def record(workspace: Workspace, action: str, change: Change, changed: Sequence[Series]) -> None:
    """Store series that change together, and the event in each one's history."""
    table = schema.series
    with workspace.transaction() as db:
        states = []
        for series in changed:
            is_new = series.revision == 0
            before = (
                replace(series, status="withdrawn") if is_new else get_series(workspace, series.id, series.revision)
            )
            closed_at = (series.closed_at or schema.now()) if series.status == "closed" else None
            after = replace(series, revision=series.revision + 1, closed_at=closed_at)
            values = {name: getattr(after, name) for name in _COLUMNS} | {
                "body": _SERIES.dump_python(after, mode="json", exclude=_COLUMNS),
                "updated_at": schema.now(),
            }
            write = (
                insert(table).values(created_by=change.by) if is_new else update(table).where(table.c.id == series.id)
            )
            db.execute(write.values(values))
            states.append((before, after))
        body = {
            "reason": change.reason,
            "undoes": change.undoes,
            "states": _STATES.dump_python(tuple(states), mode="json"),
        }
        sequence = workspace.next_number("events")
        shared = {"sequence": sequence, "action": action, "created_by": change.by, "body": body}
        rows = [shared | {"dataset_id": series.dataset_id, "series_id": series.id} for series in changed]
        db.execute(insert(schema.series_events), rows)


def history(workspace: Workspace, series_id: str) -> list[Event]:
    """Who changed what in a series, newest first."""
    table = schema.series_events
    with workspace.reading() as db:
        rows = db.execute(select(table).where(table.c.series_id == series_id).order_by(table.c.sequence.desc())).all()
    undone = {row.body["undoes"] for row in rows}
    return [
        Event(
            id=str(row.sequence),
            at=row.created_at,
            action=row.action,
            change=Change(row.created_by, row.body["reason"], row.body["undoes"]),
            states=tuple(sorted(_STATES.validate_python(row.body["states"]), key=lambda pair: pair[1].id != series_id)),
            can_undo=row.body["undoes"] is None and str(row.sequence) not in undone,
        )
        for row in rows
    ]
