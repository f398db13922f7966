"""From a file to validated incidents, with an account of every row."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from core.errors import Answer, InputError
from core.incidents.columns.column import find_column
from core.incidents.columns.proposal import Proposal
from core.incidents.columns.roles import has_date, propose_roles, require_place
from core.incidents.formats.cells import OVERFLOW, Table, read_cells
from core.incidents.merging import complete_ids, merge_rows
from core.incidents.mo import categories, read_field
from core.incidents.options import DEFAULTS, FIELD_ROLES, ReadOptions
from core.incidents.places import at_points, fallback_points, far_outliers, read_places, zone_of
from core.incidents.sensitive import without_contacts
from core.incidents.table import Incidents, MoField
from core.incidents.times import read_times, with_date_order
from core.incidents.values import by_value, flags, fold, identifiers, known, rewrite
from core.progress import Progress, silent
from core.words import counted

NOT_SELECTED = "not selected"


@dataclass(frozen=True)
class Report:
    """What became of a file's rows: `kept + merged + rejected == rows`.

    `kept` counts incidents with a date and a place. The `unplaced` are among the rejected, but stay in the table.
    The `doubtful` are among the kept, but their places are left out of detection and profiling.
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


@dataclass(frozen=True)
class Reading:
    """A file's incidents, the report on it, the options with the order of day and month settled, and what was left."""

    incidents: Incidents
    report: Report
    options: ReadOptions
    rejected_rows: pd.DataFrame


def read_export(source: Table, options: ReadOptions = DEFAULTS, progress: Progress = silent) -> Reading:
    progress(0, "Reading the file")
    cells = read_cells(source)
    progress(0.4, "Recognising the columns")
    reading = interpret(cells, propose_roles(cells, options), options, progress)
    del cells
    pa.default_memory_pool().release_unused()
    return reading


def interpret(cells: pd.DataFrame, proposal: Proposal, options: ReadOptions, progress: Progress = silent) -> Reading:
    """Turn cells into incidents, given each column's role. Columns leave `cells` once used, to free them."""
    require_place(proposal)
    if not has_date(proposal):
        raise InputError("No column holds readable dates", Answer.DATE_COLUMN)
    notes: list[str] = []
    options = with_date_order(cells, proposal.column_of, options)
    selected = selected_rows(cells, proposal, options)
    for name in proposal.holding("ignored"):
        del cells[name]
    progress(0.5, "Reading places and times")
    places = read_places(cells, proposal.column_of, options, notes)
    times = read_times(cells, proposal.column_of, options, zone_of(places), notes)
    progress(0.7, "Reading the M.O.")
    texts, fields = _read_texts(cells, proposal, options, notes)
    rows = pd.concat([texts, times, places[["latitude", "longitude"]]], axis=1)
    del texts, times
    progress(0.85, "Merging rows into incidents")
    rows["incident_id"] = complete_ids(rows)
    rows["fallback_place"] = _doubtful_places(cells, rows, proposal, options, notes)

    reasons = pd.Series(index=cells.index, dtype="str")
    reasons[~selected] = NOT_SELECTED
    if OVERFLOW in cells:
        reasons[cells[OVERFLOW] != ""] = "more cells than the header has columns"
    usable = rows[reasons.isna()] if reasons.notna().any() else rows
    table = merge_rows(usable, fields)
    dated, placed = table["occurred_from"].notna(), table["latitude"].notna()
    reasons.loc[table.index[~placed]] = places["problem"].loc[table.index[~placed]].astype("str")
    reasons.loc[table.index[~dated]] = "no readable date"
    reasons = reasons.dropna()
    counts = {reason: int(count) for reason, count in sorted(reasons.value_counts().items())}
    if not (dated & placed).any():
        causes = ", ".join(f"{reason}: {count:,}" for reason, count in counts.items())
        raise InputError(f"No row has both a date and a place ({causes}); check which columns hold them.")
    report = Report(
        rows=len(cells),
        kept=int((dated & placed).sum()),
        merged=len(usable) - len(table),
        rejected=len(reasons),
        reasons=counts,
        unplaced=int((dated & ~placed).sum()),
        doubtful=int((dated & table["fallback_place"]).sum()),
        roles=proposal.roles,
        why={name: proposal.why[name] for name in proposal.roles if name in proposal.why},
        notes=notes,
    )
    rejected = _rejected_rows(cells, reasons, proposal)
    for name in list(cells):
        del cells[name]
    del rows, usable
    return Reading(Incidents.build(table if dated.all() else table[dated], fields), report, options, rejected)


def _read_texts(
    cells: pd.DataFrame, proposal: Proposal, options: ReadOptions, notes: list[str]
) -> tuple[pd.DataFrame, list[MoField]]:
    readers = {
        "incident_id": identifiers,
        "offence": categories,
        "series": _series_labels,
        "address": lambda cells: rewrite(known(cells), r"\s{2,}", " "),
        "district": lambda cells: by_value(known(cells), lambda text: fold(text).title()),
    }
    absent = pd.Series(index=cells.index, dtype="str")
    column_of = proposal.column_of
    texts = {role: read(cells[column_of[role]]) if role in column_of else absent for role, read in readers.items()}
    texts["narrative"] = absent
    for name in proposal.holding("narrative"):
        part = without_contacts(known(cells.pop(name)))
        texts["narrative"] = (texts["narrative"] + "\n" + part).fillna(part).fillna(texts["narrative"])
    fields = []
    for name in proposal.holding(*FIELD_ROLES):
        field, texts[f"mo:{name}"] = read_field(cells.pop(name), proposal.roles[name], options, notes)
        fields.append(field)
    return pd.DataFrame(texts, copy=False), fields


def _series_labels(cells: pd.Series) -> pd.Series:
    """Analysts mark "in no series" in many ways, and each would otherwise become the largest series of all."""
    labels = identifiers(cells)
    none = labels.str.fullmatch(r"(?i)no|false|no series|unlinked|unsolved|-1")
    zeros = labels == "0"
    return labels.mask(none | (zeros & (zeros.mean() > 0.3)))


def _doubtful_places(
    cells: pd.DataFrame, rows: pd.DataFrame, proposal: Proposal, options: ReadOptions, notes: list[str]
) -> np.ndarray:
    if options.trust_places:
        return np.zeros(len(rows), bool)
    if "fallback_place" in proposal.column_of:
        return flags(cells[proposal.column_of["fallback_place"]])
    axes = ["latitude", "longitude"]
    places = rows[["incident_id", *axes]].dropna().drop_duplicates()[axes]
    if places.empty:
        return np.zeros(len(rows), bool)
    address = proposal.column_of.get("address")
    far = far_outliers(places)
    piled = fallback_points(places, cells[address].loc[places.index] if address else None) & ~far
    unused = "left out of detection and profiling"
    if far.any():
        notes.append(f"Far outliers, {unused}: {counted(int(far.sum()), 'incident')} a long way from all the rest.")
    for (latitude, longitude), count in places[piled].value_counts().sort_index().head(10).items():
        notes.append(f"A likely geocoder's fallback, {unused}: {count:,} incidents at {latitude:.5f}, {longitude:.5f}.")
    return at_points(rows, places[far | piled])


def selected_rows(cells: pd.DataFrame, proposal: Proposal, options: ReadOptions) -> np.ndarray:
    """The rows that `options.where` keeps. Case, spacing and leading zeros do not matter."""

    def plain(text: str) -> str:
        return fold(text).lstrip("0") or text[:1]

    wanted = defaultdict(list)
    for name, value in options.where:
        name = name if name in cells else proposal.column_of.get(name.lower().replace("offense", "offence"), name)
        wanted[find_column(list(cells), name)].append(value)
    selected = np.ones(len(cells), bool)
    for name, values in wanted.items():
        selected &= by_value(cells[name], plain).isin([plain(value) for value in values]).to_numpy()
        if not selected.any():
            commonest = ", ".join(f'"{value[:60]}"' for value in cells[name].value_counts().index[:5])
            raise InputError(f'No row is left with {name} = "{values[0]}"; its commonest values are {commonest}.')
    return selected


def _rejected_rows(cells: pd.DataFrame, reasons: pd.Series, proposal: Proposal) -> pd.DataFrame:
    """The rows as they were written, less what is never imported: barred columns, people and unscreened M.O."""
    shown = [name for name, role in proposal.roles.items() if role not in (*FIELD_ROLES, "narrative", "ignored")]
    rejected = cells.loc[reasons.index, shown].rename(columns={"row": "row (file)", "reason": "reason (file)"})
    rejected.insert(0, "reason", reasons)
    return rejected.rename_axis("row").reset_index()
