"""Lists of places, with or without dates: crime sites to profile, addresses to rank, solved cases' anchors."""

import re

import pandas as pd

from core.errors import InputError
from core.incidents.columns.roles import has_date, propose_roles, require_place
from core.incidents.formats.cells import OVERFLOW, Table, parse_cells, read_cells
from core.incidents.judging.clocks import REALLY_UTC, in_local_time, judge_clocks
from core.incidents.options import DEFAULTS, ReadOptions
from core.incidents.places import read_places
from core.incidents.report import sheet_notes
from core.incidents.rows import selected_rows
from core.incidents.times import date_order, read_times
from core.incidents.values import identifiers, known


def read_sites(source: Table, options: ReadOptions = DEFAULTS) -> pd.DataFrame:
    """`series_id`, `latitude`, `longitude`, `occurred_from`, `occurred_to`, `hour_known` and `label`, in file order.

    Without a series column, all rows are series "1". Rows with no place, or no series where others have one, are
    dropped and counted in `attrs["dropped"]`; `attrs["notes"]` says what was mended.
    """
    return _sites(read_cells(source, options.sheet), options)


def parse_sites(text: str, options: ReadOptions = DEFAULTS) -> pd.DataFrame:
    """Sites from pasted lines, such as "42.37, -71.11". A header is optional."""
    bare_pair = r"(?m)^[ (]*(-?\d+\.\d+)(?: *, *| +)(-?\d+\.\d+)[ )]*(?=\r?$)"
    if len(re.findall(bare_pair, text)) == len([line for line in text.splitlines() if line.strip()]):
        text = re.sub(bare_pair, r"\1,\2", text)
        text = "latitude,longitude\n" + text if text.strip() else text
    return _sites(parse_cells(text), options)


def _sites(cells: pd.DataFrame, options: ReadOptions) -> pd.DataFrame:
    proposal = propose_roles(cells, options)
    require_place(proposal)
    column_of, notes = proposal.column_of, sheet_notes(cells)
    sites = read_places(cells, column_of, options, {}, notes).drop(columns="problem")
    if has_date(proposal):
        day_first = date_order(cells, column_of, options.day_first, {}, notes)
        sites = sites.join(read_times(cells, column_of, day_first, {}, notes))
        # One series' few crimes cannot show whether they are really in UTC, and no profile depends on the hour.
        sites = in_local_time(sites, judge_clocks(sites, options, {REALLY_UTC: True}, notes))
    else:
        never = pd.Series(index=cells.index, dtype="datetime64[s]")
        sites = sites.assign(occurred_from=never, occurred_to=never, hour_known=False)
    series = identifiers(cells[column_of["series"]]) if "series" in column_of else pd.Series()
    sites.insert(0, "series_id", series if series.notna().any() else "1")
    label = column_of.get("address") or column_of.get("incident_id")
    sites["label"] = known(cells[label]) if label else pd.Series(index=cells.index, dtype="str")
    selected = selected_rows(cells, proposal, options)
    usable = selected & sites["latitude"].notna() & sites["series_id"].notna()
    if OVERFLOW in cells:
        usable &= cells[OVERFLOW] == ""
    if not usable.any():
        raise InputError("No row has usable coordinates; give each site a latitude and a longitude.")
    dropped = int(selected.sum() - usable.sum())
    sites = sites[usable]
    if "incident_id" in column_of:
        ids = identifiers(cells[column_of["incident_id"]])[usable]
        sites = sites[ids.isna() | ~sites.assign(label=ids).duplicated()]
    sites = sites.reset_index(drop=True)
    sites.attrs = {"dropped": dropped, "notes": notes}
    return sites
