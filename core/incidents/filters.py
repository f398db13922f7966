"""Which incidents an analyst is looking at."""

import re
from collections import Counter
from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from core.geography.bounds import Bounds
from core.incidents.table import Incidents, MoField

_SEARCHED = ["narrative", "address", "incident_id"]
_MOST_TERMS = 12


@dataclass(frozen=True)
class IncidentFilter:
    """An incident must meet every part that is set.

    Its window must overlap the dates. `mo` holds (field, value) pairs: any of a category's values will do, but a list
    must hold all of its codes. Each word or "quoted phrase" of `text` must be in the narrative, address or id.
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
        for phrase, word in re.findall(r'"([^"]+)"|([^\s"]+)', self.text)[:_MOST_TERMS]:
            texts = table[_SEARCHED] if len(rows) == len(table) else table[_SEARCHED].iloc[rows]
            found = [texts[name].str.contains(phrase or word, case=False, regex=False) for name in _SEARCHED]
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


def commonest_values(incidents: Incidents, field: MoField, most: int) -> list[tuple[str, int]]:
    """A field's values, or a list's single codes, with the number of incidents that have each."""
    counts: Counter[str] = Counter()
    whole = incidents.table[field.column].value_counts()
    for value, count in zip(whole.index.tolist(), whole.tolist(), strict=True):
        for item in value.split() if field.kind == "codes" else (value,):
            counts[item] += count
    return counts.most_common(most)
