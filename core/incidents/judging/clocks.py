"""Whether times marked as UTC really are, and which midnights stand for "time unknown"."""

from dataclasses import dataclass, replace
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from core.errors import Answer, InputError
from core.incidents.dates import DAY_S
from core.incidents.options import Formats, ReadOptions
from core.incidents.places import zone_of
from core.words import counted

REALLY_UTC = "times marked UTC are UTC"
"""A key in `ReadOptions.formats`."""
_QUIET_HOURS = 4, 8
_QUIET_BELOW = 0.8 * (_QUIET_HOURS[1] - _QUIET_HOURS[0]) / 24


@dataclass(frozen=True)
class Clocks:
    """How written times become local ones.

    Times with an offset move to `zone`: those marked UTC only if `from_utc`, others only by more than `leeway_s`.
    A start at one of `dummy_s` after midnight has no known hour. With `dated_ends`, an end at midnight is a date.
    """

    zone: str | None = None
    from_utc: bool = True
    leeway_s: int = 0
    dummy_s: tuple[int, ...] = ()
    dated_ends: bool = False


def judge_clocks(rows: pd.DataFrame, options: ReadOptions, formats: Formats, notes: list[str]) -> Clocks:
    """From rows with the `TIME_COLUMNS` and a place."""
    clocks = _judge_zone(rows, options, formats, notes)
    start_s, end_s = _local_s(rows, clocks)
    timed, open_ended = rows["hour_known"].to_numpy(), _open_ended(rows, start_s, end_s)
    dummy_s = _piles(start_s[timed] % DAY_S, open_ended[timed])
    if 0 < (count := (open_ended & np.isin(start_s % DAY_S, dummy_s)).sum()) < timed.sum():
        times = " or ".join(f"00:{second // 60:02}" for second in dummy_s)
        notes.append(f"{counted(count, 'time')} of exactly {times} were read as hour unknown.")
    ends = end_s[(end_s > start_s) & ~rows["hour_is_sure"].to_numpy()] % DAY_S
    if backwards := _backwards(start_s, end_s).sum():
        notes.append(f"Turned round: {counted(backwards, 'time window')} that ended before beginning.")
    dated_ends = (ends == 0).any() and np.isin(ends, (0, DAY_S - 1)).all()
    return replace(clocks, dummy_s=dummy_s, dated_ends=bool(dated_ends))


def in_local_time(rows: pd.DataFrame, clocks: Clocks) -> pd.DataFrame:
    """The rows with `occurred_from` <= `occurred_to` in local time and `hour_known`, in place of the `TIME_COLUMNS`."""
    start_s, end_s = _local_s(rows, clocks)
    dummy = _open_ended(rows, start_s, end_s) & np.isin(start_s % DAY_S, clocks.dummy_s)
    hour_known = rows["hour_known"].to_numpy() & ~dummy
    dated_end = dummy | ((end_s % DAY_S == 0) & (~hour_known | (clocks.dated_ends & (end_s > start_s))))
    backwards = _backwards(start_s, end_s)
    start_s, end_s = np.where(backwards, end_s, start_s), np.maximum(start_s, end_s)
    start_s = np.where(dummy, (start_s + 3600) // DAY_S * DAY_S, start_s)
    end_s = np.maximum(start_s, end_s)
    return rows.drop(columns=["hour_is_sure", "from_offset_s", "to_offset_s"]).assign(
        occurred_from=start_s.astype("datetime64[s]"),
        occurred_to=np.where(dated_end, end_s // DAY_S * DAY_S + DAY_S - 1, end_s).astype("datetime64[s]"),
        hour_known=hour_known,
    )


def _judge_zone(rows: pd.DataFrame, options: ReadOptions, formats: Formats, notes: list[str]) -> Clocks:
    marked = rows[rows["from_offset_s"].notna()]
    written_s = _seconds(marked["occurred_from"])
    if options.time_zone:
        _zone(options.time_zone)
    if not (written_s % DAY_S).any() or not (zone := options.time_zone or zone_of(rows)):
        return Clocks()
    # Many systems write one offset all year, so one within an hour of the place's own marks a local clock.
    clocks = Clocks(zone, leeway_s=0 if options.time_zone else 3600)
    local_s, utc = _local_s(marked, clocks)[0], (marked["from_offset_s"] == 0).to_numpy()
    moved = local_s != written_s
    if not options.time_zone and (moved & utc).any():
        if REALLY_UTC not in formats:
            formats[REALLY_UTC] = _are_really_utc(written_s[utc] % DAY_S, local_s[utc] % DAY_S, zone)
        if not formats[REALLY_UTC]:
            notes.append("Times marked as UTC are taken to be local time, and stay as written.")
            clocks, moved = replace(clocks, from_utc=False), moved & ~utc
    if moved.any():
        notes.append(f"Times were converted to local time in {zone}; to keep UTC times, set the time zone to UTC.")
    return clocks


def _are_really_utc(written_s: np.ndarray, local_s: np.ndarray, zone: str) -> bool:
    """Local time is the reading with dummy times piled at midnight, or with a lull in the small hours."""
    readings, verdicts = (written_s, local_s), set()
    piled = [bool(_piles(clock_s, np.ones(len(clock_s), bool))) for clock_s in readings]
    if piled[0] != piled[1]:
        verdicts.add(piled[1])
    real = ~np.isin(written_s, (0, 60)) & ~np.isin(local_s, (0, 60))
    early = [(_QUIET_HOURS[0] <= each[real] / 3600) & (each[real] / 3600 < _QUIET_HOURS[1]) for each in readings]
    (fewer, more), lull = sorted(each.sum() for each in early), _QUIET_BELOW * real.sum()
    # A sign test, at three standard errors, on the rows that only one reading puts in the small hours.
    if fewer < lull and more >= min(lull, 2 * fewer) and (more - fewer) ** 2 > 9 * (early[0] != early[1]).sum():
        verdicts.add(bool(early[1].sum() == fewer))
    if len(verdicts) != 1:
        cause = f"The times are marked as UTC, and their hours do not show whether they are UTC or local to {zone}"
        raise InputError(cause, Answer.TIME_ZONE)
    return verdicts.pop()


def _piles(clock_s: np.ndarray, open_ended: np.ndarray) -> tuple[int, ...]:
    """Which of 00:00 and 00:01 is the only time there is, or far commoner than the night's other hours."""
    # Dates alone, written with one offset all year, fall an hour either side of midnight.
    if (
        len(clock_s) >= 5
        and (alone := set(np.unique(clock_s[open_ended]))) <= {0, 3600, DAY_S - 3600}
        and open_ended.all()
    ):
        return tuple(sorted(map(int, alone)))
    usual = max((clock_s == hour * 3600).sum() for hour in (1, 2, 22, 23))
    counts = {second: (open_ended & (clock_s == second)).sum() for second in (0, 60)}
    too_many = max(2 * usual + 2, 0.005 * len(clock_s))
    return tuple(second for second, count in counts.items() if count > too_many or count == len(clock_s) > 0)


def _open_ended(rows: pd.DataFrame, start_s: np.ndarray, end_s: np.ndarray) -> np.ndarray:
    """Rows with a start time that could be a dummy, since no real end time follows it."""
    timed = (rows["hour_known"] & ~rows["hour_is_sure"]).to_numpy()
    return timed & ((end_s == start_s) | np.isin(end_s % DAY_S, (0, 60, DAY_S - 1)))


def _backwards(start_s: np.ndarray, end_s: np.ndarray) -> np.ndarray:
    """An end at 00:00 on the day of the start is that date without a time."""
    return (end_s < start_s) & (end_s != start_s // DAY_S * DAY_S)


def _local_s(rows: pd.DataFrame, clocks: Clocks) -> tuple[np.ndarray, np.ndarray]:
    def converted(end: str) -> np.ndarray:
        written_s, offset_s = _seconds(rows[f"occurred_{end}"]), rows[f"{end}_offset_s"].to_numpy()
        if not clocks.zone:
            return written_s
        local = pd.to_datetime(written_s - offset_s, unit="s", utc=True).tz_convert(_zone(clocks.zone))
        local_s = _seconds(local.tz_localize(None))
        moved = np.where(offset_s == 0, clocks.from_utc, np.abs(local_s - written_s) > clocks.leeway_s)
        return np.where(moved, local_s, written_s)

    return converted("from"), converted("to")


def _seconds(times: pd.Series | pd.DatetimeIndex) -> np.ndarray:
    return (times.to_numpy() - np.datetime64(0, "s")) / np.timedelta64(1, "s")


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(f'"{name}" is not a time zone; give a name such as America/Chicago.') from error
