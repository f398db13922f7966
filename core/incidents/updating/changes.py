"""What an import does to a dataset's incidents."""

from dataclasses import dataclass, field

import pandas as pd

from core.incidents.clean import described
from core.incidents.options import ROLES
from core.incidents.table import TEXT_COLUMNS, Incidents
from core.incidents.values import among, places_among

EXAMPLES = 50
_PARTS = {"Time": ["occurred_from", "occurred_to", "hour_known"], "Place": ["latitude", "longitude"]}
_PARTS |= {ROLES[name]: [name] for name in TEXT_COLUMNS}


@dataclass(frozen=True)
class Changes:
    """Counts of incidents. Of the file's, each is `added`, `amended` or `unchanged`.

    `amended` also counts those that change although they are `not_in_file`, and `fields` says in what they change.
    `examples` are an id, a field, and its value before and after. The `now_doubtful` leave detection.
    """

    added: int
    amended: int = 0
    unchanged: int = 0
    not_in_file: int = 0
    now_doubtful: int = 0
    fields: dict[str, int] = field(default_factory=dict)
    examples: list[tuple[str, str, str, str]] = field(default_factory=list)


def changes_between(before: Incidents | None, after: Incidents, in_file: pd.Index) -> Changes:
    if before is None:
        return Changes(len(after))
    old, new = before, after.take(places_among(before.ids, after.ids))
    parts = dict(_PARTS)
    for column, label in {each.column: each.label for each in (*old.fields, *new.fields)}.items():
        parts[f"{column.removeprefix('mo:')} (M.O.)" if label in parts else label] = [column]
    differing = pd.DataFrame({label: _differ(old.table, new.table, names) for label, names in parts.items()})
    amended, repeated = differing.any(axis=1).to_numpy(), among(old.ids, in_file)
    counts = differing.sum().sort_values(ascending=False, kind="stable")
    # Some of each field, so that a common change does not hide a rare one.
    each = max(1, EXAMPLES // max((counts > 0).sum(), 1))
    shown = [(row, label) for label in counts.index for row in differing.index[differing[label]][-each:]]
    rows = pd.Index(sorted({row for row, _ in shown}))
    was, now = (_in_words(side.take(rows.to_numpy(int)), parts).set_axis(rows) for side in (old, new))
    return Changes(
        added=len(after) - len(before),
        amended=int(amended.sum()),
        unchanged=int((repeated & ~amended).sum()),
        not_in_file=int((amended & ~repeated).sum()),
        now_doubtful=int((new.doubtful & ~old.doubtful).sum()),
        fields={label: int(count) for label, count in counts.items() if count},
        examples=[(old.ids[row], label, was.at[row, label], now.at[row, label]) for row, label in shown],
    )


def _differ(old: pd.DataFrame, new: pd.DataFrame, names: list[str]) -> pd.Series:
    if names[0] not in old or names[0] not in new:
        return (old if names[0] in old else new)[names[0]].notna()
    return ((old[names] != new[names]) & (old[names].notna() | new[names].notna())).any(axis=1)


def _in_words(incidents: Incidents, parts: dict[str, list[str]]) -> pd.DataFrame:
    text, table = described(incidents), incidents.table
    words = {label: text[names[0]].str.slice(0, 200) if names[0] in text else "" for label, names in parts.items()}
    words["Time"] = (text["occurred_from"] + " to " + text["occurred_to"]).str.removesuffix(" to ")
    words["Place"] = (table["latitude"].astype("str") + ", " + table["longitude"].astype("str")).fillna("")
    return pd.DataFrame(words)
