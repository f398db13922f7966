"""Incidents as plain tables: one under the role names that reads back the same, and one for people to read."""

import numpy as np
import pandas as pd

from core.incidents.judging.precision import ROUGH_M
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
    columns |= {name: table[name] for name in ("precision_m", "doubtful_date")}
    return pd.DataFrame(columns, copy=False)


def _written_list(codes: str) -> str:
    return codes if codes.replace(" ", "").isdecimal() else codes.replace(" ", "; ").replace("_", " ")


def described(incidents: Incidents) -> pd.DataFrame:
    """Incidents as people read them: an unknown hour is not shown as midnight, and codes are words."""
    table = incidents.table
    text = table[["incident_id", "offence", "address", "district", "series", "narrative"]].copy()
    for name in ("occurred_from", "occurred_to"):
        with_hour = table[name].dt.strftime("%Y-%m-%d %H:%M")
        text[name] = with_hour.where(table["hour_known"], with_hour.str.slice(0, 10))
    text["occurred_to"] = text["occurred_to"].mask(text["occurred_to"] == text["occurred_from"])
    text["occurred_from"] = text["occurred_from"].mask(table["doubtful_date"], text["occurred_from"] + " (doubtful)")
    rough = table["precision_m"].map("To {:,.0f} m".format).where(table["precision_m"] >= ROUGH_M, "Known")
    text["latitude"] = np.select([table["latitude"].isna(), table["fallback_place"]], ["None", "Doubtful"], rough)
    for field in incidents.fields:
        text[field.column] = by_value(table[field.column], field.words)
    return text.astype("str").fillna("")
