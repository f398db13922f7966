"""Adding a file's rows to those that a dataset holds, which lose nothing that the file merely leaves unsaid."""

from collections.abc import Container

import pandas as pd

from core.incidents.judging.clocks import Clocks, in_local_time
from core.incidents.merging import complete_ids, distinct_rows
from core.incidents.records import PLACE_COLUMNS
from core.incidents.times import TIME_COLUMNS
from core.incidents.updating.matching import matched, may_be_unnumbered, paired
from core.incidents.values import among

_AXES = ["latitude", "longitude"]
_SAME_POINT = 6e-6
"""Degrees: what a spreadsheet's rounding to five decimals can move a point."""
_STILL_KNOWN_TO = {"time_from": "D", "minute": "h", "occurred_to": "s", "time_to": "s"}
"""How finely a row's start is known when a file lacks the column for this role."""


def add_rows(
    held: pd.DataFrame, rows: pd.DataFrame, clocks: Clocks, lacking: Container[str], as_before: pd.DataFrame | None
) -> tuple[pd.DataFrame, pd.Series]:
    """The dataset's rows once these have joined them, and the incident id of each of these.

    The file has no column, or an empty one, for the `lacking` roles. `as_before` is the same file read in the
    dataset's earlier way, if that was different.
    """
    rows = _with_held_times(rows.copy(), held, lacking)
    optional = rows.columns.drop(["incident_id", *TIME_COLUMNS, *_AXES, "fallback_place"])
    unstated = [name for name in optional if rows[name].isna().all()]
    old, new = (in_local_time(each, clocks).drop(columns=unstated) for each in (held, rows))
    sources, superseded = matched(old, new, None if as_before is None else in_local_time(as_before, clocks))

    inherited = held.loc[sources].set_axis(sources.index)
    apart = (inherited[_AXES] - rows.loc[sources.index, _AXES]).abs().max(axis=1)
    inherited["precision_m"] = inherited["precision_m"].mask(apart > _SAME_POINT)
    rows.loc[sources.index[apart <= _SAME_POINT], _AXES] = inherited.loc[apart <= _SAME_POINT, _AXES]
    rows.loc[sources.index, ["incident_id", *unstated]] = inherited[["incident_id", *unstated]]
    for columns, stated in ((TIME_COLUMNS, "occurred_from"), ([*PLACE_COLUMNS, "address", "district"], "latitude")):
        lost = inherited.index[rows.loc[inherited.index, stated].isna() & inherited[stated].notna()]
        rows.loc[lost, columns] = held.loc[sources[lost], columns].set_axis(lost)
    rows["incident_id"] = complete_ids(rows, held["incident_id"])
    return distinct_rows(pd.concat([held.drop(superseded), rows], ignore_index=True)), rows["incident_id"]


def _with_held_times(rows: pd.DataFrame, held: pd.DataFrame, lacking: Container[str]) -> pd.DataFrame:
    """Rows whose times are only a vaguer form of the held ones take those."""
    unit = next((unit for role, unit in _STILL_KNOWN_TO.items() if role in lacking), None)
    vague = rows if unit else rows[~rows["hour_known"] & rows["incident_id"].notna()]
    unnumbered = vague["incident_id"].isna()
    offence = ["offence"] * bool(rows["offence"].count())
    for new, old, alike in (
        (vague[~unnumbered], held[among(held["incident_id"], vague["incident_id"])], ["incident_id"]),
        (vague[unnumbered], held[may_be_unnumbered(held, rows)] if unnumbered.any() else held.head(0), _AXES + offence),
    ):
        old = old if unit else old[old["hour_known"]]
        new, old = (each.assign(start=each["occurred_from"].dt.floor(unit or "D")) for each in (new, old))
        pairs = paired(new, old, [*alike, "start"])
        rows.loc[pairs.index, TIME_COLUMNS] = held.loc[pairs, TIME_COLUMNS].set_axis(pairs.index)
    return rows
