"""Incidents as the bytes of a Parquet file, for storage."""

import io
from collections.abc import Iterable
from dataclasses import asdict, astuple

import pandas as pd

from core.geography.projection import LocalProjection
from core.incidents.table import Incidents, MoField


def pack(incidents: Incidents, new_ids: Iterable[str]) -> bytes:
    """The incidents with their fields and origin, and a mark on those that are new."""
    table = incidents.table.assign(is_new=incidents.ids.isin(new_ids))
    table.attrs = {"fields": [asdict(field) for field in incidents.fields], "origin": astuple(incidents.projection)}
    return table.to_parquet(compression="zstd")


def unpack(content: bytes) -> tuple[Incidents, pd.Index]:
    """The incidents that were packed, and the ids of the new ones."""
    table = pd.read_parquet(io.BytesIO(content))
    about, table.attrs = table.attrs, {}
    is_new = table.pop("is_new")
    # Parquet has no unit as coarse as seconds.
    table = table.astype({"occurred_from": "datetime64[s]", "occurred_to": "datetime64[s]"})
    fields = tuple(MoField(**field) for field in about["fields"])
    incidents = Incidents(table, fields, LocalProjection(*about["origin"]))
    return incidents, incidents.ids[is_new]
