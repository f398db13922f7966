"""The frame around every page, and the one callback that fills it."""

from typing import Any
from urllib.parse import parse_qsl

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.header import header
from components.panels import empty_state, failed_state, page_heading
from components.routing import PAGES, Page, PageRequest
from components.server.access import Role, audit, callback, current_user
from core.casework.datasets.datasets import list_datasets
from core.errors import InputError
from core.storage.workspace import current_workspace

_BLUES = ["#edf4fc", "#d9e7f6", "#b0cdee", "#8bc0f2", "#5d99d8", "#3d80c6", "#2369ad", "#14508c", "#104274", "#0c345c"]
_SLATES = ["#e5eaf1", "#c3ccd9", "#a2aebf", "#7d8a9d", "#3f4b5c", "#313b49", "#242d39", "#1b222c", "#161c24", "#12171e"]
_THEME = {
    "colors": {"brand": _BLUES, "dark": _SLATES},
    "primaryColor": "brand",
    "primaryShade": {"light": 7, "dark": 6},
    "defaultRadius": 6,
    "fontFamily": "var(--font)",
    "respectReducedMotion": True,
    # Leaflet's controls sit at 1000.
    "components": {name: {"defaultProps": {"zIndex": 1100}} for name in ("Modal", "Drawer")}
    | {name: {"defaultProps": {"zIndex": 1200}} for name in ("Popover", "Menu", "Tooltip")}
    | {"CloseButton": {"defaultProps": {"aria-label": "Close"}}},
}


def shell() -> Component:
    """What the browser loads once. It holds no case data."""
    return dmc.MantineProvider(
        [
            dcc.Store(id="address"),
            dcc.Store(id="destination"),
            dcc.Store(id="title"),
            html.Div(id="turning-page", hidden=True),
            html.Div(id="screen"),
            dmc.NotificationContainer(id="notifications", zIndex=1300),
        ],
        id="shell",
        theme=_THEME,
        defaultColorScheme="auto",
    )


clientside_callback(ClientsideFunction("address", "here"), Output("address", "data"), Input("shell", "id"))
clientside_callback(ClientsideFunction("address", "go"), Input("destination", "data"), prevent_initial_call=True)
clientside_callback(ClientsideFunction("address", "setTitle"), Input("title", "data"), prevent_initial_call=True)


@callback(
    Output("screen", "children"),
    Output("title", "data"),
    Input("address", "data"),
    role=Role.VIEWER,
    running=[(Output("turning-page", "hidden"), False, True)],
    prevent_initial_call=True,
)
def show_page(address: dict[str, Any]) -> tuple[Component, str]:
    """Draw the page at this address for whoever may see it."""
    name, _, tail = address["path"].strip("/").partition("/")
    if not name and not current_user().may(Role.ANALYST):
        name = "studies"
    page = PAGES.get(f"/{name}")
    query = dict(parse_qsl(address["search"].lstrip("?")))
    datasets = list_datasets(current_workspace())
    wanted = query.get("dataset")
    version = next((each for each in datasets if wanted in (None, each.dataset_id)), None)
    try:
        content, bare = _content(page, PageRequest(query, version, tail)), page is not None and page.bare
    except InputError as error:
        content, bare = html.Div([page_heading("This page cannot be shown", ""), failed_state(str(error))]), False
    top = [] if bare else [header(f"/{name}", datasets, version)]
    # A fresh key, so that no control or map keeps the state of the previous visit.
    main = html.Main(content, className="bare" if bare else "page", key=str(address["visit"]))
    return html.Div([*top, main]), f"{page.title} · Throughline" if page else "Throughline"


def _content(page: Page | None, request: PageRequest) -> Component:
    if page is None:
        raise InputError("There is no page at this address; choose one above.")
    if not current_user().may(page.role):
        raise InputError("Your account may not open this page; ask an administrator if you need it.")
    if page.needs_dataset and request.version is None:
        gone = "dataset" in request.query
        words = "The dataset in this link has been deleted." if gone else "There are no incidents here yet."
        load = dcc.Link("Load or choose an incident export", href="/data")
        return html.Div([page_heading(page.title, ""), empty_state(words, load)])
    audit("view", page=page.path, dataset=request.version.dataset_id if request.version else None)
    return page.layout(request)
