"""Which incidents an analyst is looking at."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from core.geography.bounds import Bounds
from core.incidents.table import Incidents, MoField

_SEARCHED = ["narrative", "address", "incident_id"]
_MOST_TERMS = 12
_LONGEST_TERM = 500
# What is typed, and what a word processor makes of it.
_QUOTES = '"“”„‟«»″'
_APOSTROPHES = "'‘’‚‛ʼ′`´"
_DASHES = r"\-‐‑‒–—―−"
_ALIKE = (
    f"[{_APOSTROPHES}]",
    f"[{_DASHES}]+",
    r"\.\.\.|…",
    "1/2|½",
    "1/4|¼",
    "3/4|¾",
    "[\\s\xa0\u2000-\u200a\u202f\u3000]+",
)
_INVISIBLE = "[\xad\u200b-\u200f\u2060\ufeff]"
_TERM = re.compile(rf"[{_QUOTES}]([^{_QUOTES}]+)[{_QUOTES}]|['‘](\S.*?)['’](?!\S)|([^\s{_QUOTES}]+)")
_PIECE = re.compile("|".join(f"({forms})" for forms in _ALIKE) + "|.")


@dataclass(frozen=True)
class IncidentFilter:
    """An incident must meet every part that is set.

    Its window must overlap the dates. `mo` holds (field, value) pairs: any of a category's values will do, but a list
    must hold all of its codes. Each word or "quoted phrase" of `text` must be in the narrative, address or id,
    whatever the case and typography of either.
    """

    first_day: date | None = None
    last_day: date | None = None
    offences: tuple[str, ...] = ()
    districts: tuple[str, ...] = ()
    mo: tuple[tuple[str, str], ...] = ()
    text: str = ""
    area: Bounds | None = None
    unplaced_only: bool = False

    def rows(self, incidents: Incidents) -> np.ndarray:
        """The matching rows, in time order."""
        table = incidents.table
        keep = self._in_time_and_place(table)
        if self.offences:
            keep &= incidents.involving(self.offences)
        for field in incidents.fields:
            wanted = [value for name, value in self.mo if name == field.name]
            if wanted and field.kind == "category":
                keep &= table[field.column].isin(wanted).to_numpy()
            for code in wanted if field.kind == "codes" else ():
                keep &= table[field.column].str.contains(f"(?:^| ){re.escape(code)}(?: |$)").to_numpy()
        rows = np.flatnonzero(keep)
        for pattern in _patterns(self.text):
            texts = table[_SEARCHED] if len(rows) == len(table) else table[_SEARCHED].iloc[rows]
            found = [_holds(texts[name], pattern) for name in _SEARCHED]
            rows = rows[np.any(found, axis=0)]
        return rows

    def _in_time_and_place(self, table: pd.DataFrame) -> np.ndarray:
        keep = np.ones(len(table), bool)
        if self.first_day:
            keep &= table["occurred_to"].to_numpy() >= np.datetime64(self.first_day)
        if self.last_day:
            keep &= table["occurred_from"].to_numpy() < np.datetime64(self.last_day) + np.timedelta64(1, "D")
        if self.districts:
            keep &= table["district"].isin(self.districts).to_numpy()
        if self.area:
            keep &= self.area.holds(table["latitude"], table["longitude"])
        if self.unplaced_only:
            keep &= (table["latitude"].isna() | table["fallback_place"]).to_numpy()
        return keep


def _holds(cells: pd.Series, pattern: str) -> np.ndarray:
    """In Arrow, since pandas would run some of these patterns in Python, eight times slower."""
    return np.asarray(
        pc.match_substring_regex(pa.array(cells, pa.large_string()), pattern, ignore_case=True).fill_null(False)
    )


def _patterns(text: str) -> list[str]:
    """A pattern for each word or phrase. Widening these spares a pass over every narrative to fold it."""

    def widened(term: str) -> str:
        pieces = (
            _ALIKE[each.lastindex - 1] if each.lastindex else re.escape(each[0]) for each in _PIECE.finditer(term)
        )
        return f"{_INVISIBLE}*".join(f"(?:{piece})" for piece in pieces)

    terms = _TERM.findall(re.sub(_INVISIBLE, "", text))[:_MOST_TERMS]
    return [widened("".join(term)[:_LONGEST_TERM]) for term in terms]


def commonest_values(incidents: Incidents, field: MoField, most: int) -> list[tuple[str, int]]:
    """A field's values, or a list's single codes, with the number of incidents that have each."""
    counts: Counter[str] = Counter()
    whole = incidents.table[field.column].value_counts()
    for value, count in zip(whole.index.tolist(), whole.tolist(), strict=True):
        for item in value.split() if field.kind == "codes" else (value,):
            counts[item] += count
    return counts.most_common(most)
