"""Propose each column's role from its name and its values."""

import pandas as pd

from core.errors import Answer, InputError
from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import Column, find_column, profile_columns
from core.incidents.columns.descriptive_roles import describe_rest
from core.incidents.columns.proposal import PERSONAL, PROTECTED, Proposal
from core.incidents.formats.cells import OVERFLOW
from core.incidents.options import ROLES, SHARED_ROLES, ReadOptions
from core.incidents.places import is_projected
from core.incidents.values import identifiers


def propose_roles(cells: pd.DataFrame, options: ReadOptions) -> Proposal:
    """The analyst's choices first, then columns named for their role, then whatever fits best."""
    proposal = Proposal(profile_columns(cells.drop(columns=OVERFLOW, errors="ignore")))
    for column in proposal.columns:
        if column.protected or column.personal:
            proposal.ignore(column, PROTECTED if column.protected else PERSONAL)
    _apply_choices(proposal, options)
    proposal.offer("incident_id", (column for column in proposal.free() if column.name == "incident_id"))
    for role in ("occurred_from", "occurred_to", "offence", "series", "hour_known", "fallback_place"):
        named = [column for column in proposal.free() if column.words == role.replace("_", " ")]
        proposal.offer(role, (column for column in named if column.values or role != "occurred_from"))
    _find_place(proposal)
    _find_dates(proposal)
    _find_clocks(proposal)
    _find_id(proposal)
    describe_rest(proposal, options)
    proposal.roles = {column.name: proposal.roles[column.name] for column in proposal.columns}
    return proposal


def require_place(proposal: Proposal) -> None:
    """Refuse a file that has no coordinates."""
    found = proposal.column_of.keys()
    if not ({"latitude", "longitude"} <= found or ("point" in found and "latitude" not in found)):
        raise InputError("The file has no coordinates, which are needed to place incidents", Answer.PLACE_COLUMNS)


def has_date(proposal: Proposal) -> bool:
    return "occurred_from" in proposal.column_of or {"year", "month"} <= proposal.column_of.keys()


def _apply_choices(proposal: Proposal, options: ReadOptions) -> None:
    names = [column.name for column in proposal.columns]
    for role, wanted in options.columns:
        role = role.lower().replace("offense", "offence")
        if role not in ROLES:
            raise InputError(f'"{role}" is not a role; choose from {", ".join(ROLES)}.')
        name = find_column(names, wanted)
        if role.startswith("occurred_") and not proposal.columns[names.index(name)].holds_dates(counted=True):
            role = role.replace("occurred", "time") if role in proposal.column_of else role
        if proposal.column_of.get(role, name) != name:
            raise InputError(f'Both "{proposal.column_of[role]}" and "{name}" are set as {role}; choose one.')
        if name in proposal.barred and role in SHARED_ROLES:
            if role != "ignored":
                raise InputError(f'"{name}" holds a {proposal.why[name]}, which is never scored; leave it ignored.')
            continue
        proposal.roles[name] = role
        proposal.why.pop(name, None)


def _find_place(proposal: Proposal) -> None:
    """Degrees in two columns, then degrees in one, then projected coordinates, which need a CRS."""
    if "point" in proposal.column_of:
        return
    free = [column for column in proposal.free() if not column.says(v.SUSPECT, v.VICTIM, v.NOT_OCCURRENCE)]
    free.sort(key=lambda column: column.says(v.ELSEWHERE))
    norths = [c for names in (v.LATITUDE, v.NORTHING) for c in free if c.says(names) and c.holds_coordinates]
    easts = [c for names in (v.LONGITUDE, v.EASTING) for c in free if c.says(names) and c.holds_coordinates]
    pairs = [(north, east) for north in norths for east in easts if north is not east and north.values and east.values]
    in_degrees = [(north, east) for north, east in pairs if not is_projected(north.numbers, east.numbers)]
    half_chosen = {"latitude", "longitude"} & proposal.column_of.keys()
    if not in_degrees and not half_chosen and proposal.offer("point", (c for c in free if c.holds_points)):
        return
    unnamed = [column for column in free if column.holds_fine_degrees]
    if best := in_degrees or pairs:
        norths, easts = [best[0][0]], [best[0][1]]
    elif len(unnamed) == 2 and not half_chosen:
        norths, easts = ([column] for column in sorted(unnamed, key=proposal.columns.index))
        proposal.why |= {column.name: "judged by its values alone: check the map" for column in unnamed}
    proposal.offer("latitude", norths)
    proposal.offer("longitude", (column for column in easts if column.name not in proposal.roles))


def _is_end(column: Column) -> bool:
    return column.says(v.TO) and not column.says(v.FROM) and not column.name.endswith("(2)")


def _is_report(column: Column) -> bool:
    return column.says(v.REPORTED) and not column.says(v.FROM) and "occ" not in column.words


def _rank(column: Column) -> tuple[bool, bool, bool]:
    return _is_report(column), not column.says(v.OCCURRED), not column.says(v.FROM)


def _find_dates(proposal: Proposal) -> None:
    free = [column for column in proposal.free() if not column.says(v.NOT_OCCURRENCE)]
    dates = [c for c in free if c.holds_dates(counted=c.says(v.DATE, v.CLOCK, v.OCCURRED) and not c.says(v.ID))]
    dates.sort(key=lambda c: (c.month_only, *_rank(c), not c.has_clock, c.numeric, -round(c.filled, 1)))
    starts = [column for column in dates if not _is_end(column)] or dates
    parts = {
        role: sorted((c for c in free if c.says(names) and not c.says(v.CALENDAR) and c.within(*span)), key=_rank)
        for role, names, span in (("year", v.YEAR, (0, 2100)), ("month", v.MONTH, (1, 12)), ("day", v.DAY, (1, 31)))
    }
    coarser = starts and parts["day"] and starts[0].month_only
    later = starts and parts["day"] and _is_report(starts[0]) and parts["day"][0].says(v.OCCURRED)
    use_parts = parts["year"] and parts["month"] and (not starts or coarser or later)
    if "occurred_from" not in proposal.column_of and (use_parts or "year" in proposal.column_of):
        for role, candidates in parts.items():
            proposal.offer(role, candidates)
        return
    start = proposal.offer("occurred_from", starts)
    if start and _is_report(start):
        proposal.why[start.name] = "a report date, used because no column says when the offence occurred"
    ends = [column for column in dates if _is_end(column) and not _is_report(column) and column is not start]
    proposal.offer("occurred_to", ends)


def _find_clocks(proposal: Proposal) -> None:
    start, end = proposal.offer("occurred_from", ()), proposal.offer("occurred_to", ())
    reported = bool(start and _is_report(start))
    free = [c for c in proposal.free() if not c.says(v.NOT_OCCURRENCE) and (reported or not _is_report(c))]
    clocks = [c for c in free if c.holds_clocks(counted=c.says(v.CLOCK))]
    clocks.sort(key=lambda column: (column.within(0, 24), *_rank(column)))
    if not (start and start.has_clock):
        clock = proposal.offer("time_from", (column for column in clocks if not _is_end(column)))
        if clock and clock.within(0, 24):
            proposal.offer("minute", (column for column in free if column.says(v.MINUTE) and column.within(0, 59)))
    if not (end and end.has_clock):
        proposal.offer("time_to", (column for column in clocks if _is_end(column)))


def _find_id(proposal: Proposal) -> None:
    """The number of the incident, not of the row: of the columns that could be it, the one that repeats most."""
    dating = [
        column.sample for column in proposal.columns if proposal.roles.get(column.name) in ("occurred_from", "day")
    ]

    def distinct(column: Column) -> float:
        """Its number of incidents, or infinity if rows that share a value are not one incident."""
        ids = identifiers(column.sample)
        repeated = ids.notna() & ids.duplicated(keep=False)
        spread = dating[0][repeated].groupby(ids[repeated]).nunique() if dating else pd.Series()
        agreed = (spread > 1).sum() <= max(0.2 * len(spread), 0.02 * ids.nunique(), 1)
        return ids.nunique() + ids.isna().sum() if agreed and ids.nunique() > 0.2 * ids.count() else float("inf")

    def tier(column: Column) -> int:
        if column.words == "incident id":
            return 1
        others = v.DISTRICT, v.GEOGRAPHY, v.SERIES, v.SUSPECT, v.VICTIM, v.KIND, v.MO, v.ADDRESS, v.ROW_ID
        if column.says(*others) or column.name.startswith("_") or not column.holds_ids:
            return 0
        if column.says(v.CASE_ID) or v.CASE.fullmatch(column.words):
            return 1
        if column.says(v.CASE) and column.says(v.ID) and not column.says(v.any_word("code")):
            return 1
        if v.ID.fullmatch(column.words.removeprefix("unique ").removeprefix("offense ")):
            return 2
        leads = column is proposal.columns[0] and not column.unnamed
        unique = len(column.counts) > max(0.9 * len(column.sample), 20) and column.share(r".*\d[.,:/]\d") < 0.5
        return 3 if unique and (leads or column.says(v.ID)) else 0

    counts = {column: distinct(column) for column in proposal.free() if tier(column)}
    usable = [column for column, count in counts.items() if count < float("inf")]
    # Analysts quote the case number, not the database's own id for it.
    proposal.offer("incident_id", sorted(usable, key=lambda c: (tier(c), counts[c], "id" in c.words.split())))
