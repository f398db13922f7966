"""The incident explorer: filter, look, and send a selection on."""

import io
import json
from typing import Any

import dash_mantine_components as dmc
import flask
from dash import ClientsideFunction, Input, Output, State, clientside_callback, ctx, dcc, html, no_update, register_page
from dash.development.base_component import Component

from components.maps.base import base_map, map_id
from components.panels import page_heading
from components.routing import PageRequest, keep_in_url, link, navigate
from components.server.access import Role, audit, callback, route
from core.casework.datasets.datasets import as_of, new_ids
from core.casework.datasets.selections import save_selection
from core.casework.exploring import EVERYTHING, Exploration, load_filter, save_filter, save_new_only
from core.errors import InputError
from core.geography.bounds import Bounds
from core.reports.spreadsheets import spreadsheet
from core.storage.workspace import current_workspace
from core.words import counted
from pages.incidents.explorer import DAYS, filter_controls, incident_card, incident_grid
from pages.incidents.points import clustered_points, points_count, points_response
from pages.incidents.ticks import tick_bar, ticked_ids

_MAP = "incidents"
_PAGE = State("incidents-page", "data")
_FILTERS = {
    "text": Input("incidents-text", "value"),
    "days": Input(DAYS.days_id, "data"),
    "offences": Input("incidents-offences", "value"),
    "districts": Input("incidents-districts", "value"),
    "mo": Input("incidents-mo", "value"),
    "area": Input("incidents-area", "data"),
    "unplaced_only": Input("incidents-unplaced", "checked"),
}
_NEW_ONLY = Input("incidents-new", "checked")
_TICKED_ONLY = Input("incidents-ticked-only", "checked")
_ONWARD = {
    "incidents-patterns": lambda selection: ("/series", {"within": selection}),
    "incidents-start": lambda selection: ("/series", {"selection": selection}),
    "incidents-similar": lambda selection: ("/series", {"selection": selection, "tab": "similar"}),
    "incidents-profile": lambda selection: ("/map", {"selection": selection}),
}


def layout(request: PageRequest) -> Component:
    workspace, version = current_workspace(), request.data
    filter_id = request.text("filter", EVERYTHING)
    ticked, new_only = ticked_ids(request), request.flag("new")
    ticks_id = request.text("ticked") if ticked else ""
    ticked_only = bool(ticked) and request.flag("ticked_only")
    shown_id = ticks_id if ticked_only else _narrowed(version.dataset_id, filter_id, new_only)
    wanted, found = load_filter(workspace, filter_id), Exploration.of(workspace, version.id, shown_id)
    placed = found.incidents.located().table
    bounds = wanted.area or Bounds.around(placed["latitude"], placed["longitude"], margin=0.05, trim=0.002)
    clusters = clustered_points("incidents-points", _points_url(version.id, shown_id))
    the_map = base_map(_MAP, bounds, clusters, version_id=version.id)
    stores: dict[str, Any] = {"page": {"version": version.id, "dataset": version.dataset_id}, "filter": filter_id}
    stores |= {"shown": shown_id, "ticked": ticked, "ticks-id": ticks_id}
    # A store that starts as None reports a change on arrival.
    stores |= {"area": wanted.area.corners if wanted.area else [], "opened": "", "recalled": ""}
    filters = filter_controls(found.incidents, wanted, as_of(workspace, version.id))
    toolbar = _toolbar(found, len(new_ids(workspace, version.id)), new_only)
    body = [
        html.Div([toolbar, tick_bar(ticked_only), incident_grid(found.incidents)], className="incident-table"),
        html.Div([points_count("incidents-points"), the_map, html.Div(id="incidents-card")], className="incident-map"),
    ]
    question = "What happened, where and when?"
    return html.Div(
        [
            page_heading("Incidents", question, *_onward_buttons()),
            html.Div([filters, *body], className="incident-explorer fill"),
            *(dcc.Store(f"incidents-{name}", data=data) for name, data in stores.items()),
        ]
    )


register_page(__name__, "/incidents", order=2, name="Incidents", layout=layout, role=Role.ANALYST, needs_dataset=True)


def _onward_buttons() -> list[Component]:
    return [
        dmc.Button("Patterns among these", id="incidents-patterns", variant="default"),
        dmc.Button("Profile these", id="incidents-profile", variant="default"),
        dmc.Button("Similar crimes", id="incidents-similar", variant="default", disabled=True),
        dmc.Button("Start a pattern", id="incidents-start", disabled=True),
    ]


def _toolbar(found: Exploration, new_reports: int, new_only: bool) -> Component:
    count = html.Strong(_count(found), id="incidents-count", role="status")
    downloads = [
        html.A(label, id=f"incidents-{kind}", download="", className="button small")
        for kind, label in (("csv", "Download CSV"), ("xlsx", "Download Excel"))
    ]
    new = html.Div(
        dmc.Checkbox(id="incidents-new", label=f"New reports only ({new_reports:,})", checked=new_only, size="xs"),
        title="The reports that the latest import added. A dataset's first import has none.",
        className="filter-new",
    )
    return html.Div([count, new, html.Div(downloads, className="row actions")], className="row")


def _narrowed(dataset_id: str, filter_id: str, new_only: bool) -> str:
    return save_new_only(current_workspace(), dataset_id, filter_id) if new_only else filter_id


def _count(found: Exploration) -> str:
    everything = counted(len(found.incidents), "incident")
    return everything if len(found.rows) == len(found.incidents) else f"{len(found.rows):,} of {everything}"


def _points_url(version_id: str, shown_id: str) -> str:
    return f"/points/incidents/{version_id}/{shown_id}"


@route("/points/incidents/<version_id>/<shown_id>", role=Role.ANALYST)
def points(version_id: str, shown_id: str) -> flask.Response:
    return points_response(Exploration.of(current_workspace(), version_id, shown_id))


@route("/download/incidents/<version_id>/<shown_id>.<any(csv, xlsx):kind>", role=Role.ANALYST)
def download(version_id: str, shown_id: str, kind: Any) -> flask.Response:
    table = Exploration.of(current_workspace(), version_id, shown_id).download()
    audit("export", what="incidents", version=version_id, rows=len(table))
    return flask.send_file(io.BytesIO(spreadsheet(table, kind)), as_attachment=True, download_name=f"incidents.{kind}")


@callback(
    Output("incidents-filter", "data"),
    Output("incidents-shown", "data"),
    Output("incidents-count", "children"),
    Output("incidents-points", "url"),
    _FILTERS,
    _NEW_ONLY,
    _TICKED_ONLY,
    Input("incidents-ticks-id", "data"),
    State("incidents-shown", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def apply_filter(
    controls: dict[str, Any], new_only: bool, ticked_only: bool, ticks_id: str, shown_before: str, place: dict[str, str]
) -> Any:
    """Save the filter; the table and the map then ask for what it lets through, or for the ticked incidents."""
    settings = {name: value for name, value in controls.items() if value}
    settings["first_day"], settings["last_day"] = settings.pop("days")
    settings["mo"] = [json.loads(pair) for pair in settings.get("mo", ())]
    if corners := settings.get("area"):
        settings["area"] = Bounds(*corners[0], *corners[1])
    filter_id = save_filter(current_workspace(), place["dataset"], settings)
    shown_id = ticks_id if ticked_only and ticks_id else _narrowed(place["dataset"], filter_id, new_only)
    if shown_id == shown_before:  # A tick must not send the table back to its top.
        return no_update
    found = Exploration.of(current_workspace(), place["version"], shown_id)
    return filter_id, shown_id, _count(found), _points_url(place["version"], shown_id)


@callback(
    Output("incidents-table", "getRowsResponse"),
    Input("incidents-table", "getRowsRequest"),
    State("incidents-shown", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def send_rows(request: dict[str, Any], shown_id: str, place: dict[str, str]) -> Any:
    """The block of rows that the table has scrolled to."""
    if not request:
        return no_update
    found = Exploration.of(current_workspace(), place["version"], shown_id)
    sort: dict[str, str] = next(iter(request["sortModel"]), {})
    rows = found.page(request["startRow"], request["endRow"], sort.get("colId"), sort.get("sort") == "desc")
    return {"rowData": rows, "rowCount": len(found.rows)}


@callback(
    Output("incidents-card", "children"),
    Input("incidents-opened", "data"),
    Input("incidents-ticked", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def show_incident(incident_id: str | None, ticked: list[str], place: dict[str, str]) -> Component | None:
    """The incident that was clicked, on the map or in the table."""
    if not incident_id:
        return None
    workspace = current_workspace()
    selection = save_selection(workspace, place["dataset"], {"incident_ids": [incident_id]})
    href = link("/series", dataset=place["dataset"], selection=selection, tab="similar")
    actions = (
        html.Button(
            "Untick" if incident_id in ticked else "Tick", value=incident_id, className="button small tick-card"
        ),
        dcc.Link("Similar crimes", href=href, className="button small"),
        html.Button("Close", className="button small close-card"),
    )
    return incident_card(Exploration.of(workspace, place["version"], EVERYTHING).incidents, incident_id, *actions)


@callback(
    [Input(button, "n_clicks") for button in _ONWARD],
    State("incidents-ticked", "data"),
    State("incidents-shown", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def send_onward(*values: Any) -> None:
    """Open another page on the ticked incidents or, with none ticked, on all that match."""
    ticked, shown_id, place = values[-3:]
    workspace = current_workspace()
    ids = ticked or Exploration.of(workspace, place["version"], shown_id).column("incident_id").tolist()
    if not ids:
        raise InputError("No incident matches these filters; widen them first.")
    path, settings = _ONWARD[ctx.triggered_id](save_selection(workspace, place["dataset"], {"incident_ids": ids}))
    navigate(link(path, dataset=place["dataset"], **settings))


# One at a time, so that the address names only what has been touched.
keep_in_url(filter=Input("incidents-filter", "data"))
keep_in_url(new=_NEW_ONLY)
keep_in_url(ticked_only=_TICKED_ONLY)
clientside_callback(
    ClientsideFunction("ticks", "leave"),
    Output("incidents-ticked-only", "checked"),
    Input("incidents-ticked", "data"),
    *_FILTERS.values(),
    _NEW_ONLY,
    State("incidents-ticked-only", "checked"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("explorer", "refresh"),
    Output("incidents-csv", "href"),
    Output("incidents-xlsx", "href"),
    Input("incidents-shown", "data"),
    State("incidents-ticks-id", "data"),
    _PAGE,
)
clientside_callback(
    ClientsideFunction("explorer", "area"),
    Output("incidents-area", "data"),
    Input("incidents-in-view", "checked"),
    Input(map_id(_MAP), "bounds"),
    State("incidents-area", "data"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("explorer", "open"),
    Output("incidents-opened", "data"),
    Input("incidents-table", "cellClicked"),
    Input("incidents-points", "clickData"),
    prevent_initial_call=True,
)
