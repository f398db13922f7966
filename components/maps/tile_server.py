"""The switch that lets maps use a tile server."""

import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, dcc, html, no_update, set_props
from dash.development.base_component import Component

from components.server.access import Role, audit, callback, current_user, read_only
from core.casework.basemaps import OPENSTREETMAP, set_tile_server, tile_server
from core.errors import InputError
from core.storage.workspace import current_workspace


def tile_server_control() -> Component:
    """It holds for the whole workspace, so only an administrator may change it."""
    template = tile_server(current_workspace())
    locked = read_only() or not current_user().may(Role.ADMINISTRATOR)
    warning = "That server learns which area everyone here looks at, though never the incidents."
    return html.Div(
        [
            dmc.Switch(
                id="tile-server-on",
                label="Use an online basemap",
                description=f"{warning} An administrator can change this." if locked else warning,
                checked=bool(template),
                disabled=locked,
            ),
            dmc.TextInput(
                id="tile-server-address",
                label="Tile server (OpenStreetMap, or your agency's)",
                value=template or OPENSTREETMAP,
                disabled=locked or bool(template),
                size="xs",
                maw=420,
            ),
            dcc.Store("tile-server-saved"),
        ],
        className="stack",
    )


@callback(
    Output("tile-server-saved", "data"),
    Input("tile-server-on", "checked"),
    State("tile-server-address", "value"),
    role=Role.ADMINISTRATOR,
    writes=True,
)
def switch_tile_server(is_on: bool, template: str) -> bool:
    if is_on == bool(tile_server(current_workspace())):
        return no_update
    try:
        set_tile_server(current_workspace(), template if is_on else "")
    except InputError:
        set_props("tile-server-on", {"checked": False})
        raise
    audit("edit", what="tile server", on=is_on)
    return is_on


# The browser reads which hosts it may contact only when it loads the page.
clientside_callback("() => { location.reload(); }", Input("tile-server-saved", "data"), prevent_initial_call=True)
