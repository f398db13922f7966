"""Confirmed series: what an analyst decided, who decided it, and how to take it back."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from core.casework.patterns.confirmed import Change, Series, get_series, history, list_series, new_series, record
from core.errors import InputError
from core.series.pattern_types import ONE_OFFENDER, PATTERN_TYPES
from core.storage.workspace import Workspace
from core.words import some_of

STATUSES = ("active", "dormant", "closed")
MAX_TEXT = 10_000


def confirm(
    workspace: Workspace,
    dataset_id: str,
    proposed: Sequence[str],
    change: Change,
    *,
    number: int | None = None,
    confidence: float | None = None,
    leave_out: Iterable[str] = (),
    name: str = "",
    pattern: str = "series",
) -> Series:
    """Make a series of a candidate, which keeps its `number`, or of any set of crimes."""
    with workspace.transaction():
        series = replace(
            new_series(workspace, dataset_id, number),
            name=name.strip(),
            pattern=pattern,
            owner=change.by,
            members=frozenset(proposed) - set(leave_out),
            rejected=frozenset(leave_out),
            proposed=frozenset(proposed),
            proposed_confidence=confidence,
        )
        return _save(workspace, "confirmed", change, series)


def describe(workspace: Workspace, seen: Series, change: Change, **details: str) -> Series:
    """Change the name, pattern, status, owner or notes."""
    edited = replace(seen, **{name: value.strip() for name, value in details.items()})  # type: ignore[arg-type]
    if (edited.pattern in ONE_OFFENDER) != (seen.pattern in ONE_OFFENDER):
        edited = replace(edited, proposed_confidence=None)  # It was the probability of something else.
    return seen if edited == seen else _save(workspace, "edited", change, edited)


def add(workspace: Workspace, seen: Series, incident_ids: Iterable[str], change: Change) -> Series:
    """Add crimes, even ones rejected before."""
    added = _some(incident_ids)
    return _save(
        workspace, "added", change, replace(seen, members=seen.members | added, rejected=seen.rejected - added)
    )


def reject(workspace: Workspace, seen: Series, incident_ids: Iterable[str], change: Change) -> Series:
    """Remove members, or turn down suggested ones. Neither is suggested for this series again."""
    gone = _some(incident_ids)
    action = "removed" if gone & seen.members else "turned down"
    return _save(workspace, action, change, replace(seen, members=seen.members - gone, rejected=seen.rejected | gone))


def remove(workspace: Workspace, seen: Series, incident_ids: Iterable[str], change: Change) -> Series:
    """As `reject`, for members only."""
    if strangers := (gone := _some(incident_ids)) - seen.members:
        raise InputError(
            f"Nothing was removed, since {seen.title} does not hold {some_of(sorted(strangers))}; check the ids."
        )
    return reject(workspace, seen, gone, change)


def merge(workspace: Workspace, seen: Series, other: Series, change: Change) -> Series:
    """Take in another series, whose number is retired. Nothing has scored the two together."""
    if other.id == seen.id or other.dataset_id != seen.dataset_id or other.withdrawn:
        raise InputError("Choose another series of the same dataset to merge with.")
    members = seen.members | other.members
    notes = "\n\n".join(filter(None, [seen.notes, other.notes]))
    merged = replace(seen, members=members, rejected=(seen.rejected | other.rejected) - members, notes=notes)
    merged = replace(merged, proposed_confidence=None)
    return _save(workspace, "merged", change, merged, replace(other, status="withdrawn"))


def split(workspace: Workspace, seen: Series, incident_ids: Iterable[str], change: Change) -> Series:
    """Move some members into a new series, which is returned."""
    moved = _some(incident_ids) & seen.members
    rest = replace(seen, members=seen.members - moved, rejected=seen.rejected | moved)
    with workspace.transaction():
        blank = new_series(workspace, seen.dataset_id)
        offshoot = replace(blank, pattern=seen.pattern, owner=seen.owner, members=moved, rejected=rest.members)
        return _save(workspace, "split", change, offshoot, rest)


def undo(workspace: Workspace, seen: Series, by: str) -> Series:
    """Take back the latest change that still stands, in every series that it touched."""
    with workspace.transaction():
        event = next((event for event in history(workspace, seen.id) if event.can_undo), None)
        if event is None:
            raise InputError("There is nothing left to undo in this series.")
        restored = []
        for before, after in event.states:
            current = seen if after.id == seen.id else get_series(workspace, after.id)
            if current != after:
                raise InputError(f"{current.title} has changed since; undo that change first.")
            restored.append(replace(before, revision=current.revision))
        restored.sort(key=lambda series: series.id != seen.id)
        return _save(workspace, "undone", Change(by, undoes=event.id), *restored)


def _some(incident_ids: Iterable[str]) -> frozenset[str]:
    chosen = frozenset(incident_ids)
    if not chosen:
        raise InputError("No crime is chosen; choose at least one.")
    return chosen


def _save(workspace: Workspace, action: str, change: Change, *changed: Series) -> Series:
    """Check and store series that change together, and return the first as stored."""
    with workspace.transaction():
        changing = {series.id for series in changed}
        others = [series for series in list_series(workspace, changed[0].dataset_id) if series.id not in changing]
        for series in changed:
            if not series.withdrawn:
                _check(series, change, others)
        record(workspace, action, change, changed)
        return get_series(workspace, changed[0].id)


def _check(series: Series, change: Change, others: list[Series]) -> None:
    if len(series.members) < 2:
        raise InputError("A series needs at least two crimes; keep more of them, or close it instead.")
    if series.pattern not in PATTERN_TYPES or series.status not in STATUSES:
        raise InputError("Choose a pattern type and a status from the lists.")
    if max(map(len, (series.name, series.owner, series.notes, change.reason))) > MAX_TEXT:
        raise InputError(f"A text is longer than {MAX_TEXT:,} characters; shorten it.")
    for other in others:
        if shared := series.members & other.members:
            raise InputError(
                f"Incident {min(shared)} is already in {other.title}; remove it there, or merge the two series."
            )
