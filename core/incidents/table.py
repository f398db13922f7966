"""The validated incident table that every method reads."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import date
from functools import cached_property
from typing import Literal

import numpy as np
import pandas as pd

from core.errors import InputError
from core.geography.projection import LocalProjection

TEXT_COLUMNS = ("offence", "series", "narrative", "address", "district")
OFFENCE_SEPARATOR = " | "
"""Between the offences of an incident that has several."""
_SHORT_FORMS = {
    **dict.fromkeys(("desc", "descr", "descript"), "description"),
    **dict.fromkeys(("prem", "premis", "premise"), "premises"),
    **dict.fromkeys(("vic", "vict"), "victim"),
    "typ": "type",
    "cd": "code",
    "loc": "location",
    "occur": "occurrence",
    "crm": "crime",
    "atpt": "attempted",
    "cptd": "or completed",
    "susp": "suspect",
    "veh": "vehicle",
    "weap": "weapon",
    "poe": "point of entry",
    "moe": "method of entry",
    "pd": "police offence",
}


@dataclass(frozen=True)
class MoField:
    """One M.O. field. Its values are text, missing where unknown; a code list is space-separated."""

    name: str
    kind: Literal["category", "codes"] = "category"
    topic: Literal["mo", "suspect", "victim"] = "mo"
    groups: Mapping[str, str] = field(default_factory=dict)
    code_book: Mapping[str, str] = field(default_factory=dict)

    @property
    def column(self) -> str:
        """Its column in the table, prefixed so that no field's name can shadow a role."""
        return f"mo:{self.name}"

    @property
    def label(self) -> str:
        """Its name as shown to people, with a records system's short forms spelled out."""
        name = re.sub(r"(?<=\S) desc(?:r|ript)?$", "", self.name.replace("_", " ").strip().lower())
        words = [_SHORT_FORMS.get(word, word) for word in name.split()]
        return re.sub(r"^Mo(?: |$|(?=codes))", "M.O. ", " ".join(words).capitalize()).strip()

    def words(self, value: str) -> str:
        """A value as shown to people: a code list in its code book's words."""
        if self.kind == "category":
            return value
        return "; ".join(self.code_book.get(code, code) for code in value.split())


@dataclass(frozen=True, eq=False)
class Incidents:
    """Incidents in order of time, then id, so that no result depends on a file's row order.

    Columns: `incident_id`; `occurred_from` <= `occurred_to`, in local time; `hour_known`, false for date-only,
    month-only and dummy-midnight times; `latitude`, `longitude`, `x_m`, `y_m`, missing without a place;
    `precision_m`, where the place is known to be rounded or snapped; `fallback_place`, true at a geocoder's fallback
    point or a far outlier; `doubtful_date`; the `TEXT_COLUMNS`; and one column per M.O. field.
    `series` is a label: it never reaches a score.
    """

    table: pd.DataFrame
    fields: tuple[MoField, ...]
    projection: LocalProjection

    @classmethod
    def build(cls, table: pd.DataFrame, fields: Iterable[MoField] = ()) -> "Incidents":
        """Complete, project and order clean rows that have at least an id, a start time and degrees."""
        defaults = {"occurred_to": table["occurred_from"], "hour_known": True, "fallback_place": False}
        defaults |= {"doubtful_date": False, "precision_m": np.nan}
        defaults |= {name: pd.Series(index=table.index, dtype="str") for name in TEXT_COLUMNS}
        table = table.assign(**{name: value for name, value in defaults.items() if name not in table})
        table = table.astype({"occurred_from": "datetime64[s]", "occurred_to": "datetime64[s]"})
        projection = LocalProjection.around(table["latitude"], table["longitude"])
        x_m, y_m = projection.to_metres(table["latitude"], table["longitude"])
        table = table.assign(x_m=x_m, y_m=y_m).sort_values(["occurred_from", "incident_id"], ignore_index=True)
        return cls(table, tuple(fields), projection)

    def __len__(self) -> int:
        return len(self.table)

    @cached_property
    def fingerprint(self) -> str:
        """A digest of the content, for cache keys."""
        rows = pd.util.hash_pandas_object(self.table, index=False).to_numpy()
        return hashlib.sha256(rows.tobytes() + repr(self.fields).encode()).hexdigest()[:32]

    @cached_property
    def ids(self) -> pd.Index:
        return pd.Index(self.table["incident_id"])

    def rows_of(self, incident_ids: Iterable[str]) -> np.ndarray:
        """The row of each id."""
        wanted = list(incident_ids)
        rows = self.ids.get_indexer(wanted)
        if (rows < 0).any():
            raise InputError(f"Incident {wanted[rows.argmin()]} is not among the usable incidents; check its id.")
        return rows

    def rows_among(self, incident_ids: Iterable[str]) -> np.ndarray:
        """The rows, in order of time, of those ids that are here."""
        rows = self.ids.get_indexer(list(incident_ids))
        return np.sort(rows[rows >= 0])

    def take(self, rows: np.ndarray) -> "Incidents":
        """The incidents at these ascending rows, or under this mask."""
        return replace(self, table=self.table.iloc[rows].reset_index(drop=True))

    @cached_property
    def offence_counts(self) -> dict[str, int]:
        """How many incidents involve each offence, commonest first."""
        counts: Counter[str] = Counter()
        for offences, count in sorted(self.table["offence"].value_counts().items()):
            counts.update(dict.fromkeys(offences.split(OFFENCE_SEPARATOR), count))
        return dict(counts.most_common())

    def involving(self, offences: Iterable[str]) -> np.ndarray:
        """A mask of the incidents that involve any of these offences."""
        wanted, column = set(offences), self.table["offence"]
        matching = [text for text in column.dropna().unique() if not wanted.isdisjoint(text.split(OFFENCE_SEPARATOR))]
        return column.isin(matching).to_numpy()

    def located(self) -> "Incidents":
        """Those with a trustworthy place and date: the ones that detection and profiling use."""
        usable = (self.table["latitude"].notna() & ~self.doubtful).to_numpy()
        return self if usable.all() else self.take(usable)

    @property
    def first_day(self) -> date:
        """The earliest date that is not doubted."""
        return self.table["occurred_from"].iloc[self.table["doubtful_date"].argmin()].date()

    @property
    def doubtful(self) -> pd.Series:
        return self.table["fallback_place"] | self.table["doubtful_date"]
