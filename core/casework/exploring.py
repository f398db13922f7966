"""A filtered view of a dataset's incidents, named by ids so that neither the address nor the browser holds it."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from core.casework.datasets import datasets
from core.casework.datasets.selections import load_selection, save_selection
from core.casework.patterns.known_series import KnownSeries
from core.incidents.clean import clean_table, described
from core.incidents.filters import IncidentFilter
from core.incidents.table import Incidents
from core.storage.workspace import Workspace

EVERYTHING = "all"
MOST_ROWS_AT_ONCE = 200
_CELL_LENGTH = 200
_FILTER = TypeAdapter(IncidentFilter)


def save_filter(workspace: Workspace, dataset_id: str, settings: dict[str, Any]) -> str:
    wanted = _FILTER.validate_python(settings)
    if wanted == IncidentFilter():
        return EVERYTHING
    return save_selection(workspace, dataset_id, {"filter": _FILTER.dump_python(wanted, mode="json")})


def save_new_only(workspace: Workspace, dataset_id: str, filter_id: str) -> str:
    """The id of a filter narrowed to the reports that the latest import added."""
    return save_selection(workspace, dataset_id, _stored(workspace, filter_id) | {"new_only": True})


def load_filter(workspace: Workspace, filter_id: str) -> IncidentFilter:
    return _FILTER.validate_python(_stored(workspace, filter_id).get("filter", {}))


def _stored(workspace: Workspace, selection_id: str) -> dict[str, Any]:
    return {} if selection_id == EVERYTHING else load_selection(workspace, selection_id)


@dataclass(frozen=True, eq=False)
class Exploration:
    """The `rows` of `incidents` that a filter lets through, or that a selection lists."""

    incidents: Incidents
    rows: np.ndarray

    @classmethod
    def of(cls, workspace: Workspace, version_id: str, selection_id: str) -> "Exploration":
        """The map, the table and the count all ask for the same one, so it is worked out once."""
        incidents = KnownSeries(workspace, datasets.version(workspace, version_id)).incidents
        return cls(incidents, _matching_rows(workspace, version_id, incidents, selection_id))

    def column(self, name: str) -> pd.Series:
        return self.incidents.table[name].iloc[self.rows]

    def places(self) -> tuple[np.ndarray, np.ndarray, Any]:
        """The latitudes, longitudes and ids of those that have a place."""
        table = self.incidents.table
        rows = self.rows[table["latitude"].notna().to_numpy()[self.rows]]
        return table["latitude"].to_numpy()[rows], table["longitude"].to_numpy()[rows], self.incidents.ids[rows]

    @property
    def doubtful(self) -> int:
        """How many are at a place that looks like a geocoding fault."""
        return int((self.column("fallback_place") & self.column("latitude").notna()).sum())

    def page(self, start: int, end: int, sort_by: str | None = None, descending: bool = True) -> list[dict[str, Any]]:
        """Some rows as text for a table; unsorted, the newest come first."""
        order = self.rows[::-1]
        if sort_by and sort_by in self.incidents.table:
            order = self.column(sort_by).sort_values(ascending=not descending, kind="stable").index.to_numpy()
        shown = self.incidents.take(order[start : min(end, start + MOST_ROWS_AT_ONCE)])
        text = described(shown).apply(lambda column: column.str.slice(0, _CELL_LENGTH))
        return text.assign(incident_id=shown.table["incident_id"]).to_dict("records")

    def download(self) -> pd.DataFrame:
        """The matching incidents, with codes in words and times as times."""
        chosen = self.incidents.take(self.rows)
        return clean_table(chosen, in_words=True).assign(**chosen.table[["occurred_from", "occurred_to"]])


@lru_cache(maxsize=8)
def _matching_rows(workspace: Workspace, version_id: str, incidents: Incidents, selection_id: str) -> np.ndarray:
    stored = _stored(workspace, selection_id)
    if "incident_ids" in stored:
        return incidents.rows_among(stored["incident_ids"])
    rows = load_filter(workspace, selection_id).rows(incidents)
    if stored.get("new_only"):
        return np.intersect1d(rows, incidents.rows_among(datasets.new_ids(workspace, version_id)))
    return rows
