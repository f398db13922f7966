"""Candidates that an analyst has turned down, and which candidates still await a decision."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import delete, insert, select

from core.casework.patterns.confirmed import Change, Series
from core.series.candidates import Candidate
from core.storage import schema
from core.storage.workspace import Workspace


@dataclass(frozen=True)
class Dismissal:
    """A set of crimes judged not to be a series."""

    key: str
    incident_ids: tuple[str, ...]
    change: Change
    at: datetime


def dismiss(workspace: Workspace, dataset_id: str, incident_ids: Sequence[str], change: Change) -> None:
    """Keep these crimes from being proposed together again."""
    key = Candidate(tuple(incident_ids), 0).key
    body = {"incident_ids": list(incident_ids), "reason": change.reason}
    with workspace.transaction() as db:
        db.execute(insert(schema.dismissals).values(dataset_id=dataset_id, key=key, created_by=change.by, body=body))


def restore(workspace: Workspace, dataset_id: str, key: str) -> None:
    table = schema.dismissals
    with workspace.transaction() as db:
        db.execute(delete(table).where(table.c.dataset_id == dataset_id, table.c.key == key))


def list_dismissals(workspace: Workspace, dataset_id: str) -> list[Dismissal]:
    """A dataset's dismissals, newest first."""
    table = schema.dismissals
    with workspace.reading() as db:
        rows = db.execute(select(table).where(table.c.dataset_id == dataset_id).order_by(table.c.created_at.desc()))
        return [
            Dismissal(
                row.key, tuple(row.body["incident_ids"]), Change(row.created_by, row.body["reason"]), row.created_at
            )
            for row in rows
        ]


def undecided(
    candidates: Iterable[Candidate], confirmed: Sequence[Series], dismissals: Sequence[Dismissal]
) -> list[Candidate]:
    """The candidates that no decision covers.

    A dismissal covers a candidate until it gains a crime. Confirmed series cover one that is at least half
    their members, whose other crimes show as near misses, and one with nothing new beyond crimes they rejected.
    """
    members = {incident_id for series in confirmed for incident_id in series.members}
    judged = [dismissal.incident_ids for dismissal in dismissals]
    judged += [tuple(series.members | series.rejected) for series in confirmed if series.rejected]
    judgements_of = defaultdict(list)
    for judgement, incident_ids in enumerate(judged):
        for incident_id in incident_ids:
            judgements_of[incident_id].append(judgement)

    def covered(incident_ids: tuple[str, ...]) -> bool:
        overlaps = Counter(judgement for each in incident_ids for judgement in judgements_of.get(each, ()))
        return len(incident_ids) in overlaps.values() or 2 * len(members.intersection(incident_ids)) >= len(
            incident_ids
        )

    touched = members | judgements_of.keys()
    return [each for each in candidates if touched.isdisjoint(each.incident_ids) or not covered(each.incident_ids)]
