"""From rows to incidents: ids for rows that have none, and one row for those that share an id."""

from collections.abc import Iterable
from itertools import count

import numpy as np
import pandas as pd

from core.incidents.places import KM_PER_DEGREE
from core.incidents.table import OFFENCE_SEPARATOR, TEXT_COLUMNS, MoField
from core.incidents.values import among

MADE_ID = r"\d{8}-[0-9a-f]{8}(?:-\d+)?"
_STEM_LENGTH = 17
WHEN_AND_WHERE = ["occurred_from", "latitude", "longitude"]


def are_other_events(rows: pd.DataFrame, others: pd.DataFrame) -> pd.Series:
    """Row by row. A supplement or a correction has another time or another place, but not both.

    Months apart, rows must be at one place to be one event.
    """
    apart = rows[WHEN_AND_WHERE] - others[WHEN_AND_WHERE]
    km = KM_PER_DEGREE * np.hypot(apart["latitude"], apart["longitude"] * np.cos(np.radians(rows["latitude"])))
    days = apart["occurred_from"].abs() / pd.Timedelta(days=1)
    return ((days > 1) & (km > 0.5)) | ((days > 60) & ~(km <= 0.05))


def complete_ids(rows: pd.DataFrame, taken: pd.Series | None = None) -> pd.Series:
    """Every row's id. A missing one is made from the row's time as written, its place and its offence.

    It is therefore the same in any row order and in tomorrow's export. Rows alike in all three are numbered.
    """
    ids = rows["incident_id"]
    if (blank := rows[ids.isna()]).empty:
        return ids
    what = blank[[*WHEN_AND_WHERE, "offence"]].round({"latitude": 5, "longitude": 5})
    digest = pd.util.hash_pandas_object(what, index=False) >> np.uint64(32)
    dates = pd.Series(blank["occurred_from"].to_numpy().astype("datetime64[D]"), blank.index).astype("str")
    made = dates.str.replace("-", "") + pd.Series([f"-{value:08x}" for value in digest.tolist()], blank.index, "str")
    taken = ids.head(0) if taken is None else taken
    alike = made[_in_order(blank[made.duplicated(keep=False) | among(made, taken)]).index]
    used = set(taken[among(taken.str[:_STEM_LENGTH], alike)])
    for stem, labels in alike.groupby(alike).groups.items():
        names = (f"{stem}-{copy}" if copy > 1 else str(stem) for copy in count(1))
        made.loc[labels] = [name for _, name in zip(labels, (name for name in names if name not in used), strict=False)]
    return ids.fillna(made)


def merge_rows(rows: pd.DataFrame, fields: Iterable[MoField]) -> pd.DataFrame:
    """One row for each id. Lists, offences and narratives are pooled."""
    repeated = rows["incident_id"].duplicated(keep=False)
    if not repeated.any():
        return rows
    several = _in_order(rows[repeated])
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
    return pd.concat([rows[~repeated], merged.reset_index()[rows.columns]], ignore_index=True)


def _in_order(rows: pd.DataFrame) -> pd.DataFrame:
    """The fullest and earliest first. Content breaks ties, so that the order of arrival does not matter."""
    gaps = {
        "undated": rows["occurred_from"].isna(),
        "unplaced": rows["latitude"].isna(),
        "untimed": ~rows["hour_known"],
    }
    content = [*WHEN_AND_WHERE, "occurred_to", *TEXT_COLUMNS, *sorted(name for name in rows if name.startswith("mo:"))]
    return rows.assign(**gaps).sort_values([*gaps, *content]).drop(columns=list(gaps))


def distinct_rows(rows: pd.DataFrame) -> pd.DataFrame:
    """Without repeats, such as the rows for an incident's several victims."""
    repeated = rows[rows["incident_id"].notna() & rows["incident_id"].duplicated(keep=False)]
    return rows.drop(repeated.index[repeated.duplicated()])
