"""The incident that each row's id stands for."""

import pandas as pd

from core.errors import InputError
from core.incidents.merging import WHEN_AND_WHERE, are_other_events
from core.incidents.updating.matching import repeated_period
from core.incidents.values import among, rewrite
from core.words import some_of

_DATED = r" \(\d{4}-\d\d-\d\d\)$"
_EVENT = ["incident_id", *WHEN_AND_WHERE]


def incident_ids(rows: pd.DataFrame, held: pd.DataFrame, notes: list[str]) -> pd.Series:
    """The rows' ids, spelled as held ones are, and with a date if the id is another event's."""
    rows, held = rows[_EVENT], held[_EVENT]
    ids, known = rows["incident_id"], held["incident_id"].drop_duplicates()
    if len(strange := ids[~among(ids, known)].dropna()) and len(known):
        spelling = known.set_axis(_plain(known))
        as_held = _plain(strange).map(spelling[~spelling.index.duplicated(keep=False)]).astype("str")
        rows = rows.assign(incident_id=(ids := as_held.reindex(ids.index).fillna(ids)))
    reused = _reuse_an_id(rows, held)
    dated = _held_dated_ids(rows[reused], held).reindex(rows.index)
    _refuse_row_numbers(rows[dated.isna()], held)
    if reused.any() and len(held):
        # In an export that repeats the held incident's period without it, the incident has been corrected.
        in_period = held.loc[repeated_period(held["occurred_from"], among(held["incident_id"], ids)), "incident_id"]
        alone = ~among(ids, ids[~reused]) & ~_reuse_an_id(rows, held.head(0)) & dated.isna()
        reused &= ~(alone & among(ids, in_period) & (in_period.nunique() >= 5))
    if reused.any():
        again = some_of(sorted(set(ids[reused])))
        notes.append(f"Numbers used for another time and place too make a further incident, with its date: {again}.")
    return ids.mask(reused, dated.fillna(ids[reused] + rows.loc[reused, "occurred_from"].dt.strftime(" (%Y-%m-%d)")))


def _plain(ids: pd.Series) -> pd.Series:
    """Less what a spreadsheet adds or takes away: leading zeros, thousands separators and case."""
    return rewrite(ids.str.upper(), r"^0+|[,.'\s](\d{3})\b", r"\1")


def _reuse_an_id(rows: pd.DataFrame, held: pd.DataFrame) -> pd.Series:
    """Which rows are another event than the first with their id: one that is held, or else the earliest."""
    ids = rows["incident_id"]
    parts = held[among(held["incident_id"], ids)], rows[ids.notna() & ids.duplicated(keep=False)]
    firsts = pd.concat(part.dropna(subset="occurred_from").sort_values(WHEN_AND_WHERE) for part in parts)
    firsts = firsts.groupby("incident_id", sort=False).first()
    return are_other_events(rows, firsts.reindex(ids).set_axis(rows.index))


def _held_dated_ids(rows: pd.DataFrame, held: pd.DataFrame) -> pd.Series:
    """For those rows that are an event already held under a dated id, that id."""
    held = held[held["incident_id"].str.contains(_DATED)]
    held = held.assign(dated=held["incident_id"], incident_id=held["incident_id"].str.replace(_DATED, "", regex=True))
    pairs = rows.reset_index(names="row").merge(held, on="incident_id", suffixes=("", "_held"))
    others = pairs[[f"{name}_held" for name in WHEN_AND_WHERE]].set_axis(WHEN_AND_WHERE, axis=1)
    return pairs[~are_other_events(pairs, others)].groupby("row")["dated"].first()


def _refuse_row_numbers(rows: pd.DataFrame, held: pd.DataFrame) -> None:
    """Taken for ids, they would overwrite yesterday's incidents with today's."""
    old, new = (each.dropna() for each in (held, rows))
    pairs = new.merge(old.drop_duplicates("incident_id"), on="incident_id", suffixes=("", "_held"))
    others = (pairs["occurred_from"] != pairs["occurred_from_held"]) & (
        (pairs["latitude"] - pairs["latitude_held"]).abs() > 1e-4
    )
    others = others.groupby(pairs["incident_id"]).all()
    if others.sum() > max(2, len(others) / 2):
        raise InputError(
            "This file uses the dataset's incident numbers for other incidents; check that it is the right file, "
            "or start a new dataset with that column set to Ignored."
        )
