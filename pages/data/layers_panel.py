"""The panel where map layers are added and removed."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, dcc, html
from dash.development.base_component import Component

from components.controls import options_of
from components.maps.tile_server import tile_server_control
from components.markup import markup
from components.panels import panel
from components.server.access import Role, audit, callback, current_user, notify, read_only
from components.server.jobs import Job
from components.upload import upload_box
from core.casework.layers import import_layer, list_layers, remove_layer
from core.storage.workspace import current_workspace

KINDS = {
    "streets": "Streets",
    "transit": "Transit lines or stations",
    "population": "Population",
    "water": "Water",
    "parks": "Parks and other empty ground",
    "districts": "Districts",
}
IMPORT = Job("layer", import_layer, role=Role.ANALYST, writes=True)


def layers_panel() -> Component:
    """The workspace's layers, a form to add one, and the tile server."""
    form = [
        dmc.Select(
            id="layer-kind", label="Kind of layer", data=options_of(KINDS), value="streets", allowDeselect=False
        ),
        upload_box("layer-upload", "Choose a layer file"),
    ]
    options = [
        dmc.TextInput(id="layer-field", label="Column of residents or names", size="xs"),
        dmc.TextInput(id="layer-crs", label="Coordinate system", placeholder="EPSG:26910", size="xs"),
        dmc.TextInput(id="layer-table", label="Layer in the file", size="xs"),
        dmc.Button("Read the file again", id="layer-retry", variant="default", size="xs", disabled=read_only()),
    ]
    return panel(
        "Map layers",
        html.P(
            "Streets become the basemap and give real distances. Population and water sharpen a profile. "
            "Load GeoJSON, a GeoPackage, a zipped shapefile or, for streets, an OpenStreetMap extract.",
            className="soft",
        ),
        html.Div(_listing(), id="layer-list"),
        html.Div(form, className="row form-row"),
        html.Details([html.Summary("If the file does not say"), html.Div(options, className="row form-row")]),
        IMPORT.panel(),
        dcc.Store("layer-to-remove"),
        tile_server_control(),
        term="each is used only where it lies",
    )


def _listing() -> Component:
    return markup("data/layers.html", layers=list_layers(current_workspace()), kinds=KINDS, locked=read_only())


@callback(
    Input("layer-upload", "data"),
    Input("layer-retry", "n_clicks"),
    *(State(f"layer-{name}", "value") for name in ("kind", "field", "crs", "table")),
    role=Role.ANALYST,
    writes=True,
)
def start_import(upload: dict[str, str] | None, _: int, kind: str, *options: str | None) -> None:
    """Read the uploaded file in the background."""
    if upload is None or kind not in KINDS:
        notify("Choose a layer file first.", colour="red")
        return
    field, crs, table = ((option or "").strip() or None for option in options)
    IMPORT.start(upload_id=upload["id"], kind=kind, field=field, crs=crs, table=table, user=current_user().name)


@callback(Output("layer-list", "children"), Input(IMPORT.result_id, "data"), role=Role.ANALYST)
def show_imported(layer_id: str) -> Component:
    audit("import", what="layer", layer=layer_id)
    notify("The layer is added.")
    return _listing()


@callback(
    Output("layer-list", "children", allow_duplicate=True),
    Input("layer-to-remove", "data"),
    role=Role.ANALYST,
    writes=True,
)
def remove(pressed: dict[str, Any]) -> Component:
    remove_layer(current_workspace(), pressed["value"])
    audit("delete", what="layer", layer=pressed["value"])
    return _listing()
