"""Everything shown about one series, as plain data. Pages, shared views, bulletins and slides all draw from it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

import numpy as np
import pandas as pd

from core import words
from core.incidents.table import Incidents
from core.series.cores.inspection import Inspection
from core.series.pattern_types import ONE_OFFENDER, strength_of
from core.series.reasons import Fit, Reason

MAX_CRIMES = 300


@dataclass(frozen=True)
class Crime:
    """One incident as a dossier shows it. Unknown text is empty; `values` maps M.O. columns to words."""

    incident_id: str
    number: int
    occurred_from: datetime
    occurred_to: datetime
    hour_known: bool
    latitude: float | None
    longitude: float | None
    offence: str = ""
    address: str = ""
    district: str = ""
    narrative: str = ""
    values: dict[str, str] = field(default_factory=dict)
    probability: float | None = None
    reasons: tuple[Reason, ...] = ()

    @property
    def date_words(self) -> str:
        """For example "Tue 3 Feb 2026", or a range where the window is longer than a night."""
        if (self.occurred_to - self.occurred_from).days >= 1:
            return words.period(self.occurred_from, self.occurred_to)
        return f"{self.occurred_from:%a} {words.day(self.occurred_from)}"

    @property
    def hour_words(self) -> str:
        """For example "08:00–16:30"; empty where the hour is unknown."""
        if not self.hour_known:
            return ""
        start, end = f"{self.occurred_from:%H:%M}", f"{self.occurred_to:%H:%M}"
        return start if self.occurred_from == self.occurred_to else f"{start}–{end}"


@dataclass(frozen=True)
class Dossier:
    """A series with its evidence. `number` is None until an analyst confirms it.

    `confidence` is the probability that it is a `pattern` of its type, for the `reason` given. It is None for a set
    that no method proposed, and a rank score unless `is_probability`.
    `fields` pairs each M.O. column with its label. `week` counts the crimes by weekday and hour.
    """

    title: str
    sentence: str
    members: tuple[Crime, ...]
    shared: tuple[Reason, ...] = ()
    fields: tuple[tuple[str, str], ...] = ()
    near_misses: tuple[Crime, ...] = ()
    inspection: Inspection | None = None
    confidence: float | None = None
    is_probability: bool = True
    tempo: str = ""
    number: int | None = None
    status: str = "candidate"
    pattern: str = "series"
    owner: str = ""
    fictional: bool = False
    hours: str = ""
    week: tuple[tuple[float, ...], ...] = ()
    as_of: date | None = None
    quiet: bool = False
    reason: str = ""

    @property
    def period(self) -> str:
        return words.period(self.members[0].occurred_from, self.members[-1].occurred_from)

    @property
    def confidence_words(self) -> str:
        """How sure the method is, in a phrase."""
        if self.confidence is None:
            return "Put together or changed by an analyst; not scored"
        if not self.is_probability:
            return f"Rank score {self.confidence:.2f}, which is not a probability"
        claim = "chance of one offender" if self.pattern in ONE_OFFENDER else "chance that it is no coincidence"
        return f"{strength_of(self.confidence)}: {words.chance(self.confidence)} {claim}"

    @property
    def status_words(self) -> str:
        """Where it stands with the analyst, unless its own silence says otherwise."""
        if not self.number:
            return "Unconfirmed"
        return "Gone quiet" if self.quiet and self.status == "active" else self.status.capitalize()

    def case_table(self) -> pd.DataFrame:
        """A row a crime and a column a feature: the cores paper's Table 2."""
        return pd.DataFrame(
            {
                "No.": crime.number,
                "Incident": crime.incident_id,
                "Probability of belonging": crime.probability,
                "Date": crime.date_words,
                "Time": crime.hour_words,
                "Offence": crime.offence,
                "Address": crime.address,
                "District": crime.district,
            }
            | {f"M.O.: {label}": crime.values.get(column, "") for column, label in self.fields}
            for crime in self.members
        )


def _text(value: Any) -> str:
    return "" if pd.isna(value) else str(value)


def crimes_at(
    incidents: Incidents, rows: np.ndarray, fits: Mapping[str, Fit], first_number: int = 1
) -> tuple[Crime, ...]:
    """The incidents at these rows, numbered in that order, each with its fit if it has one."""
    crimes = []
    for number, row in enumerate(incidents.table.iloc[rows].to_dict("records"), first_number):
        fit = fits.get(row["incident_id"])
        placed = not (pd.isna(row["latitude"]) or row["fallback_place"])
        known = [field for field in incidents.fields if not pd.isna(row[field.column])]
        crimes.append(
            Crime(
                incident_id=row["incident_id"],
                number=number,
                occurred_from=row["occurred_from"].to_pydatetime(),
                occurred_to=row["occurred_to"].to_pydatetime(),
                hour_known=bool(row["hour_known"]),
                latitude=row["latitude"] if placed else None,
                longitude=row["longitude"] if placed else None,
                offence=_text(row["offence"]),
                address=_text(row["address"]),
                district=_text(row["district"]),
                narrative=_text(row["narrative"]),
                values={field.column: field.words(row[field.column]) for field in known},
                probability=fit.probability if fit else None,
                reasons=fit.reasons if fit else (),
            )
        )
    return tuple(crimes)
