"""Adding a file's rows to those that a dataset holds: which are repeats, which corrections, and which new."""

import pandas as pd

from core.errors import InputError
from core.incidents.judging.clocks import Clocks, in_local_time
from core.incidents.merging import MADE_ID, WHEN_AND_WHERE, complete_ids, dated_ids, reuse_an_id
from core.incidents.records import PLACE_COLUMNS
from core.incidents.times import TIME_COLUMNS
from core.incidents.values import among, row_codes

_IDENTITY = [*WHEN_AND_WHERE, "offence"]
_MOST_DAYS_CORRECTED = 7


def ids_as_held(rows: pd.DataFrame, held: pd.DataFrame) -> pd.Series:
    """The rows' ids with the leading zeros that the held ones have, and dated where they are another event's."""
    ids, known = rows["incident_id"], held["incident_id"].drop_duplicates()
    spelling = known.set_axis(known.str.lstrip("0"))
    ids = ids.where(
        among(ids, known), ids.str.lstrip("0").map(spelling[~spelling.index.duplicated(keep=False)]).fillna(ids)
    )
    rows = rows.assign(incident_id=ids)
    reused = reuse_an_id(rows, held)
    held_already = among(dated_ids(rows[reused]).reindex(rows.index), known)
    _refuse_row_numbers(rows[~held_already], held)
    # In an export that repeats the held incident's period without it, the incident has been corrected.
    first, last = rows["occurred_from"].agg(["min", "max"])
    covered = held.loc[held["occurred_from"].between(first, last), "incident_id"]
    if among(covered, ids).sum() >= max(5, 0.9 * len(covered)):
        alone = ~among(ids, ids[~reused]) & ~reuse_an_id(rows) & ~held_already
        reused &= ~(alone & among(ids, covered))
    return ids.mask(reused, dated_ids(rows[reused]))


def add_rows(
    held: pd.DataFrame, rows: pd.DataFrame, clocks: Clocks, as_before: pd.DataFrame | None = None
) -> tuple[pd.DataFrame, pd.Series]:
    """The dataset's rows once these have joined them, and the incident id of each of these.

    A held row that the file does not mention stays, as does a column that the file leaves empty, and a place or date
    that its row lacks. `as_before` is the same file read in the dataset's earlier way, if that was different.
    """
    unstated = [name for name in rows if name not in ("incident_id", *TIME_COLUMNS, *PLACE_COLUMNS)]
    unstated = [name for name in unstated if rows[name].isna().all()]
    old, new = (in_local_time(each, clocks).drop(columns=unstated) for each in (held, rows))
    ids, identity = rows["incident_id"], [name for name in _IDENTITY if name in new]
    unnumbered = ~among(old["incident_id"], ids) & (old["incident_id"].str.fullmatch(MADE_ID) | ids.isna().all())
    # Rows share a key if they share an id or, having none, a time, a place and an offence.
    old["incident_id"] = old["incident_id"].mask(unnumbered)
    old["key"], new["key"] = row_codes(_keys(old, identity), _keys(new, identity))
    content = [name for name in new if name != "incident_id"]

    replaced = _paired(new, old, content)
    if as_before is not None:
        earlier = in_local_time(as_before, clocks).loc[new.index[ids.isna()].difference(replaced.index)]
        replaced = pd.concat([replaced, _paired(earlier, old[unnumbered].drop(replaced, errors="ignore"), identity)])
    come, gone = new.drop(replaced.index), old.drop(replaced)
    covered = old[old["occurred_from"].between(*new["occurred_from"].agg(["min", "max"]))]
    come["key"] = _corrected_keys(come, gone, covered, identity)
    gone = gone[gone["key"].isin(_superseded_keys(old, new, come, gone, covered))]
    amended = _paired(come, gone, ["key"])

    numbered = come[come["incident_id"].notna()].drop(amended.index, errors="ignore")
    beside = numbered["key"].map(pd.Series(gone.index, gone["key"]).groupby(level=0).first()).dropna().astype(int)
    sources = pd.concat([replaced, amended, beside])
    inherited = held.loc[sources].set_axis(sources.index)
    rows = rows.copy()
    rows.loc[sources.index, ["incident_id", *unstated]] = inherited[["incident_id", *unstated]]
    for columns, stated in ((TIME_COLUMNS, "occurred_from"), ([*PLACE_COLUMNS, "address", "district"], "latitude")):
        lacking = rows.index[rows[stated].isna()].intersection(come.index).intersection(sources.index)
        fullest = held[among(held["incident_id"], rows.loc[lacking, "incident_id"])].dropna(subset=stated)
        fullest = fullest.drop_duplicates("incident_id").set_index("incident_id")
        lacking = lacking[rows.loc[lacking, "incident_id"].isin(fullest.index)]
        rows.loc[lacking, columns] = fullest.loc[rows.loc[lacking, "incident_id"], columns].set_axis(lacking)
    rows["incident_id"] = complete_ids(rows, held["incident_id"])
    kept = held.drop(gone.index[gone["incident_id"].notna()].union(sources.unique()))
    return distinct_rows(pd.concat([kept, rows], ignore_index=True)), rows["incident_id"]


def distinct_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Without repeats, such as the rows for an incident's several victims."""
    repeated = rows[rows["incident_id"].notna() & rows["incident_id"].duplicated(keep=False)]
    return rows.drop(repeated.index[repeated.duplicated()])


def _refuse_row_numbers(rows: pd.DataFrame, held: pd.DataFrame) -> None:
    """Taken for ids, they would overwrite yesterday's incidents with today's."""
    old, new = (each[["incident_id", *WHEN_AND_WHERE]].dropna() for each in (held, rows))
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


def _keys(rows: pd.DataFrame, identity: list[str]) -> pd.DataFrame:
    alike = rows[identity].round({"latitude": 5, "longitude": 5}).mask(rows["incident_id"].notna(), axis=0)
    return alike.assign(incident_id=rows["incident_id"])


def _paired(new: pd.DataFrame, old: pd.DataFrame, columns: list[str]) -> pd.Series:
    """For each new row that has one, the label of an old row equal in these columns. No row is used twice."""
    sides = []
    for rows, codes in zip((new, old), row_codes(new[columns], old[columns]), strict=True):
        side = pd.DataFrame({"code": codes, "label": rows.index})
        sides.append(side.assign(copy=side.groupby("code").cumcount()))
    pairs = sides[0].merge(sides[1], on=["code", "copy"], suffixes=("", "_held"))
    return pd.Series(pairs["label_held"].to_numpy(), pairs["label"].to_numpy())


def _corrected_keys(come: pd.DataFrame, gone: pd.DataFrame, covered: pd.DataFrame, identity: list[str]) -> pd.Series:
    """The keys of the rows that have come, with a held row's where an unnumbered one is a correction of it.

    That shows as one row gone and another come, alike in two of time, place and offence. Only an export that
    repeats the other incidents of its period can show that one has gone.
    """
    left = come[come["incident_id"].isna() & ~come["key"].isin(gone["key"])]
    right = gone[gone["incident_id"].isna() & ~gone["key"].isin(come["key"]) & gone.index.isin(covered.index)]
    keys, missing = come["key"].copy(), len(right)
    if missing > len(covered) / 5:
        return keys
    for corrected in (["offence"], ["latitude", "longitude"], ["occurred_from"]):
        alike = [name for name in identity if name not in corrected]
        pairs = _paired(left.drop_duplicates(alike, keep=False), right.drop_duplicates(alike, keep=False), alike)
        moved = left.loc[pairs.index, "occurred_from"] - right.loc[pairs, "occurred_from"].to_numpy()
        pairs = pairs[moved.abs() <= pd.Timedelta(days=_MOST_DAYS_CORRECTED)]
        keys[pairs.index] = right.loc[pairs, "key"].to_numpy()
        left, right = left.drop(pairs.index), right.drop(pairs)
    return keys if _repeats_its_period(len(right), missing - len(right), len(covered)) else come["key"]


def _superseded_keys(
    old: pd.DataFrame, new: pd.DataFrame, come: pd.DataFrame, gone: pd.DataFrame, covered: pd.DataFrame
) -> pd.Index:
    """The keys whose rows have gone because others have come in their place.

    Where an incident has a row for each offence or victim, a file may hold only some of them. So a row that differs
    only as an incident's rows do is one more, unless the file repeats its period and so would have had them all.
    """
    contested = pd.Index(come["key"]).intersection(pd.Index(gone["key"]))
    rivals = pd.concat([each[each["key"].isin(contested)] for each in (come, gone)])
    several = [_differing(each[each["key"].duplicated(keep=False)]) for each in (old, new)]
    varying = (several[0].sum() > old["key"].nunique() / 1000) | (several[1].sum() > new["key"].nunique() / 1000)
    further_rows = ~_differing(rivals).loc[:, ~varying].any(axis=1) & varying.any()
    absent = covered.loc[~covered["key"].isin(new["key"]) & ~covered["key"].isin(contested), "key"].nunique()
    if _repeats_its_period(absent, len(contested), len(covered)):
        at_either_end = new.loc[new["occurred_from"].isin(new["occurred_from"].agg(["min", "max"])), "key"]
        further_rows &= further_rows.index.isin(at_either_end)
    return further_rows.index[~further_rows]


def _differing(rows: pd.DataFrame) -> pd.DataFrame:
    """For each key, the columns in which its rows differ. A missing time or place contradicts none."""
    by_key = rows.drop(columns="incident_id").groupby("key")
    differing = by_key.nunique(dropna=False) > 1
    return differing.assign(**(by_key[[*WHEN_AND_WHERE, "occurred_to"]].nunique() > 1))


def _repeats_its_period(absent: int, changed: int, covered: int) -> bool:
    """A part of an export lacks many more incidents than it seems to change. A whole one lacks a few, since deleted."""
    return absent <= max(changed, covered / 100)
