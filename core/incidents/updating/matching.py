"""Which of a file's rows repeat held ones, which correct them, and which are new."""

import numpy as np
import pandas as pd

from core.incidents.merging import MADE_ID, WHEN_AND_WHERE
from core.incidents.values import among, row_codes

_IDENTITY = [*WHEN_AND_WHERE, "offence"]
_DECIMALS = {"latitude": 5, "longitude": 5}
_MOST_DAYS_CORRECTED = 7
_ABSENT_ONE_IN = 30
"""A whole export lacks a few held incidents, since deleted at the source. A part of one lacks more."""
_SURELY_CORRECTED = 20
"""So many rows that all pair up with held ones are no coincidence."""


def matched(old: pd.DataFrame, new: pd.DataFrame, as_before: pd.DataFrame | None) -> tuple[pd.Series, pd.Index]:
    """For each new row that takes the place of an old one, that one's label; and all the old rows that give way.

    All are in local time. `as_before` is the new rows as the dataset's earlier way of reading gave them.
    """
    ids, identity = new["incident_id"], [name for name in _IDENTITY if name in new]
    unnumbered = may_be_unnumbered(old, new)
    # Rows share a key if they share an id or, having none, a time, a place and an offence.
    old, new = old.round(_DECIMALS), new.round(_DECIMALS)
    old["incident_id"] = old["incident_id"].mask(unnumbered)
    keys = row_codes(_keys(old, identity), _keys(new, identity))
    old, new = old.assign(key=keys[0]), new.assign(key=keys[1])

    repeats = paired(new, old, [name for name in new if name != "incident_id"])
    if as_before is not None:
        earlier = as_before.loc[new.index[ids.isna()].difference(repeats.index)].round(_DECIMALS)
        repeats = pd.concat([repeats, paired(earlier, old[unnumbered].drop(repeats, errors="ignore"), identity)])
    come, gone = new.drop(repeats.index), old.drop(repeats)
    if come.empty:
        return repeats, pd.Index(repeats)

    corrections = _corrections(come, gone, identity, new["occurred_from"])
    mentioned = old["key"].isin(new["key"]).to_numpy() | old.index.isin(repeats)
    in_period = old.index[repeated_period(old["occurred_from"], mentioned | old.index.isin(corrections))]
    corrections = corrections[corrections.isin(in_period)]
    if len(corrections) <= len(repeats) / 4 or len(corrections) >= _SURELY_CORRECTED:
        come.loc[corrections.index, "key"] = old.loc[corrections, "key"].to_numpy()
    gone = gone[gone["key"].isin(_superseded(old, new, come, gone, old.loc[in_period, "key"]))]
    amended = paired(come, gone, ["key"])
    # An incident's rows give way together, so a further row has its first to inherit from.
    further = come[come["incident_id"].notna()].drop(amended.index, errors="ignore")
    beside = further["key"].map(pd.Series(gone.index, gone["key"]).groupby(level=0).first()).dropna().astype(int)
    sources = pd.concat([repeats, amended, beside])
    return sources, gone.index[gone["incident_id"].notna()].union(sources.unique())


def may_be_unnumbered(old: pd.DataFrame, new: pd.DataFrame) -> pd.Series:
    """The old rows that a new row with no id could be: those with a made id that the file does not quote."""
    return ~among(old["incident_id"], new["incident_id"]) & old["incident_id"].str.fullmatch(MADE_ID)


def repeated_period(times: pd.Series, mentioned: np.ndarray) -> np.ndarray:
    """Which held rows lie in the stretch of time of which a file mentions nearly all, if most of it lies there.

    Only there does the absence of a row show that it has gone.
    """
    scores = pd.Series(np.where(mentioned, 1, -_ABSENT_ONE_IN), times).groupby(level=0).sum()
    running = np.r_[0, scores.cumsum()]
    end = (running - np.minimum.accumulate(running)).argmax()
    within = times.isin(scores.index[running[: end + 1].argmin() : end]).to_numpy()
    return within & ((within & mentioned).sum() > mentioned.sum() / 2)


def paired(new: pd.DataFrame, old: pd.DataFrame, columns: list[str]) -> pd.Series:
    """For each new row that has one, the label of an old row equal in these columns. No row is used twice."""
    sides, old = [], old[old[columns[-1]].isin(new[columns[-1]])]  # Most held rows are ruled out by any one column.
    for rows, codes in zip((new, old), row_codes(new[columns], old[columns]), strict=True):
        side = pd.DataFrame({"code": codes, "label": rows.index})
        sides.append(side.assign(copy=side.groupby("code").cumcount()))
    pairs = sides[0].merge(sides[1], on=["code", "copy"], suffixes=("", "_held"))
    return pd.Series(pairs["label_held"].to_numpy(), pairs["label"].to_numpy())


def _keys(rows: pd.DataFrame, identity: list[str]) -> pd.DataFrame:
    alike = rows[identity].mask(rows["incident_id"].notna(), axis=0)
    return alike.assign(incident_id=rows["incident_id"])


def _corrections(come: pd.DataFrame, gone: pd.DataFrame, identity: list[str], times: pd.Series) -> pd.Series:
    """Pairs of unnumbered rows, one come and one gone, that are alike in two of time, place and offence."""
    left = come[come["incident_id"].isna() & ~come["key"].isin(gone["key"])].sort_values(WHEN_AND_WHERE)
    right = gone[gone["incident_id"].isna() & ~gone["key"].isin(come["key"])].sort_values(WHEN_AND_WHERE)
    right = right[right["occurred_from"].between(times.min(), times.max())]
    found = [pd.Series(dtype=int)]
    for corrected in (["offence"], ["latitude", "longitude"], ["occurred_from"]) if len(left) else ():
        alike = [name for name in identity if name not in corrected]
        # Where several are alike, as many must have come as have gone.
        sides = [
            side.assign(rivals=side.groupby(alike, dropna=False)["key"].transform("size")) for side in (left, right)
        ]
        pairs = paired(sides[0], sides[1], [*alike, "rivals"])
        moved = left.loc[pairs.index, "occurred_from"] - right.loc[pairs, "occurred_from"].to_numpy()
        found.append(pairs[moved.abs() <= pd.Timedelta(days=_MOST_DAYS_CORRECTED)])
        left, right = left.drop(found[-1].index), right.drop(found[-1])
    return pd.concat(found)


def _superseded(
    old: pd.DataFrame, new: pd.DataFrame, come: pd.DataFrame, gone: pd.DataFrame, in_period: pd.Series
) -> pd.Index:
    """The keys whose rows have gone because others have come in their place.

    A file may hold only some of a key's rows: those for an incident's several offences, or two crimes at one time and
    place. So a row that could be one more is taken for one, unless the file would have had them all.
    """
    contested = pd.Index(come["key"]).intersection(pd.Index(gone["key"]))
    differing = _differing(pd.concat([each[each["key"].isin(contested)] for each in (come, gone)]))
    several = [_differing(each[each["key"].duplicated(keep=False)]) for each in (old, new)]
    varying = (several[0].sum() > old["key"].nunique() / 1000) | (several[1].sum() > new["key"].nunique() / 1000)
    like_further_rows = ~differing.loc[:, ~varying].any(axis=1) & varying.any()
    keys, times = differing.index, new["occurred_from"]
    # A file can be cut between two rows of its first or last moment.
    cut_through = keys.isin(new.loc[times.isin([times.min(), times.max()]), "key"]) & like_further_rows
    could_be_further = like_further_rows | keys.isin(come.loc[come["incident_id"].isna(), "key"])
    return keys[~could_be_further | (keys.isin(in_period) & ~cut_through)]


def _differing(rows: pd.DataFrame) -> pd.DataFrame:
    """For each key, the columns in which its rows differ. A missing time or place contradicts none."""
    by_key = rows.drop(columns="incident_id").groupby("key")
    differing = by_key.nunique(dropna=False) > 1
    return differing.assign(**(by_key[[*WHEN_AND_WHERE, "occurred_to"]].nunique() > 1))
