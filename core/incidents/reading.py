"""From a file to validated incidents, alone or added to a dataset's, with an account of every row."""

from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from core.errors import InputError
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.roles import propose_roles
from core.incidents.fields import joint_fields, under_held_names, unscreened
from core.incidents.formats.cells import Table, read_cells
from core.incidents.judging.clocks import Clocks, judge_clocks
from core.incidents.merging import complete_ids, distinct_rows
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.places import Extent
from core.incidents.records import Records, judged
from core.incidents.report import Report, account_for, header_notes, sheet_notes
from core.incidents.rows import read_rows
from core.incidents.table import Incidents
from core.incidents.updating.adding import add_rows
from core.incidents.updating.numbering import incident_ids
from core.incidents.values import among
from core.progress import Progress, silent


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
    as_before = _as_read_before(cells, proposal, options, held) if held else None
    progress(0.5, "Reading places, times and M.O.")
    file = read_rows(cells, proposal, options, notes, held.incidents if held else None)
    rows = file.rows[file.excluded.isna()] if file.excluded.notna().any() else file.rows
    rows = rows.assign(incident_id=incident_ids(rows, held.rows if held else rows.head(0), notes))
    report, rejected = account_for(rows, file, cells, proposal, needs_a_place=held is None)
    fields, options = file.fields, file.options
    for name in list(cells):
        del cells[name]
    del file

    progress(0.75, "Merging rows into incidents")
    rows = rows[rows["incident_id"].notna() | rows["occurred_from"].notna()]
    if held:
        rows, fields, options = under_held_names(held, rows, fields, options, notes)
        notes += header_notes(held.options, options, {*proposal.roles, *(field.name for field in fields)})
        fields, earlier, rows = joint_fields(held, rows, fields, options, notes)
        clocks = _clocks_to_match_by(held, rows, options)
        rows, ids = add_rows(earlier, distinct_rows(rows), clocks, proposal.lacking, as_before)
        _refuse_another_area(rows[among(rows["incident_id"], ids)], held)
    else:
        fields, _, rows = joint_fields(None, rows, fields, options, notes)
        rows = distinct_rows(rows.assign(incident_id=(ids := complete_ids(rows))))
    records = judged(rows, fields, options, notes)
    incidents, bare_codes = records.incidents, unscreened(records)
    for name in bare_codes:
        notes.append(f'"{name}" holds bare codes: add its code book, so that any protected traits can be left out.')
    in_file = among(incidents.ids, ids)
    doubtful = int((incidents.doubtful & incidents.table["latitude"].notna())[in_file].sum())
    report = replace(report, doubtful=doubtful, notes=notes, bare_codes=bare_codes)
    return Reading(records, incidents.ids[in_file], report, rejected)


def read_again(held: Records, options: ReadOptions) -> Records:
    """A dataset's records under other options, with no file."""
    fields, rows, _ = joint_fields(held, held.rows.head(0), held.incidents.fields, options, [])
    return judged(distinct_rows(rows), fields, options, [])


def _clocks_to_match_by(held: Records, rows: pd.DataFrame, options: ReadOptions) -> Clocks:
    """Those of the held incidents, even if the zone is about to change, unless this is the first file with offsets."""
    if held.judgements.clocks.zone or rows["from_offset_s"].isna().all():
        return held.judgements.clocks
    return judge_clocks(pd.concat([held.rows, rows]), options, dict(options.formats), [])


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
