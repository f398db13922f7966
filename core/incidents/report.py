"""The account of a file: what became of each row, and what the analyst should know of its sheets and columns."""

from dataclasses import dataclass

import pandas as pd

from core.errors import InputError
from core.incidents.columns.proposal import Proposal
from core.incidents.options import FIELD_ROLES, ROLES, SHARED_ROLES, ReadOptions
from core.incidents.rows import FileRows
from core.incidents.values import among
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


def account_for(
    rows: pd.DataFrame, file: FileRows, cells: pd.DataFrame, proposal: Proposal, needs_a_place: bool
) -> tuple[Report, pd.DataFrame]:
    """The report on a file's numbered `rows`, before any doubt or note, and the rows that it rejects."""
    ids = rows["incident_id"]
    dated, placed = (
        stated if stated.all() else stated | among(ids, ids[stated])
        for stated in (rows["occurred_from"].notna(), rows["latitude"].notna())
    )
    # An incident's first row stands for it.
    leads = ids.isna() | ~ids.duplicated()
    reasons = file.excluded.copy()
    reasons.loc[rows.index[leads & ~placed]] = file.place_problems.loc[rows.index[leads & ~placed]].astype("str")
    reasons.loc[rows.index[leads & ~dated]] = "no readable date"
    reasons = reasons.dropna()
    counts = {reason: int(count) for reason, count in sorted(reasons.value_counts().items())}
    if not (dated & placed).any() and (needs_a_place or (len(rows) and not dated.any())):
        causes = ", ".join(f"{reason}: {count:,}" for reason, count in counts.items())
        raise InputError(f"No row has both a date and a place ({causes}); check which columns hold them.")
    report = Report(
        rows=len(cells),
        kept=int((leads & dated & placed).sum()),
        merged=int((~leads).sum()),
        rejected=len(reasons),
        reasons=counts,
        unplaced=int((leads & dated & ~placed).sum()),
        doubtful=0,
        roles=proposal.roles,
        why={name: proposal.why[name] for name in proposal.roles if name in proposal.why},
        notes=[],
        bare_codes=[],
    )
    return report, _rejected_rows(cells, reasons, proposal)


def sheet_notes(cells: pd.DataFrame) -> list[str]:
    """Which sheets of a workbook were read, if it has several."""
    sheets, read = ([f'"{name}"' for name in cells.attrs.get(key, ())] for key in ("sheets", "sheets_read"))
    if len(sheets) < 2:
        return []
    others = [name for name in sheets if name not in read]
    words = f"Read as one table: the sheets {listed(read)}." if len(read) > 1 else f"The sheet {read[0]} was read."
    return [words + f" Not read: {listed(others)}." * bool(others)]


def header_notes(before: ReadOptions, now: ReadOptions, present: set[str]) -> list[str]:
    """The dataset's columns that a file lacks, and those that it brings."""
    used, notes = {name: role for name, (role, _) in now.roles.items() if role != "ignored"}, []
    supplied = {role for name, role in used.items() if name in present and role not in SHARED_ROLES}
    if lacking := [name for name, role in used.items() if name not in present and role not in supplied]:
        notes.append(f"This file lacks {listed(lacking)}, which held incidents keep and new ones will not have.")
    had = {name for name, (role, _) in before.roles.items() if role != "ignored"}
    if had and (new := [f"{name} as {ROLES[role]}" for name, role in used.items() if name not in had]):
        notes.append(f"New to the dataset: {listed(new)}.")
    return notes


def _rejected_rows(cells: pd.DataFrame, reasons: pd.Series, proposal: Proposal) -> pd.DataFrame:
    """The rows as they were written, less what is never imported: barred columns, people and unscreened M.O."""
    shown = [name for name, role in proposal.roles.items() if role not in (*FIELD_ROLES, "narrative", "ignored")]
    rejected = cells.loc[reasons.index, shown].rename(columns={"row": "row (file)", "reason": "reason (file)"})
    rejected.insert(0, "reason", reasons)
    return rejected.rename_axis("row").reset_index()
