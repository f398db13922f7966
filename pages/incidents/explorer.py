"""The incident explorer's filters, table and card."""

import json
from datetime import date
from functools import lru_cache
from typing import Any

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.controls import EVERY_WORD, icon, offence_options
from components.day_range import DayRange
from components.server.access import Role
from components.tables import grid
from core.incidents.clean import described
from core.incidents.filters import IncidentFilter, commonest_values
from core.incidents.judging.precision import ROUGH_M
from core.incidents.table import Incidents

DAYS = DayRange("incidents", role=Role.ANALYST)

_MOST_OPTIONS = 400
_MOST_MO_OPTIONS = 3_000
# The grid's own selection forgets a row that is filtered, sorted or scrolled away.
_TICK_COLUMN = {
    "colId": "tick",
    "headerName": "Tick",
    "headerTooltip": "Ticks are kept while you search. Shift and a click ticks a run of rows.",
    "cellRenderer": "Tick",
    "width": 44,
    "sortable": False,
    "resizable": False,
}
_HEADINGS = {
    "incident_id": ("Incident", 130),
    "occurred_from": ("From", 135),
    "occurred_to": ("To", 135),
    "offence": ("Offence", 160),
    "address": ("Address", 180),
    "district": ("District", 110),
    "latitude": ("Place", 100),
    "series": ("Known series", 110),
    "narrative": ("Narrative", 360),
}


def filter_controls(incidents: Incidents, wanted: IncidentFilter, newest: date) -> Component:
    """One row of filters. Those that the dataset has no values for are hidden."""
    options = _options(incidents)

    def several(name: str, label: str, values: list[str]) -> Component:
        select = dmc.MultiSelect(
            id=f"incidents-{name}",
            label=label,
            data=options[name],
            value=values,
            placeholder="Any",
            searchable=True,
            filter=EVERY_WORD,
            clearable=True,
            size="xs",
            limit=200,
            comboboxProps={"width": 340, "position": "bottom-start"},
        )
        return html.Div(select, className=f"filter-{name}", hidden=not options[name])

    text = dmc.TextInput(
        id="incidents-text",
        label="Search",
        placeholder="Narrative, address or number",
        value=wanted.text,
        leftSection=icon("search"),
        debounce=200,
        size="xs",
        className="filter-text",
    )
    switches = [
        dmc.Checkbox(id="incidents-in-view", label="In the map's view", checked=bool(wanted.area), size="xs"),
        dmc.Checkbox(id="incidents-unplaced", label="No usable place", checked=wanted.unplaced_only, size="xs"),
    ]
    controls = [
        text,
        DAYS.fields(wanted.first_day, wanted.last_day, near=newest, size="xs"),
        several("offences", "Offence", list(wanted.offences)),
        several("districts", "District", list(wanted.districts)),
        several("mo", "M.O.", [json.dumps(pair) for pair in wanted.mo]),
        html.Div(switches, className="filter-switches"),
    ]
    return html.Div(controls, className="incident-filters", role="search")


def incident_grid(incidents: Incidents) -> Component:
    """A table that asks the server for the rows in view."""
    columns: list[dict[str, Any]] = [
        {"field": name, "headerName": heading, "width": width, "tooltipField": name}
        for name, (heading, width) in headings(incidents).items()
    ]
    options = {
        "cacheBlockSize": 100,
        "maxBlocksInCache": 20,
        # Dash answers only the latest request, and the grid would wait for an earlier one for ever.
        "maxConcurrentDatasourceRequests": 1,
        "localeText": {"noRowsToShow": "No incident matches these filters."},
    }
    return grid(
        "incidents-table",
        [_TICK_COLUMN, *columns],
        None,
        "100%",
        rowModelType="infinite",
        dashGridOptions=options,
        getRowId="params.data.incident_id",
    )


def incident_card(incidents: Incidents, incident_id: str, *actions: Component) -> Component:
    """Everything that is known of one incident."""
    values = described(incidents.take(incidents.rows_of([incident_id]))).iloc[0]
    facts = [
        part
        for name, (heading, _) in headings(incidents).items()
        if values[name] and name != "incident_id"
        for part in (html.Dt(heading), html.Dd(values[name]))
    ]
    heading = html.Div(
        [html.H2(incident_id), html.Div(list(actions), className="row actions")], className="panel-heading"
    )
    return html.Section([heading, html.Dl(facts, tabIndex="0")], className="panel incident-card")


@lru_cache(maxsize=4)
def headings(incidents: Incidents) -> dict[str, tuple[str, int]]:
    """The heading and width of each column that says anything about these incidents."""
    table = incidents.table
    useful = {name: table[name].notna().any() for name in _HEADINGS}
    useful["occurred_to"] = ((table["occurred_to"] > table["occurred_from"]) & table["hour_known"]).any() or (
        table["occurred_to"] - table["occurred_from"]
    ).dt.days.any()
    useful["latitude"] = len(incidents.located()) < len(incidents) or (table["precision_m"] >= ROUGH_M).any()
    plain = {name: heading for name, heading in _HEADINGS.items() if useful[name]}
    fields = {field.column: (field.label, 280 if field.kind == "codes" else 140) for field in incidents.fields}
    last = {name: plain.pop(name) for name in ("series", "narrative") if name in plain}
    return plain | fields | last


@lru_cache(maxsize=4)
def _options(incidents: Incidents) -> dict[str, list[Any]]:
    most = min(_MOST_OPTIONS, _MOST_MO_OPTIONS // max(len(incidents.fields), 1))
    offences = list(incidents.offence_counts.items())[:_MOST_OPTIONS]
    mo = [
        {"value": json.dumps((field.name, value)), "label": f"{field.label}: {field.words(value)[:80]} ({count:,})"}
        for field in incidents.fields
        for value, count in commonest_values(incidents, field, most)
    ]
    districts = incidents.table["district"].value_counts().index[:_MOST_MO_OPTIONS]
    return {
        "offences": offence_options(offences) if len(offences) > 1 else [],
        "districts": sorted(districts),
        "mo": mo,
    }
