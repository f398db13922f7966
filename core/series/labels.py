"""Known series, as training and evaluation read them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from core.incidents.table import Incidents

SMALLEST_SERIES = 3


def series_codes(incidents: Incidents, smallest: int = SMALLEST_SERIES) -> np.ndarray:
    """A number for each row's known series; -1 outside any series of at least this many crimes."""
    codes, _ = pd.factorize(incidents.table["series"])
    sizes = np.bincount(codes + 1)[codes + 1]
    return np.where(sizes >= smallest, codes, -1)


def series_count(incidents: Incidents, smallest: int = SMALLEST_SERIES) -> int:
    """How many known series have at least this many located crimes."""
    codes = series_codes(incidents.located(), smallest)
    return len(np.unique(codes[codes >= 0]))


def linked_series(incidents: Incidents, links: pd.DataFrame) -> dict[str, str]:
    """Each linked incident's series. Crimes that share a link join up, and a series with no name is numbered."""
    from scipy.sparse import coo_array, csgraph

    links = links.assign(row=incidents.ids.get_indexer(links["incident_id"])).query("row >= 0").sort_values("row")
    nodes, distinct = pd.factorize(links["link"])
    size = len(incidents) + len(distinct)
    graph = coo_array((np.ones(len(links)), (links["row"], len(incidents) + nodes)), shape=(size, size))
    numbers = pd.Series(pd.factorize(csgraph.connected_components(graph)[1][links["row"]])[0] + 1, links.index)
    names = links["name"].astype("str").groupby(numbers).transform("min").fillna("Offender " + numbers.astype("str"))
    names = names.where(numbers.groupby(names).transform("nunique") == 1, names + " (" + numbers.astype("str") + ")")
    return dict(zip(links["incident_id"], names, strict=True))


def labelled(incidents: Incidents, series_by_id: Mapping[str, str]) -> Incidents:
    """The same incidents with these series in place of their own."""
    series = incidents.table["incident_id"].map(series_by_id).astype("str")
    return replace(incidents, table=incidents.table.assign(series=series))


def with_series(incidents: Incidents, series_by_id: Mapping[str, str]) -> Incidents:
    """The same incidents with these series laid over their own.

    One that is mostly part of a series they already have joins it, so that the rest is not left as a rival.
    """
    if not series_by_id:
        return incidents
    table = incidents.table
    both = pd.DataFrame({"new": table["incident_id"].map(series_by_id).astype("str"), "own": table["series"]})
    shared, sizes = both.value_counts(), both["new"].value_counts()
    joins = {new: own for (new, own), count in shared.items() if 2 * count > sizes[new]}
    series = both["new"].map(joins).astype("str").fillna(both["new"]).fillna(both["own"])
    return replace(incidents, table=table.assign(series=series))
