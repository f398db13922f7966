"""Which columns hold the start and the end of the time window."""

from core.incidents.columns import vocabulary as v
from core.incidents.columns.column import Column
from core.incidents.columns.proposal import Proposal
from core.incidents.dates import read_clocks, steady_shift_h

REPORT_DATE = "a report date, used because no column says when the offence occurred"


def find_times(proposal: Proposal) -> None:
    _find_dates(proposal)
    _find_clocks(proposal)
    if (start := proposal.holder("occurred_from")) and proposal.why.get(start.name) == REPORT_DATE:
        proposal.notes.append(f'"{start.name}" is {REPORT_DATE}.')


def _is_end(column: Column) -> bool:
    return column.says(v.TO) and not column.says(v.FROM) and not column.name.endswith("(2)")


def _is_report(column: Column) -> bool:
    return column.says(v.REPORTED) and not column.says(v.FROM) and "occ" not in column.words


def _is_poor(column: Column) -> bool:
    """Months alone, or free text of which only a part reads as dates."""
    return column.month_only or column.dates_read < 0.75


def _rank(column: Column) -> tuple[bool, bool, bool]:
    opens = column.says(v.FROM) and not column.name.endswith(".1")  # That is how pandas names a second copy.
    return _is_report(column), not column.says(v.OCCURRED), not opens


def _find_dates(proposal: Proposal) -> None:
    free = [column for column in proposal.free() if not column.says(v.NOT_OCCURRENCE)]
    dates = [c for c in free if c.holds_dates(counted=c.says(v.DATE, v.CLOCK, v.OCCURRED) and not c.says(v.ID))]
    dates.sort(key=lambda c: (_is_poor(c), *_rank(c), not c.has_clock, c.numeric, -round(c.filled, 1)))
    starts = [column for column in dates if not _is_end(column)] or dates
    if starts and not starts[0].says(v.OCCURRED, v.FROM):
        # A crime comes before everything that is done about it.
        earlier = [c for c in starts[1:] if not _is_poor(c) and c.filled > 0.9 and _precedes(c, starts[0])]
        starts = earlier + starts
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
    if not (start := proposal.offer("occurred_from", starts)):
        return
    if _is_report(start):
        proposal.why[start.name] = REPORT_DATE
    others = [column for column in dates if not _is_report(column) and column is not start]
    report = next((column for column in dates if _is_report(column) and column is not start), None)
    # Whatever its name, a date that lies between the start and the report is the end of the window.
    between = (c for c in others if report and not _is_poor(c) and _precedes(start, c) and _precedes(c, report))
    proposal.offer("occurred_to", filter(_is_end, others)) or proposal.offer("occurred_to", between)


def _precedes(first: Column, second: Column) -> bool:
    """Nearly always no later, and sometimes earlier by more than a time zone explains; but not by a lifetime."""
    days = ((second.moments["day_s"] - first.moments["day_s"]) / 86_400).dropna()
    return bool((days >= 0).mean() > 0.97 and (days > 1).sum() >= 2 and days.median() < 3650)


def _find_clocks(proposal: Proposal) -> None:
    start, end = proposal.holder("occurred_from"), proposal.holder("occurred_to")
    reported = bool(start and _is_report(start))
    free = [c for c in proposal.free() if not c.says(v.NOT_OCCURRENCE) and (reported or not _is_report(c))]
    clocks = [c for c in free if c.holds_clocks(counted=c.says(v.CLOCK))]
    clocks.sort(key=lambda column: (column.within(0, 24), *_rank(column)))
    ends = [c for c in clocks if _is_end(c) or (end and c.named_like(end, v.DATE, v.CLOCK) and c.words.count(" "))]
    starts = [column for column in clocks if column not in ends]
    if start and start.has_clock and "time_from" not in proposal.column_of:
        if clock := proposal.offer("time_from", (column for column in starts if _is_local_hour(column, start))):
            proposal.notes.append(f'"{start.name}" runs some hours off "{clock.name}", which is taken as local time.')
    else:
        clock = proposal.offer("time_from", starts)
        if clock and clock.within(0, 24):
            proposal.offer("minute", (column for column in free if column.says(v.MINUTE) and column.within(0, 59)))
    if not (end and end.has_clock):
        proposal.offer("time_to", ends)


def _is_local_hour(clock: Column, stamp: Column) -> bool:
    """A stamp that is always some hours off the file's own hour column is in another zone, usually UTC."""
    shift_h = steady_shift_h(stamp.moments["clock_s"], read_clocks(clock.sample.fillna(""))["clock_s"])
    return bool(shift_h) and not clock.says(v.any_word("utc gmt zulu")) and not stamp.says(v.any_word("local"))
