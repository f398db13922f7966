"""Each row's from-to window as it is written, from whichever date and time columns a file has."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from core.incidents.dates import (
    DAY_S,
    UndecidedOrderError,
    decide_day_first,
    month_number,
    read_clocks,
    read_stamps,
    steady_shift_h,
)
from core.incidents.options import Formats
from core.incidents.table import Incidents
from core.incidents.values import by_value, flags, known, plain_numbers
from core.words import counted

DAY_FIRST = "day first"
"""A key in `ReadOptions.formats`."""
AS_USUAL = "The dates could be read either way, and are read as in earlier files"
TIME_COLUMNS = ["occurred_from", "occurred_to", "hour_known", "hour_is_sure", "from_offset_s", "to_offset_s"]
"""`hour_is_sure` marks a midnight that cannot be a dummy. An offset is from UTC, where a time carries one."""


def date_order(
    cells: pd.DataFrame,
    column_of: Mapping[str, str],
    stated: bool | None,
    formats: Formats,
    notes: list[str],
    held: Incidents | None = None,
) -> bool:
    """Whether the day comes first: by the analyst's word, the file's own dates, or else the dataset's usual order."""
    own = [cells[column_of[role]] for role in ("occurred_from", "occurred_to") if role in column_of]
    try:
        found = decide_day_first(own, (cells[name] for name in cells), stated)
    except UndecidedOrderError as error:
        if (usual := formats.get(DAY_FIRST)) is None or (held and _fits_worse(own[0], usual, held)):
            raise
        notes.append(f"{AS_USUAL}: in {error.example}, the {'day' if usual else 'month'} comes first.")
        return usual
    if found is not None and (stated is not None or formats.get(DAY_FIRST) is None):
        formats[DAY_FIRST] = found
    return bool(found)


def _fits_worse(dates: pd.Series, day_first: bool, held: Incidents) -> bool:
    """Whether this order puts the dates over a month outside the dataset's period, and the other much nearer."""
    believed = held.table.loc[~held.table["doubtful_date"], "occurred_from"]
    first_s, last_s = believed.iloc[[0, -1]].to_numpy().astype(int)
    readings = (read_stamps(dates, order)["day_s"] for order in (day_first, not day_first))
    outside_s, other_s = ((day_s - day_s.clip(first_s, last_s)).abs().mean() for day_s in readings)
    return bool(outside_s > max(31 * DAY_S, 2 * other_s))


def read_times(
    cells: pd.DataFrame, column_of: Mapping[str, str], day_first: bool, formats: Formats, notes: list[str]
) -> pd.DataFrame:
    """The `TIME_COLUMNS` of every row; NaT where there is no readable date.

    A date with no time spans its whole day, and a month its whole month.
    """
    given = {role: cells[name] for role, name in column_of.items()}
    if "occurred_from" not in given:
        given["occurred_from"] = _date_from_parts(given)
    start = _moments(given["occurred_from"], given.get("time_from"), day_first, formats, notes)
    if "minute" in given:
        minutes = plain_numbers(given["minute"])
        start["clock_s"] += 60 * minutes.where(minutes.between(0, 59) & (start["clock_s"] % 3600 == 0), 0)
    blank = pd.Series("", index=cells.index, dtype="str")
    end = _moments(given.get("occurred_to", blank), given.get("time_to"), day_first, formats, notes)
    end["clock_s"] = end["clock_s"].fillna(start["until_s"])
    windows = _windows(start, end)
    if "hour_known" in given:
        windows = windows.assign(hour_known=flags(given["hour_known"]), hour_is_sure=True)
    return windows


def _date_from_parts(given: Mapping[str, pd.Series]) -> pd.Series:
    year, month = given["year"].str.removesuffix(".0"), by_value(given["month"], month_number).str.removesuffix(".0")
    day = "-" + given["day"].str.removesuffix(".0") if "day" in given else ""
    return ("20" + year).where(year.str.len() == 2, year).str.cat(month.fillna("?") + day, sep="-").str.rstrip("-")


def _moments(
    dates: pd.Series, times: pd.Series | None, day_first: bool, formats: Formats, notes: list[str]
) -> pd.DataFrame:
    """One end of the window. A time column is local time, and wins over the clock that its date column carries."""
    stamps = read_stamps(dates, day_first).assign(until_s=np.nan)
    _note_unread(dates, stamps["day_s"], "dates", notes)
    if times is not None:
        clocks, stamped_s = read_clocks(times, formats), stamps["clock_s"]
        _note_unread(times, clocks["clock_s"], "times", notes)
        key = f"hours ahead: {dates.name} of {times.name}"
        if key not in formats and stamped_s.nunique() > 2:
            formats[key] = steady_shift_h(stamped_s, clocks["clock_s"])
        if key not in formats:
            # Local midnight written in UTC: east of Greenwich, that is the evening before.
            stamps["day_s"] += DAY_S * ((stamps["offset_s"] == 0) & (stamped_s > DAY_S / 2))
            stamped_s = stamped_s * np.nan
        elif formats[key]:
            stamped_s = stamped_s - 3600 * formats[key]
            clocks["clock_s"] += (stamped_s % 3600).where(clocks["clock_s"] % 3600 == 0, 0).fillna(0)
            clocks["clock_s"] = clocks["clock_s"].fillna(stamped_s % DAY_S)
            stamps["day_s"] += DAY_S * ((stamped_s - clocks["clock_s"]) / DAY_S).round().fillna(0)
        stamps["clock_s"] = clocks["clock_s"].fillna(stamped_s.where(stamped_s > 0))
        stamps["offset_s"] = stamps["offset_s"].where(clocks["clock_s"].isna())
        stamps["until_s"] = clocks["until_s"]
    stamps.loc[stamps["days"] > 1, "clock_s"] = np.nan
    return stamps.assign(offset_s=stamps["offset_s"].where(stamps["clock_s"].notna()))


def _note_unread(cells: pd.Series, values: pd.Series, kind: str, notes: list[str]) -> None:
    if len(unread := known(cells[values.isna() & (cells != "")]).dropna()):
        where = f'{counted(len(unread), "row")} of "{cells.name}"'
        notes.append(f'Not read as {kind}: {where}, such as "{unread.min()[:40]}".')


def _windows(start: pd.DataFrame, end: pd.DataFrame) -> pd.DataFrame:
    """Windows that end before they begin are left so, since only local time shows why they do."""
    start = start.mask(start["day_s"].isna(), end, axis=0)
    undated_end = end["day_s"].isna()
    at_2400 = start["clock_s"] == DAY_S
    start["clock_s"] = start["clock_s"].mask(at_2400 & (end["day_s"] == start["day_s"]) & (end["clock_s"] < DAY_S), 0)
    overnight = undated_end & (end["clock_s"] < start["clock_s"])
    end = end.assign(
        day_s=end["day_s"].fillna(start["day_s"] + overnight * DAY_S),
        days=end["days"].mask(undated_end, start["days"]),
    )
    same_moment = end["clock_s"].isna() & (end["day_s"] == start["day_s"])
    end = end.assign(**{name: end[name].mask(same_moment, start[name]) for name in ("clock_s", "offset_s")})
    (start_first_s, start_last_s), (end_first_s, end_last_s) = _extent(start), _extent(end)
    backwards = end_last_s < start_first_s
    return pd.DataFrame(
        {
            "occurred_from": start_first_s.mask(backwards, start_last_s).to_numpy().astype("datetime64[s]"),
            "occurred_to": end_last_s.mask(backwards, end_first_s).to_numpy().astype("datetime64[s]"),
            "hour_known": start["clock_s"].notna(),
            "hour_is_sure": at_2400,
            "from_offset_s": start["offset_s"],
            "to_offset_s": end["offset_s"],
        }
    )


def _extent(moments: pd.DataFrame) -> tuple[pd.Series, pd.Series]:
    """The first and last second that each moment could be."""
    day_s, clock_s = moments["day_s"], moments["clock_s"]
    return day_s + clock_s.fillna(0), day_s + clock_s.fillna(moments["days"] * DAY_S - 1)
