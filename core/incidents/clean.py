"""Incidents as a plain table under the role names, which reads back as the same incidents."""

import numpy as np
import pandas as pd

from core.incidents.table import TEXT_COLUMNS, Incidents
from core.incidents.values import by_value


def clean_table(incidents: Incidents, in_words: bool = False) -> pd.DataFrame:
    """Times are ISO 8601 local time. Lists hold their codes or, for people to read, their words."""
    table = incidents.table
    columns = {"incident_id": table["incident_id"]}
    for name in ("occurred_from", "occurred_to"):
        columns[name] = pd.Series(np.datetime_as_string(table[name].to_numpy()), table.index, "str")
    columns |= {name: table[name] for name in ("latitude", "longitude", *TEXT_COLUMNS, "hour_known", "fallback_place")}
    for field in incidents.fields:
        values = table[field.column]
        if field.kind == "codes":
            values = by_value(values, field.words if in_words else _written_list)
        columns[f"{field.name} (M.O.)" if field.name in columns else field.name] = values
    return pd.DataFrame(columns, copy=False)


def _written_list(codes: str) -> str:
    return codes if codes.replace(" ", "").isdecimal() else codes.replace(" ", "; ").replace("_", " ")
