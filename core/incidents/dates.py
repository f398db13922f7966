"""Dates and clock times, in the notations that records systems and spreadsheets write."""

import calendar
import re
from collections.abc import Iterable
from datetime import date
from functools import lru_cache, partial

import numpy as np
import pandas as pd

from core.errors import Answer, InputError
from core.incidents.options import Formats
from core.incidents.values import by_value, extract, fold, plain_numbers, rewrite, words_of

DAY_S = 86_400
_EPOCH = date(1970, 1, 1)
_EXCEL_EPOCH_DAYS = 25_569
_PLACEHOLDERS = {date(1899, 12, 30), date(1899, 12, 31), date(1900, 1, 1), _EPOCH}
_MONTHS = (
    "jan|ene|gen|janv|januar[iy]?|janvier|janeiro|enero|gennaio",
    "feb|fev|fevr|februar[iy]?|fevrier|fevereiro|febrero|febbraio",
    "mar|mrz|mrt|march|mars|marz|marzo|marco|maart",
    "apr|abr|avr|april|abril|avril|aprile",
    "may|mai|mei|maj|mag|mayo|maio|maggio",
    "jun|giu|jun[ei]|juin|junio|junho|giugno",
    "jul|lug|juil|jul[iy]|juillet|julio|julho|luglio",
    "aug|ago|aout|august(?:us|i)?|agosto",
    "sep|set|sept|septemb(?:er|re)|se[pt]?tiembre|setembro|settembre",
    "oct|okt|out|ott|o[ck]tob(?:er|re)|octubre|outubro|ottobre",
    "nov|novemb(?:er|re|ro)|noviembre",
    "dec|dic|dez|de[cz]emb(?:er|re|ro)|dici?embre",
)
_MONTH = re.compile("|".join(f"({names})" for names in _MONTHS))
_HALF = r"(?: ?[ap]\.? ?m\b\.?)"
_STAMP = (
    rf"(?i)^(?P<before>.*?)(?:^|[ T_:,])(?P<clock>\d\d?[:h]\d\d(?::\d\d(?:[.,]\d+)?|:)?{_HALF}?|\d\d?{_HALF})"
    r" ?(?P<zone>(?:Z|UTC|GMT)?(?:[-+]\d\d?(?::?\d\d)?)?)(?P<after>(?: .*)?)$"
)
_PACKED = r"^((?:18|19|20)\d\d)(\d\d)(\d\d)T?(\d\d)(\d\d)(\d\d)?(Z?)$"
_CLOCK = re.compile(r"(\d\d?)(?:[:h.](\d\d)?(?:[:.](\d\d(?:[.,]\d+)?)?)?)? ?(?:([ap])\.? ?m?\.?|h|hrs?|uhr)?")
_LEADING_DATE = r"^(?:\pL+\.?,? )?(?P<date>\d\d? ?[-/. ] ?\d\d? ?[-/. ] ?(?:\d{4}|\d\d))(?:$|[ T,_:.])"
_NUMERIC_DATE = re.compile(r"(?:[^\W\d]+\.?,? )?(\d\d?) ?[-/. ] ?(\d\d?) ?[-/. ] ?(\d{4}|\d\d)\W*")


class UndecidedOrderError(InputError):
    def __init__(self, example: str) -> None:
        super().__init__(f"Dates such as {example} could be day-first or month-first", Answer.DATE_ORDER)
        self.example = example


def month_number(text: str) -> int | None:
    """The month that a name or a number stands for."""
    text = words_of(fold(text))
    found = _MONTH.fullmatch(text)
    return found.lastindex if found else int(text) if re.fullmatch(r"0?[1-9]|1[012]", text) else None


def read_stamps(cells: pd.Series, day_first: bool) -> pd.DataFrame:
    """Per cell: `day_s` since 1970, the `days` it spans, `clock_s` since midnight and `offset_s`; NaN where absent."""
    codes, values = pd.factorize(cells, use_na_sentinel=False)
    text = pd.Series(values)
    parts = _split(text)
    stamps = pd.DataFrame(
        {
            "day_s": by_value(parts["date"], lambda text: _period(text, day_first)[0], "float"),
            "days": by_value(parts["date"], lambda text: _period(text, day_first)[1], "float"),
            "clock_s": by_value(parts["clock"], _clock_s, "float"),
            "offset_s": by_value(parts["zone"], _offset_s, "float"),
        }
    )
    stamps.loc[parts["clock"].notna() & stamps["clock_s"].isna(), "day_s"] = np.nan
    unread = stamps["day_s"].isna()
    if unread.any():
        stamps.loc[unread] = _counted_stamps(plain_numbers(text[unread].str.replace(",", ".")))
    return stamps.take(codes).set_axis(cells.index)


def read_clocks(cells: pd.Series, formats: Formats | None = None) -> pd.DataFrame:
    """Seconds since midnight in a column of times: `clock_s`, and `until_s` where a cell holds a range."""
    clocks = partial(_clocks, formats={} if formats is None else formats, key=f"clock: {cells.name}")
    ranges = extract(cells, r"^(?P<first>[\d:.h]{1,5}(?: ?[aApP][mM])?) ?(?:-|–|~|to) ?(?P<last>[\d:.h]{1,5}\D{0,3})$")
    clock_s = clocks(ranges["first"].fillna(cells))
    until_s = clocks(ranges["last"].fillna("")) if ranges["last"].notna().any() else np.nan
    return pd.DataFrame({"clock_s": clock_s, "until_s": until_s})


def steady_shift_h(stamped_s: pd.Series, clock_s: pd.Series) -> int | None:
    """How many hours a stamp's clock is ahead of another clock, give or take summer time, if nearly always so."""
    shifts = ((stamped_s // 3600 - clock_s // 3600 + 11) % 24 - 11).dropna()
    if len(shifts) < 5:
        return None
    usual = shifts.mode().iloc[0]
    return int(usual) if max(shifts.isin((usual, usual + step)).mean() for step in (-1, 1)) >= 0.9 else None


def decide_day_first(own: list[pd.Series], others: Iterable[pd.Series], stated: bool | None) -> bool | None:
    """Whether 03/04 is in April: from the columns being read, the analyst's word, or the file's other dates.

    None when no date is written in a way that depends on it.
    """
    day_first, month_first, either = _dates_by_order(own)
    _refuse_short_year_first(day_first + month_first + either)
    if stated is not None:
        agreeing, contrary = (day_first, month_first) if stated else (month_first, day_first)
        if contrary and not agreeing:
            order = "day" if stated else "month"
            raise InputError(f"{contrary[0]} cannot be {order}-first", Answer.DATE_ORDER)
        return stated
    if not (day_first or month_first or either):
        return None
    if not (day_first or month_first):
        day_first, month_first, _ = _dates_by_order(others)
    fewer, more = sorted((len(day_first), len(month_first)))
    if more > 20 * fewer:
        return len(day_first) == more
    if fewer:
        mix = f"The dates mix day-first ({day_first[0]}) and month-first ({month_first[0]})"
        raise InputError(f"{mix}, and unless they are corrected one kind will be rejected", Answer.DATE_ORDER)
    raise UndecidedOrderError(either[0])


def _dates_by_order(columns: Iterable[pd.Series]) -> tuple[list[str], list[str], list[str]]:
    """The distinct dates that must be day-first, that must be month-first, and that could be either."""
    day_first, month_first, either = [], [], []
    for cells in columns:
        for text in _numeric_dates(cells):
            first, second, _ = map(int, re.findall(r"\d+", text))
            if 0 < second <= 12 < first <= 31:
                day_first.append(text)
            elif 0 < first <= 12 < second <= 31:
                month_first.append(text)
            elif first != second and max(first, second) <= 12:
                either.append(text)
    return sorted(day_first), sorted(month_first), sorted(either)


def _numeric_dates(cells: pd.Series) -> list[str]:
    # Less their clocks, a long column's stamps are a few thousand dates.
    days = rewrite(cells, r"\s\d\d?:\d\d.*", "").drop_duplicates()
    return extract(days, _LEADING_DATE)["date"].dropna().unique().tolist()


def _refuse_short_year_first(dates: list[str]) -> None:
    """24-03-25 reads as a day in 2025, but a year would not change more often than the day does."""
    parts = [[int(number) for number in re.findall(r"\d+", text)] for text in dates]
    firsts, lasts = {first for first, _, _ in parts}, {last for _, _, last in parts}
    if len(lasts) > 2 * len(firsts) and max(lasts) <= 31 and all(middle <= 12 for _, middle, _ in parts):
        raise InputError(f"Dates such as {dates[0]} seem to start with the year; write the year with four digits.")


def _split(text: pd.Series) -> pd.DataFrame:
    """Take the clock and the zone out of each cell, leaving its date."""
    if text.str.contains(r"[^\x00-\x7f]").any():
        text = text.str.normalize("NFKC")
    text = rewrite(text, _PACKED, r"\1-\2-\3 \4:\5:\6\7")
    text = rewrite(text, r"^(\S+[-/.]\d+[-/.]\d+,?) +(\d\d)\.?(\d\d)(?: ?hrs?)?$", r"\1 \2:\3")
    parts = extract(text, _STAMP)
    return parts.assign(date=(parts["before"] + parts["after"]).fillna(text).str.strip(" ,"))


@lru_cache(maxsize=16_384)
def _period(text: str, day_first: bool) -> tuple[float, float]:
    """The start of the day or month that a text names, and its length in days."""
    try:
        year, month, day = _year_month_day(text, day_first)
        if year < 100:
            year += 2000 if year <= date.today().year % 100 + 10 else 1900
        start = date(year, month, 1 if day is None else day)
    except (ValueError, OverflowError):
        return np.nan, np.nan
    if not 1800 < year < 2100 or start in _PLACEHOLDERS:
        return np.nan, np.nan
    return (start - _EPOCH).days * DAY_S, calendar.monthrange(year, month)[1] if day is None else 1


def _year_month_day(text: str, day_first: bool) -> tuple[int, int, int | None]:
    if len(text) > 40:
        raise ValueError(text)
    if packed := re.fullmatch(r"(\d{4})(\d\d)(\d\d)?(?:\.0)?", text):
        return int(packed[1]), int(packed[2]), int(packed[3]) if packed[3] else None
    digits = re.findall(r"\d+", text)
    values = [int(number) for number in digits]
    months = [month for word in re.findall(r"[^\W\d]+", text) if (month := month_number(word))]
    year_first = bool(digits) and len(digits[0]) == 4
    if months and len(values) == 2:
        year, day = values if year_first else values[::-1]
        return year, months[-1], day
    if months and len(values) == 1 and (year_first or "-" in text):
        return values[0], months[-1], None
    if len(values) == 2 and re.fullmatch(r"\d{4} ?[-/M年] ?\d\d?月?|\d\d?[-/]\d{4}", text):
        return max(values), min(values), None
    if len(values) == 3 and year_first and len(digits[1] + digits[2]) <= 4:
        return values[0], values[1], values[2]
    if _NUMERIC_DATE.fullmatch(text):
        return (values[2], values[1], values[0]) if day_first else (values[2], values[0], values[1])
    raise ValueError(text)


def _counted_stamps(count: pd.Series) -> pd.DataFrame:
    """Excel's days since 1900, or Unix's seconds or milliseconds since 1970: their ranges do not overlap."""
    serial = count.where(count.between(10_000, 73_000))
    unix_s = count.where(count.between(1e8, 4.1e9)).fillna(count.where(count.between(1e11, 4.1e12)) / 1000)
    seconds = ((serial - _EXCEL_EPOCH_DAYS) * DAY_S).fillna(unix_s).round()
    clock_s = seconds % DAY_S
    return pd.DataFrame({"day_s": seconds - clock_s, "days": 1.0, "clock_s": clock_s, "offset_s": unix_s * 0})


def _clocks(cells: pd.Series, formats: Formats, key: str) -> pd.Series:
    """Bare numbers are hours, HHMM, HHMMSS or fractions of a day: the column as a whole says which."""
    number = plain_numbers(rewrite(cells, r"^([12])[^\d:h](\d{3})$", r"\1\2").str.replace(",", "."))
    whole = number.where((number % 1 == 0) & (number >= 0))
    counted_s = _counted_clocks(number, formats[key]) if key in formats else number * np.nan
    if counted_s.count() < number.count() / 2:
        if number.between(0, 1).sum() > 0.9 * number.count() and number.count() > whole.count():
            formats[key] = "fraction"
        elif (whole > 9_999).mean() > 0.2:
            formats[key] = "HHMMSS"
        else:
            padded = cells[whole.notna()].str.fullmatch(r"\d{4}").mean() > 0.5
            formats[key] = "HHMM" if padded or (whole > 99).mean() > 0.05 else "HH"
        counted_s = _counted_clocks(number, formats[key])
    codes, values = pd.factorize(cells.where(whole.isna() & counted_s.isna(), ""))
    text = pd.Series(values)
    written_s = by_value(extract(text, _STAMP)["clock"].fillna(text), _clock_s, "float").to_numpy()[codes]
    return counted_s.fillna(pd.Series(written_s, index=cells.index))


def _counted_clocks(number: pd.Series, notation: str) -> pd.Series:
    if notation == "fraction":
        return (number.where(number.between(0, 1)) * DAY_S).round()
    digits = number.where((number % 1 == 0) & (number >= 0)) * 10 ** (6 - len(notation))
    hours, minutes, seconds = digits // 10_000, digits // 100 % 100, digits % 100
    return (hours * 3600 + minutes * 60 + seconds).where((minutes < 60) & (digits <= 240_000))


def _clock_s(text: str) -> float | None:
    found = _CLOCK.fullmatch(text.lower().replace("\u202f", " "))
    if not found:
        return None
    hour, minute, second = int(found[1]), int(found[2] or 0), float((found[3] or "0").replace(",", "."))
    if found[4] and hour <= 12:
        hour = hour % 12 + 12 * (found[4] == "p")
    seconds = hour * 3600 + minute * 60 + round(second)
    return seconds if minute < 60 and second < 61 and seconds <= DAY_S else None


def _offset_s(text: str) -> float | None:
    found = re.search(r"([-+])(\d\d?):?(\d\d)?$", text)
    if not found:
        return 0 if text else None
    return int(found[1] + "1") * (int(found[2]) * 3600 + int(found[3] or 0) * 60)
