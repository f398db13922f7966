"""Each row's from-to window in local time, from whichever date and time columns a file has."""

from collections.abc import Mapping
from dataclasses import replace
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.dates import DAY_S, decide_day_first, month_number, read_clocks, read_stamps
from core.incidents.options import ReadOptions
from core.incidents.values import by_value, flags, plain_numbers


def with_date_order(cells: pd.DataFrame, column_of: Mapping[str, str], options: ReadOptions) -> ReadOptions:
    """The options with day-first or month-first settled for the whole file, as `read_times` needs them."""
    own = [cells[column_of[role]] for role in ("occurred_from", "occurred_to") if role in column_of]
    return replace(options, day_first=decide_day_first(own, (cells[name] for name in cells), options.day_first))


def read_times(
    cells: pd.DataFrame, column_of: Mapping[str, str], options: ReadOptions, zone_of_place: str | None, notes: list[str]
) -> pd.DataFrame:
    """`occurred_from`, `occurred_to` and `hour_known` for every row; NaT where there is no readable date.

    A date with no time spans its whole day, and a month its whole month.
    """
    given = {role: cells[name] for role, name in column_of.items()}
    if "occurred_from" not in given:
        given["occurred_from"] = _date_from_parts(given)
    day_first = bool(options.day_first)
    start = _moments(given["occurred_from"], given.get("time_from"), day_first, options, zone_of_place, notes)
    if "minute" in given:
        minutes = plain_numbers(given["minute"])
        start["clock_s"] += 60 * minutes.where(minutes.between(0, 59) & (start["clock_s"] % 3600 == 0), 0)
    blank = pd.Series("", index=cells.index, dtype="str")
    end = _moments(given.get("occurred_to", blank), given.get("time_to"), day_first, options, zone_of_place, [])
    end["clock_s"] = end["clock_s"].fillna(start["until_s"])
    if "hour_known" in given:
        return _windows(start, end, notes).assign(hour_known=flags(given["hour_known"]))
    _forget_dummy_midnights(start, end, notes)
    return _windows(start, end, notes)


def _date_from_parts(given: Mapping[str, pd.Series]) -> pd.Series:
    year, month = given["year"].str.removesuffix(".0"), by_value(given["month"], month_number).str.removesuffix(".0")
    day = "-" + given["day"].str.removesuffix(".0") if "day" in given else ""
    return ("20" + year).where(year.str.len() == 2, year).str.cat(month.fillna("?") + day, sep="-").str.rstrip("-")


def _moments(
    dates: pd.Series, times: pd.Series | None, day_first: bool, options: ReadOptions, zone: str | None, notes: list[str]
) -> pd.DataFrame:
    """One end of the window. A time column wins over the clock that its date column carries."""
    stamps = read_stamps(dates, day_first).assign(until_s=np.nan)
    if times is not None and stamps["clock_s"].nunique() <= 2:
        # Local midnight written in UTC: east of Greenwich, that is the evening before.
        stamps["day_s"] += DAY_S * ((stamps["offset_s"] == 0) & (stamps["clock_s"] > DAY_S / 2))
        stamps["clock_s"] = np.nan
    elif (options.time_zone or zone) and stamps["clock_s"][stamps["offset_s"].notna()].any():
        _to_local_time(stamps, options.time_zone or zone or "", bool(options.time_zone), notes)
    if times is not None:
        clocks = read_clocks(times)
        stamps["clock_s"] = clocks["clock_s"].fillna(stamps["clock_s"].where(stamps["clock_s"] > 0))
        stamps["until_s"] = clocks["until_s"]
    stamps.loc[stamps["days"] > 1, "clock_s"] = np.nan
    return stamps


def _to_local_time(stamps: pd.DataFrame, zone: str, zone_is_stated: bool, notes: list[str]) -> None:
    """An offset within an hour of the place's own marks a local clock: many systems write one offset all year."""
    written_s = stamps["day_s"] + stamps["clock_s"]
    utc = pd.to_datetime(written_s - stamps["offset_s"], unit="s", utc=True)
    local_s = (utc.dt.tz_convert(_zone(zone)).dt.tz_localize(None) - pd.Timestamp(0)).dt.total_seconds()
    leeway_s = 0 if zone_is_stated else 3600 * (stamps["offset_s"] != 0)
    moved = (local_s - written_s).abs() > leeway_s
    if moved.any():
        stamps.loc[moved, "day_s"], stamps.loc[moved, "clock_s"] = local_s // DAY_S * DAY_S, local_s % DAY_S
        notes.append(f"Times were converted to local time in {zone}; to keep UTC times, set the time zone to UTC.")


def _zone(name: str) -> ZoneInfo:
    try:
        return ZoneInfo(name)
    except (ZoneInfoNotFoundError, ValueError, OSError) as error:
        raise InputError(f'"{name}" is not a time zone; give a name such as America/Chicago.') from error


def _forget_dummy_midnights(start: pd.DataFrame, end: pd.DataFrame, notes: list[str]) -> None:
    """00:00 and 00:01 stand for "time unknown" when they are far commoner than the night's other hours."""
    clock_s = start["clock_s"]
    no_end_time = end["clock_s"].fillna(0).isin((0, 60))
    usual = max((clock_s == hour * 3600).sum() for hour in (1, 2, 22, 23))
    for dummy_s in (0, 60):
        dummy = (clock_s == dummy_s) & no_end_time
        everywhere = dummy.sum() == clock_s.count() > 0
        if everywhere or dummy.sum() > max(2 * usual + 2, 0.005 * len(start)):
            start.loc[dummy, "clock_s"] = end.loc[dummy, "clock_s"] = np.nan
            if not everywhere:
                notes.append(f"{dummy.sum():,} times of exactly 00:{dummy_s // 60:02} were read as hour unknown.")
    if not end["clock_s"].any():
        end["clock_s"] = np.nan


def _windows(start: pd.DataFrame, end: pd.DataFrame, notes: list[str]) -> pd.DataFrame:
    start = start.mask(start["day_s"].isna(), end, axis=0)
    undated_end = end["day_s"].isna()
    overnight = undated_end & (end["clock_s"] < start["clock_s"])
    end = end.assign(
        day_s=end["day_s"].fillna(start["day_s"] + overnight * DAY_S),
        days=end["days"].mask(undated_end, start["days"]),
    )
    end["clock_s"] = end["clock_s"].fillna(start["clock_s"].where(end["day_s"] == start["day_s"]))
    (start_first_s, start_last_s), (end_first_s, end_last_s) = _extent(start), _extent(end)
    backwards = end_last_s < start_first_s
    if backwards.any():
        notes.append(f"{backwards.sum():,} time windows ended before they began, and were turned round.")
    return pd.DataFrame(
        {
            "occurred_from": start_first_s.mask(backwards, end_first_s).to_numpy().astype("datetime64[s]"),
            "occurred_to": end_last_s.mask(backwards, start_last_s).to_numpy().astype("datetime64[s]"),
            "hour_known": start["clock_s"].notna(),
        }
    )


def _extent(moments: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The first and last second that each moment could be."""
    day_s, clock_s = moments["day_s"], moments["clock_s"]
    return day_s + clock_s.fillna(0), day_s + clock_s.fillna(moments["days"] * DAY_S - 1)
