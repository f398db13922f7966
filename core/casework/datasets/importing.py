"""A file's way into a dataset: what it would change is worked out first, and only then saved."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from core.casework.datasets import arrivals, datasets
from core.casework.datasets.datasets import Version
from core.casework.datasets.versioning import VersionNote, add_version, create_dataset
from core.errors import Answer, InputError
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.reading import Reading, read_again, read_export
from core.incidents.records import Records
from core.incidents.times import DAY_FIRST
from core.incidents.updating.changes import Changes, changes_between
from core.storage.workspace import Workspace
from core.words import counted, in_sentence, listed

SWEEPING_COUNT, SWEEPING_SHARE = 50, 0.8
"""A file that changes one field in so many, and in such a share, of the incidents that it repeats is likely faulty."""
_TRIES = 5


@dataclass(frozen=True, eq=False)
class Import:
    """A file that has been read into the records `held` in the `latest` version, or into none, and is not yet saved."""

    file_name: str
    reading: Reading
    latest: Version | None = None
    held: Records | None = None

    @cached_property
    def changes(self) -> Changes:
        return changes_between(self.held.incidents if self.held else None, self.reading.incidents, self.reading.ids)

    def save(self, workspace: Workspace, name: str, offences: Iterable[str] | None = None, user: str = "") -> Version:
        """`name` is for a new dataset. A file that changes nothing makes no version."""
        records, changes, latest = self.reading.records, self.changes, self.latest
        report, rejected = asdict(self.reading.report), self.reading.rejected_rows
        note = VersionNote("Export added", self.file_name, changes.added, changes.amended, report, rejected)
        if not (latest and self.held):
            note = replace(note, change="First import")
            latest = create_dataset(workspace, name, records, note, offences=offences or (), user=user)
        elif self._changes_records(self.held) or (offences is not None and set(offences) != set(latest.offences)):
            latest = add_version(workspace, latest, records, note, offences=offences, user=user)
        arrivals.note_arrival(workspace, latest.dataset_id, self.file_name, changed=latest != self.latest)
        return latest

    def _changes_records(self, held: Records) -> bool:
        """What one file shows about formats, or a new column that nothing uses, is not worth a version by itself."""
        records = self.reading.records
        roles = {
            name: (role, why)
            for name, (role, why) in records.options.roles.items()
            if name in held.options.roles or role != "ignored" or not why
        }
        same_options = replace(records.options, roles=roles, formats={}) == replace(held.options, formats={})
        same_rows = len(records.rows) == len(held.rows) and records.incidents.fingerprint == held.incidents.fingerprint
        return not (same_options and same_rows)


def import_file(
    workspace: Workspace,
    path: Path,
    name: str,
    given: Mapping[str, Any],
    *,
    confirmed: bool = False,
    save: bool = True,
    user: str = "",
) -> tuple[Import, Version | None]:
    """Add a file to the dataset of this name, or start one, with nobody to review it.

    It is read in the dataset's own way but for the `given` options. The dataset keeps a note of a failure.
    """
    for tries_left in reversed(range(_TRIES)):
        if (latest := datasets.named(workspace, name)) and latest.fictional:
            raise InputError(f'"{latest.name}" is the fictional demo; give your own data another name.')
        try:
            with arrivals.attempt(workspace, latest.dataset_id if latest and save else None, path.name):
                held = datasets.records(workspace, latest) if latest else None
                options = replace(held.options if held else DEFAULTS, **given)
                pending = Import(path.name, read_export(path, options, held=held), latest, held)
                if not save:
                    return pending, None
                if held and not confirmed and not _asked_for(options, held.options):
                    _refuse_sweeping(pending.changes)
                return pending, pending.save(workspace, name, user=user)
        except InputError:
            # Another import may have changed the dataset meanwhile, or made it.
            now = datasets.named(workspace, name)
            if not tries_left or (now and now.id) == (latest and latest.id):
                raise
    raise AssertionError


def change_reading(workspace: Workspace, latest: Version, change: str, user: str = "", **options: Any) -> Version:
    """Read what a dataset holds again with other options, such as a code book, and keep them for later files."""
    held = datasets.records(workspace, latest)
    records = read_again(held, replace(held.options, **options))
    amended = changes_between(held.incidents, records.incidents, held.incidents.ids).amended
    return add_version(workspace, latest, records, VersionNote(change, amended=amended), user=user)


def _asked_for(options: ReadOptions, before: ReadOptions) -> bool:
    """Whether these options change the way of reading, and so are meant to change what is held."""
    recast = any(before.roles.get(name, ("",))[0] != role for role, name in options.columns)
    reordered = options.day_first not in (None, before.formats.get(DAY_FIRST))
    return recast or reordered or replace(options, columns=(), day_first=None) != before


def _refuse_sweeping(changes: Changes) -> None:
    if max(changes.fields.values(), default=0) > max(
        SWEEPING_COUNT, SWEEPING_SHARE * (changes.amended + changes.unchanged)
    ):
        what = listed([in_sentence(label) for label in changes.fields][:4])
        raise InputError(
            f"This file would change the {what} of {counted(changes.amended, 'held incident')}", Answer.HISTORY
        )
