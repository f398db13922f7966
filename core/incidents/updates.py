"""Adding a later export to the incidents in a dataset."""

from collections.abc import Iterable
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.merging import MADE_ID
from core.incidents.mo import rescreened
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.places import at_points, fallback_points, far_outliers
from core.incidents.table import TEXT_COLUMNS, Incidents, MoField
from core.incidents.values import by_value, words_of

_DERIVED = ["x_m", "y_m", "fallback_place"]


@dataclass(frozen=True)
class Update:
    """The incidents after an export was added, the ids that were new, and how many others changed."""

    incidents: Incidents
    added: pd.Index
    amended: int


def add_export(
    existing: Incidents, export: Incidents, options: ReadOptions = DEFAULTS, ignored: Iterable[str] = ()
) -> Update:
    """Add new incidents and replace amended ones. Incidents and columns that the export lacks stay as they were.

    What is no longer to be scored leaves the earlier incidents too: `ignored` columns, and codes screened by a book.
    """
    unwanted = set(map(words_of, ignored))
    dropped = [field.column for field in existing.fields if words_of(field.name) in unwanted]
    wanted = tuple(field for field in existing.fields if field.column not in dropped)
    existing = rescreened(
        replace(existing, table=existing.table.drop(columns=dropped), fields=wanted), options.code_book
    )
    export = _in_the_same_terms(export, existing)
    old, new = existing.table.set_index("incident_id"), export.table.set_index("incident_id")
    new = new.rename(index=_corrected_ids(old, new))
    new = new.drop(columns=[name for name in TEXT_COLUMNS if new[name].isna().all()])
    shared = new.index.intersection(old.index)
    _refuse_other_incidents(old, new, shared)
    compared = new.columns.drop(_DERIVED)
    before, after = old.reindex(index=shared, columns=compared), new.loc[shared, compared]
    amended = np.zeros(len(shared), bool)
    for name in compared:
        amended |= (before[name].isna() != after[name].isna()).to_numpy()
        if name in old:
            amended |= ((before[name] != after[name]) & after[name].notna()).to_numpy()
    new = new.join(old[old.columns.difference(new.columns)])
    table = pd.concat([old.drop(shared), new]).reset_index()
    table["fallback_place"] = False if options.trust_places else _doubtful(table, existing.table)
    fields = {field.name: field for field in existing.fields}
    for field in export.fields:
        earlier = fields.get(field.name, field)
        groups, code_book = {**earlier.groups, **field.groups}, {**earlier.code_book, **field.code_book}
        fields[field.name] = replace(field, groups=groups, code_book=code_book)
    return Update(Incidents.build(table, fields.values()), new.index.difference(shared), int(amended.sum()))


def _in_the_same_terms(export: Incidents, existing: Incidents) -> Incidents:
    """One morning's few rows say little about their own conventions, so they follow those of the dataset."""
    table, fields = export.table.copy(), []
    existing_fields = {words_of(field.name): field for field in existing.fields}
    for field in export.fields:
        earlier = existing_fields.get(words_of(field.name), field)
        if earlier.kind != field.kind:
            raise InputError(f'"{field.name}" is a list in only one of the dataset and the file; give both one role.')
        values = table.pop(field.column)
        table[earlier.column] = _padded(values, earlier, existing) if earlier is not field else values
        fields.append(replace(field, name=earlier.name))
    if not _bare_midnights(existing.table).any() and not existing.table["hour_known"].all():
        dummy = _bare_midnights(table)
        table.loc[dummy, "hour_known"] = False
        table.loc[dummy, "occurred_to"] += pd.Timedelta(seconds=86_399)
    return replace(export, table=table, fields=tuple(fields))


def _corrected_ids(old: pd.DataFrame, new: pd.DataFrame) -> dict[str, str]:
    """For files with no ids: the existing id of each incident whose time, place or offence has been corrected.

    That shows as one made-up id gone and another come, alike in the other two. Only an export that repeats the
    incidents of its period can show that one has gone.
    """
    come = new[~new.index.isin(old.index) & new.index.str.fullmatch(MADE_ID)]
    covered = old[old["occurred_from"].between(*new["occurred_from"].agg(["min", "max"]))]
    gone = covered[~covered.index.isin(new.index) & covered.index.str.fullmatch(MADE_ID)]
    if come.empty or len(gone) > len(covered) / 5:
        return {}
    corrected: dict[str, str] = {}
    when, where, what = ["occurred_from"], ["latitude", "longitude"], ["offence"]
    for alike in (when + where, when + what, where + what):
        sides = come.drop(list(corrected)), gone.drop(list(corrected.values()))
        left, right = (side.reset_index().drop_duplicates(alike, keep=False) for side in sides)
        pairs = left.merge(right, on=alike, suffixes=("", "_held"))
        if "occurred_from_held" in pairs:
            pairs = pairs[(pairs["occurred_from"] - pairs["occurred_from_held"]).abs() <= pd.Timedelta(days=7)]
        corrected |= dict(zip(pairs["incident_id"], pairs["incident_id_held"], strict=True))
    return corrected


def _padded(values: pd.Series, field: MoField, existing: Incidents) -> pd.Series:
    """Code lists with the leading zeros that the dataset's codes have."""
    if field.kind != "codes":
        return values
    codes = {code.lstrip("0"): code for code in " ".join(existing.table[field.column].dropna().unique()).split()}
    return by_value(values, lambda value: " ".join(sorted(codes.get(c.lstrip("0"), c) for c in value.split())))


def _bare_midnights(table: pd.DataFrame) -> pd.Series:
    start = table["occurred_from"]
    return table["hour_known"] & (start == start.dt.normalize()) & (start == table["occurred_to"])


def _refuse_other_incidents(old: pd.DataFrame, new: pd.DataFrame, shared: pd.Index) -> None:
    """Row numbers taken for ids would overwrite yesterday's incidents; another city's file would bury them."""
    apart = old.loc[shared, ["occurred_from", "latitude"]] - new.loc[shared, ["occurred_from", "latitude"]]
    different = (apart["occurred_from"].abs() > pd.Timedelta(hours=12)) & (apart["latitude"].abs() > 1e-4)
    if different.sum() > max(2, len(shared) / 2):
        raise InputError(
            "This file uses the dataset's incident numbers for other incidents; set that column to Ignored, choose "
            "the true incident number, or start a new dataset."
        )
    south_west, north_east = old[["latitude", "longitude"]].min() - 2, old[["latitude", "longitude"]].max() + 2
    middle = new[["latitude", "longitude"]].median()
    if ((middle < south_west) | (middle > north_east)).any():
        raise InputError("This file's incidents lie far from the dataset's; check its coordinates or start a new one.")


def _doubtful(table: pd.DataFrame, earlier: pd.DataFrame) -> np.ndarray:
    axes = ["latitude", "longitude"]
    placed = table.dropna(subset=axes)
    doubtful = placed["fallback_place"] | far_outliers(placed) | fallback_points(placed, placed["address"])
    return at_points(table, pd.concat([placed.loc[doubtful, axes], earlier.loc[earlier["fallback_place"], axes]]))
