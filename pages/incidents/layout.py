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
from core.casework.datasets.datasets import as_of
from core.casework.datasets.selections import save_selection
from core.casework.exploring import EVERYTHING, Exploration, load_filter, save_filter
from core.errors import InputError
from core.geography.bounds import Bounds
from core.reports.spreadsheets import spreadsheet
from core.storage.workspace import current_workspace
from core.words import counted
from pages.incidents.explorer import DAYS, filter_controls, incident_card, incident_grid
from pages.incidents.points import clustered_points, points_count, points_response

_MAP = "incidents"
_PAGE = State("incidents-page", "data")
_ONWARD = {
    "incidents-detect": lambda selection: ("/series", {"within": selection}),
    "incidents-check": lambda selection: ("/series", {"selection": selection}),
    "incidents-similar": lambda selection: ("/series", {"selection": selection, "tab": "similar"}),
    "incidents-profile": lambda selection: ("/map", {"selection": selection}),
}


def layout(request: PageRequest) -> Component:
    workspace, version = current_workspace(), request.data
    filter_id = request.text("filter", EVERYTHING)
    wanted, found = load_filter(workspace, filter_id), Exploration.of(workspace, version.id, filter_id)
    placed = found.incidents.located().table
    bounds = wanted.area or Bounds.around(placed["latitude"], placed["longitude"], margin=0.05, trim=0.002)
    clusters = clustered_points("incidents-points", _points_url(version.id, filter_id))
    the_map = base_map(_MAP, bounds, clusters, version_id=version.id)
    stores: dict[str, Any] = {"page": {"version": version.id, "dataset": version.dataset_id}, "filter": filter_id}
    # A store that starts as None reports a change on arrival.
    stores |= {"area": wanted.area.corners if wanted.area else [], "ticked": [], "opened": ""}
    filters = filter_controls(found.incidents, wanted, as_of(workspace, version.id))
    body = [
        html.Div([_toolbar(found), incident_grid(found.incidents)], className="incident-table"),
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
        dmc.Button("Find similar", id="incidents-similar", variant="default", disabled=True),
        dmc.Button("Check as one series", id="incidents-check", variant="default", disabled=True),
        dmc.Button("Profile these", id="incidents-profile", variant="default"),
        dmc.Button("Find series in these", id="incidents-detect"),
    ]


def _toolbar(found: Exploration) -> Component:
    count = html.Strong(_count(found), id="incidents-count", role="status")
    downloads = [
        html.A(label, id=f"incidents-{kind}", download="", className="button small")
        for kind, label in (("csv", "Download CSV"), ("xlsx", "Download Excel"))
    ]
    ticked = html.Span(id="incidents-ticked-count", className="soft")
    return html.Div([count, ticked, html.Div(downloads, className="row actions")], className="row")


def _count(found: Exploration) -> str:
    everything = counted(len(found.incidents), "incident")
    return everything if len(found.rows) == len(found.incidents) else f"{len(found.rows):,} of {everything}"


def _points_url(version_id: str, filter_id: str) -> str:
    return f"/points/incidents/{version_id}/{filter_id}"


@route("/points/incidents/<version_id>/<filter_id>", role=Role.ANALYST)
def points(version_id: str, filter_id: str) -> flask.Response:
    return points_response(Exploration.of(current_workspace(), version_id, filter_id))


@route("/download/incidents/<version_id>/<filter_id>.<any(csv, xlsx):kind>", role=Role.ANALYST)
def download(version_id: str, filter_id: str, kind: Any) -> flask.Response:
    table = Exploration.of(current_workspace(), version_id, filter_id).download()
    audit("export", what="incidents", version=version_id, rows=len(table))
    return flask.send_file(io.BytesIO(spreadsheet(table, kind)), as_attachment=True, download_name=f"incidents.{kind}")


@callback(
    Output("incidents-filter", "data"),
    Output("incidents-count", "children"),
    Output("incidents-points", "url"),
    {
        "text": Input("incidents-text", "value"),
        "days": Input(DAYS.days_id, "data"),
        "offences": Input("incidents-offences", "value"),
        "districts": Input("incidents-districts", "value"),
        "mo": Input("incidents-mo", "value"),
        "area": Input("incidents-area", "data"),
        "unplaced_only": Input("incidents-unplaced", "checked"),
    },
    _PAGE,
    role=Role.ANALYST,
)
def apply_filter(controls: dict[str, Any], place: dict[str, str]) -> tuple[str, str, str]:
    """Save the filter; the table and the map then ask for what it lets through."""
    settings = {name: value for name, value in controls.items() if value}
    settings["first_day"], settings["last_day"] = settings.pop("days")
    settings["mo"] = [json.loads(pair) for pair in settings.get("mo", ())]
    if corners := settings.get("area"):
        settings["area"] = Bounds(*corners[0], *corners[1])
    filter_id = save_filter(current_workspace(), place["dataset"], settings)
    found = Exploration.of(current_workspace(), place["version"], filter_id)
    return filter_id, _count(found), _points_url(place["version"], filter_id)


@callback(
    Output("incidents-table", "getRowsResponse"),
    Input("incidents-table", "getRowsRequest"),
    State("incidents-filter", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def send_rows(request: dict[str, Any], filter_id: str, place: dict[str, str]) -> Any:
    """The block of rows that the table has scrolled to."""
    if not request:
        return no_update
    found = Exploration.of(current_workspace(), place["version"], filter_id)
    sort: dict[str, str] = next(iter(request["sortModel"]), {})
    rows = found.page(request["startRow"], request["endRow"], sort.get("colId"), sort.get("sort") == "desc")
    return {"rowData": rows, "rowCount": len(found.rows)}


@callback(Output("incidents-card", "children"), Input("incidents-opened", "data"), _PAGE, role=Role.ANALYST)
def show_incident(incident_id: str | None, place: dict[str, str]) -> Component | None:
    """The incident that was clicked, on the map or in the table."""
    if not incident_id:
        return None
    workspace = current_workspace()
    selection = save_selection(workspace, place["dataset"], {"incident_ids": [incident_id]})
    href = link("/series", dataset=place["dataset"], selection=selection, tab="similar")
    actions = (
        dcc.Link("Find similar", href=href, className="button small"),
        html.Button("Close", className="button small close-card"),
    )
    return incident_card(Exploration.of(workspace, place["version"], EVERYTHING).incidents, incident_id, *actions)


@callback(
    [Input(button, "n_clicks") for button in _ONWARD],
    State("incidents-ticked", "data"),
    State("incidents-filter", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def send_onward(*values: Any) -> None:
    """Open another page on the ticked incidents or, with none ticked, on all that match."""
    ticked, filter_id, place = values[-3:]
    workspace = current_workspace()
    ids = ticked or Exploration.of(workspace, place["version"], filter_id).column("incident_id").tolist()
    if not ids:
        raise InputError("No incident matches these filters; widen them first.")
    path, settings = _ONWARD[ctx.triggered_id](save_selection(workspace, place["dataset"], {"incident_ids": ids}))
    navigate(link(path, dataset=place["dataset"], **settings))


keep_in_url(filter=Input("incidents-filter", "data"))
clientside_callback(
    ClientsideFunction("explorer", "refresh"),
    Output("incidents-csv", "href"),
    Output("incidents-xlsx", "href"),
    Input("incidents-filter", "data"),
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
    ClientsideFunction("explorer", "tick"),
    Output("incidents-ticked", "data"),
    Output("incidents-ticked-count", "children"),
    Output("incidents-similar", "disabled"),
    Output("incidents-check", "disabled"),
    Input("incidents-table", "selectedRows"),
    prevent_initial_call=True,
)
clientside_callback(
    ClientsideFunction("explorer", "open"),
    Output("incidents-opened", "data"),
    Input("incidents-table", "cellClicked"),
    Input("incidents-points", "clickData"),
    prevent_initial_call=True,
)
