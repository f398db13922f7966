"""From a file to validated incidents, alone or added to a dataset's, with an account of every row."""

from dataclasses import dataclass

import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.roles import propose_roles
from core.incidents.fields import joint_fields, under_held_names, unscreened
from core.incidents.formats.cells import Table, read_cells
from core.incidents.judging.clocks import judge_clocks
from core.incidents.merging import complete_ids, distinct_rows
from core.incidents.options import DEFAULTS, ROLES, SHARED_ROLES, ReadOptions
from core.incidents.places import Extent
from core.incidents.records import Records, judged
from core.incidents.rows import FileRows, read_rows, rejected_rows
from core.incidents.table import Incidents
from core.incidents.updating.adding import add_rows
from core.incidents.updating.numbering import incident_ids
from core.incidents.values import among
from core.progress import Progress, silent
from core.words import listed


@dataclass(frozen=True)
class Report:
    """What became of a file's rows: `kept + merged + rejected == rows`.

    `kept` counts incidents with a date and a place. The `unplaced` are among the rejected, but stay in the table.
    The `doubtful` are among the kept, but their place or date leaves them out of detection and profiling.
    `bare_codes` names the columns that could not be screened for protected traits.
    """

    rows: int
    kept: int
    merged: int
    rejected: int
    reasons: dict[str, int]
    unplaced: int
    doubtful: int
    roles: dict[str, str]
    why: dict[str, str]
    notes: list[str]
    bare_codes: list[str]


@dataclass(frozen=True)
class Reading:
    """The records with a file's among them, the ids of its incidents, the report on it, and the rows it rejected."""

    records: Records
    ids: pd.Index
    report: Report
    rejected_rows: pd.DataFrame

    @property
    def incidents(self) -> Incidents:
        return self.records.incidents


def read_export(
    source: Table, options: ReadOptions = DEFAULTS, progress: Progress = silent, held: Records | None = None
) -> Reading:
    progress(0, "Reading the file")
    cells = read_cells(source, options.sheet)
    progress(0.4, "Recognising the columns")
    reading = interpret(cells, propose_roles(cells, options), options, progress, held)
    del cells
    pa.default_memory_pool().release_unused()
    return reading


def interpret(
    cells: pd.DataFrame,
    proposal: Proposal,
    options: ReadOptions,
    progress: Progress = silent,
    held: Records | None = None,
) -> Reading:
    """Turn cells into incidents, among those `held` if any are. It empties `cells`, to free them."""
    notes = [*sheet_notes(cells), *proposal.notes]
    as_before = held and _as_read_before(cells, proposal, options, held)
    progress(0.5, "Reading places, times and M.O.")
    file = read_rows(cells, proposal, options, notes, held.incidents if held else None)
    rows, options = file.rows[file.excluded.isna()] if file.excluded.notna().any() else file.rows, file.options
    rows = rows.assign(incident_id=incident_ids(rows, held.rows if held else rows.head(0), notes))
    reasons, counts = _account(rows, file, first_file=held is None)
    rejected, rows_in_file, file_fields = rejected_rows(cells, reasons, proposal), len(cells), file.fields
    for name in list(cells):
        del cells[name]
    del file

    progress(0.75, "Merging rows into incidents")
    rows = rows[rows["incident_id"].notna() | rows["occurred_from"].notna()]
    if held:
        rows, file_fields, options = under_held_names(held, rows, file_fields, options, notes)
        notes += _header_notes(held.options, options, {*proposal.roles, *(field.name for field in file_fields)})
    fields, earlier, rows = joint_fields(held, rows, file_fields, options, notes)
    rows = distinct_rows(rows)
    if held:
        clocks = held.judgements.clocks
        if not clocks.zone and rows["from_offset_s"].notna().any():
            clocks = judge_clocks(pd.concat([earlier, rows]), options, dict(options.formats), [])
        rows, ids = add_rows(earlier, rows, clocks, proposal.lacking, as_before)
        _refuse_another_area(rows[among(rows["incident_id"], ids)], held)
    else:
        rows = rows.assign(incident_id=(ids := complete_ids(rows)))
    records = judged(rows, fields, options, notes)
    incidents, bare_codes = records.incidents, unscreened(records)
    notes += [
        f'"{name}" holds bare codes: add its code book, so that any protected traits can be left out.'
        for name in bare_codes
    ]
    in_file = among(incidents.ids, ids)
    report = Report(
        rows=rows_in_file,
        **counts,
        doubtful=int((incidents.doubtful & incidents.table["latitude"].notna())[in_file].sum()),
        roles=proposal.roles,
        why={name: proposal.why[name] for name in proposal.roles if name in proposal.why},
        notes=notes,
        bare_codes=bare_codes,
    )
    return Reading(records, incidents.ids[in_file], report, rejected)


def read_again(held: Records, options: ReadOptions) -> Records:
    """A dataset's records under other options, with no file."""
    fields, rows, _ = joint_fields(held, held.rows.head(0), held.incidents.fields, options, [])
    return judged(distinct_rows(rows), fields, options, [])


def sheet_notes(cells: pd.DataFrame) -> list[str]:
    """Which sheets of a workbook were read, if it has several."""
    sheets, read = ([f'"{name}"' for name in cells.attrs.get(key, ())] for key in ("sheets", "sheets_read"))
    if len(sheets) < 2:
        return []
    others = [name for name in sheets if name not in read]
    words = f"Read as one table: the sheets {listed(read)}." if len(read) > 1 else f"The sheet {read[0]} was read."
    return [words + f" Not read: {listed(others)}." * bool(others)]


def _header_notes(before: ReadOptions, now: ReadOptions, present: set[str]) -> list[str]:
    """The columns in use that a file lacks, and those that are new."""
    used = {name: role for name, (role, _) in now.roles.items() if role != "ignored"}
    supplied = {role for name, role in used.items() if name in present and role not in SHARED_ROLES}
    lacking = listed([name for name, role in used.items() if name not in present and role not in supplied])
    new = listed(
        [f"{name} as {ROLES[role]}" for name, role in used.items() if before.roles and name not in before.roles]
    )
    notes = {f"This file lacks {lacking}, which held incidents keep and new ones will not have.": lacking}
    return [note for note, names in (notes | {f"New to the dataset: {new}.": new}).items() if names]


def _account(rows: pd.DataFrame, file: FileRows, first_file: bool) -> tuple[pd.Series, dict]:
    """The reason for each rejected row, and the counts of `Report`. An incident's first row stands for it."""
    ids = rows["incident_id"]
    dated, placed = (
        stated | (ids.notna() & among(ids, ids[stated]) if not stated.all() else False)
        for stated in (rows["occurred_from"].notna(), rows["latitude"].notna())
    )
    leads = ids.isna() | ~ids.duplicated()
    reasons = file.excluded.copy()
    reasons.loc[rows.index[leads & ~placed]] = file.place_problems.loc[rows.index[leads & ~placed]].astype("str")
    reasons.loc[rows.index[leads & ~dated]] = "no readable date"
    reasons = reasons.dropna()
    by_reason = {reason: int(count) for reason, count in sorted(reasons.value_counts().items())}
    if not (dated & placed).any() and (first_file or (len(rows) and not dated.any())):
        causes = ", ".join(f"{reason}: {count:,}" for reason, count in by_reason.items())
        raise InputError(f"No row has both a date and a place ({causes}); check which columns hold them.")
    counts = {"kept": leads & dated & placed, "merged": ~leads, "unplaced": leads & dated & ~placed}
    return reasons, {name: int(which.sum()) for name, which in counts.items()} | {
        "rejected": len(reasons),
        "reasons": by_reason,
    }


def _as_read_before(
    cells: pd.DataFrame, proposal: Proposal, options: ReadOptions, held: Records
) -> pd.DataFrame | None:
    """Rows with no id are known by their time, place and offence, which another way of reading changes."""
    before = held.options
    same = not options.columns and options.day_first is None and options.crs == before.crs
    if same or "incident_id" in proposal.column_of:
        return None
    try:
        return read_rows(cells.copy(deep=False), propose_roles(cells, before), before, []).rows
    except InputError:
        return None


def _refuse_another_area(rows: pd.DataFrame, held: Records) -> None:
    """Another city's file would bury the dataset's own incidents."""
    table, rows = held.incidents.table, rows.dropna(subset="latitude")
    beyond = Extent.of(table["latitude"], table["longitude"]).excludes(rows["latitude"], rows["longitude"])
    if len(rows) and beyond.all() and not among(rows["incident_id"], held.incidents.ids).any():
        raise InputError("This file's incidents lie far from the dataset's; check its coordinates or start a new one.")
