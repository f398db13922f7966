"""What an analyst can say about a file that the file does not say itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

ROLES = {
    "incident_id": "Incident number",
    "occurred_from": "Date (from)",
    "time_from": "Time (from)",
    "occurred_to": "Date (to)",
    "time_to": "Time (to)",
    "year": "Year",
    "month": "Month",
    "day": "Day of the month",
    "minute": "Minute",
    "latitude": "Latitude or northing",
    "longitude": "Longitude or easting",
    "point": "Both coordinates",
    "offence": "Offence",
    "series": "Known series",
    "address": "Address",
    "cross_street": "Cross street",
    "district": "District",
    "narrative": "Narrative",
    "mo": "M.O. category",
    "codes": "M.O. list",
    "suspect": "Suspect detail",
    "victim": "Victim detail",
    "hour_known": "Hour is known",
    "fallback_place": "Place is doubtful",
    "precision_m": "Precision of the place",
    "ignored": "Ignored",
}
FIELD_ROLES = ("mo", "codes", "suspect", "victim")
SHARED_ROLES = (*FIELD_ROLES, "narrative", "ignored")
"""The roles that several columns can hold at once."""
Formats = dict[str, Any]
"""`ReadOptions.formats` while a file is read, and adds to them."""
_RIVALS = {
    "point": ("latitude", "longitude"),
    "latitude": ("point",),
    "longitude": ("point",),
    "occurred_from": ("year", "month", "day"),
    "year": ("occurred_from",),
}


def rivals(role: str) -> tuple[str, ...]:
    """The roles that no other column can have once one has this."""
    return () if role in SHARED_ROLES else (role, *_RIVALS.get(role, ()))


@dataclass(frozen=True)
class ReadOptions:
    """How to read a file. Whatever is left unsaid is worked out from the columns' names and values.

    `columns` holds (role, column) pairs. `where` holds (column, value) pairs: a row must match one value of every
    column named. `groups` maps a field, then a value, to its group. `people` scores the number, sex, age band and
    vehicle of suspects and victims. `trust_places` and `trust_dates` use what looks like a fault. `vouched_for`
    names columns whose bare codes state no protected trait.

    Reading a file fills in `roles`, each column's role and the reason for it, and `formats`, how each is written.
    A later file that is read with them is read the same way, however little its own few rows show.
    """

    crs: str | None = None
    columns: tuple[tuple[str, str], ...] = ()
    where: tuple[tuple[str, str], ...] = ()
    day_first: bool | None = None
    code_book: Mapping[str, str] = field(default_factory=dict)
    groups: Mapping[str, Mapping[str, str]] = field(default_factory=dict)
    people: bool = False
    time_zone: str | None = None
    trust_places: bool = False
    trust_dates: bool = False
    sheet: str | None = None
    vouched_for: tuple[str, ...] = ()
    roles: Mapping[str, tuple[str, str]] = field(default_factory=dict)
    formats: Mapping[str, Any] = field(default_factory=dict)

    def with_role(self, column: str, role: str) -> "ReadOptions":
        """The options with one column's role changed. It displaces whatever was chosen for that role before."""
        kept = [(given, name) for given, name in self.columns if name != column and given not in rivals(role)]
        return replace(self, columns=(*kept, (role, column)))

    @classmethod
    def from_json(cls, data: Mapping[str, Any]) -> "ReadOptions":
        """The options that `dataclasses.asdict` described."""
        tuples = {name: tuple(map(tuple, data.get(name, ()))) for name in ("columns", "where")}
        roles = {name: tuple(role) for name, role in data.get("roles", {}).items()}
        return cls(**{**data, **tuples, "roles": roles, "vouched_for": tuple(data.get("vouched_for", ()))})


DEFAULTS = ReadOptions()
