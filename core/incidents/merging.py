"""From rows to incidents: ids for rows that have none, and one row for those that share an id."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from core.incidents.table import OFFENCE_SEPARATOR, MoField

MADE_ID = r"\d{8}-[0-9a-f]{8}(?:-\d+)?"
_REUSED_AFTER = pd.Timedelta(days=60)


def complete_ids(rows: pd.DataFrame) -> pd.Series:
    """Every dated row's id. A missing one is made from the row's time, place and offence.

    It is therefore the same in any row order and in tomorrow's export. Rows alike in all three are numbered.
    """
    ids = _split_reused(rows)
    blank = rows[ids.isna() & rows["occurred_from"].notna()]
    if blank.empty:
        return ids
    what = blank[["occurred_from", "latitude", "longitude", "offence"]].round({"latitude": 5, "longitude": 5})
    digest = _digests(what) >> np.uint64(32)
    dates = pd.Series(blank["occurred_from"].to_numpy().astype("datetime64[D]"), blank.index).astype("str")
    made = dates.str.replace("-", "") + pd.Series([f"-{value:08x}" for value in digest.tolist()], blank.index, "str")
    alike = made[made.duplicated(keep=False)]
    alike = alike[_digests(blank.loc[alike.index].sort_index(axis=1)).sort_values(kind="stable").index]
    copy = alike.groupby(alike).cumcount() + 1
    made.loc[copy.index[copy > 1]] = (alike + "-" + copy.astype("str"))[copy > 1]
    return ids.fillna(made)


def merge_rows(rows: pd.DataFrame, fields: Iterable[MoField]) -> pd.DataFrame:
    """One row for each id, keeping the index of the one that leads. Lists, offences and narratives are pooled."""
    repeated = rows["incident_id"].notna() & rows["incident_id"].duplicated(keep=False)
    if not repeated.any():
        return rows
    several = rows[repeated]
    # The fullest row leads, and content breaks ties, so that the file's order does not matter.
    keys = _digests(several.sort_index(axis=1)), ~several["hour_known"], several["latitude"].isna()
    several = several.iloc[np.lexsort((*keys, several["occurred_from"].isna()))]
    by_id = several.groupby("incident_id", sort=False)
    merged = by_id.first()
    separators = {"offence": OFFENCE_SEPARATOR, "narrative": "\n"}
    separators |= {field.column: " " for field in fields if field.kind == "codes"}
    for column, separator in separators.items():
        differing = by_id[column].transform("nunique") > 1
        pooled: dict[str, set[str]] = {}
        for incident_id, text in several.loc[differing, ["incident_id", column]].dropna().to_numpy().tolist():
            pooled.setdefault(incident_id, set()).update(text.split(separator))
        merged.loc[list(pooled), column] = [separator.join(sorted(items)) for items in pooled.values()]
    merged = merged.reset_index().set_axis(several.index[~several["incident_id"].duplicated()])
    return pd.concat([rows[~repeated], merged[rows.columns]])


def _split_reused(rows: pd.DataFrame) -> pd.Series:
    """Some systems restart their numbers each year. One number, months and streets apart, is two incidents."""
    ids = rows["incident_id"]
    several = rows.loc[ids.notna() & ids.duplicated(keep=False), ["incident_id", "occurred_from", "latitude"]].dropna()
    by_id = several.groupby("incident_id")
    later = several["occurred_from"] - by_id["occurred_from"].transform("min") > _REUSED_AFTER
    reused = several[later & (by_id["latitude"].transform("nunique") > 1)]
    return (reused["incident_id"] + reused["occurred_from"].dt.strftime(" (%Y-%m-%d)")).reindex(ids.index).fillna(ids)


def _digests(table: pd.DataFrame) -> pd.Series:
    return pd.util.hash_pandas_object(table, index=False)
