"""The frame around every page."""

from functools import partial
from typing import Any

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, clientside_callback, dcc, html, page_container, page_registry
from dash.development.base_component import Component

from components.header import header
from components.panels import empty_state, failed_state, page_heading
from components.routing import PageRequest
from components.server.access import audit, current_user
from core.casework.datasets.datasets import list_datasets
from core.errors import InputError
from core.storage.workspace import current_workspace

VISIT = {"visit": Input("visit", "data")}
"""Counts every arrival, so that Dash draws a page again even if it last saw the same address."""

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
            dcc.Store(id="visit"),
            dcc.Store(id="destination"),
            html.Div(page_container, id="screen"),
            dmc.NotificationContainer(id="notifications", zIndex=1300),
        ],
        theme=_THEME,
        defaultColorScheme="auto",
    )


clientside_callback(ClientsideFunction("address", "go"), Input("destination", "data"), prevent_initial_call=True)


def frame_pages() -> None:
    """Put every registered page behind its `role` and under the header. One with no role is open to nobody.

    Its layout is called with a `PageRequest`. It may also be `bare`, with no header, or say that it `needs_dataset`.
    """
    for page in page_registry.values():
        page.update(layout=partial(_framed, page), title=f"{page['name']} · Throughline")


def _framed(page: dict[str, Any], /, visit: object = None, **settings: str | list[str]) -> Component:
    if page["path"] == "/" and not current_user().may(page["role"]):
        page = next(each for each in page_registry.values() if each["path"] == "/studies")
    query = {name: value if isinstance(value, str) else value[-1] for name, value in settings.items() if value}
    datasets = list_datasets(current_workspace())
    version = next((each for each in datasets if query.get("dataset") in (None, each.dataset_id)), None)
    try:
        content, bare = _content(page, PageRequest(query, version)), page.get("bare")
    except InputError as error:
        content, bare = html.Div([page_heading("This page cannot be shown", ""), failed_state(str(error))]), False
    top = [] if bare else [header(page["path"], datasets, version)]
    # A fresh key, so that no control or map keeps the state of the previous visit.
    return html.Div([*top, html.Main(content, className="bare" if bare else "page", key=str(visit))])


def _content(page: dict[str, Any], request: PageRequest) -> Component:
    if "role" not in page or not current_user().may(page["role"]):
        raise InputError("Your account may not open this page; ask an administrator if you need it.")
    if page.get("needs_dataset") and request.version is None:
        gone = "dataset" in request.query
        words = "The dataset in this link has been deleted." if gone else "There are no incidents here yet."
        load = dcc.Link("Load or choose an incident export", href="/data")
        return html.Div([page_heading(page["name"], ""), empty_state(words, load)])
    audit("view", page=page["path"], dataset=request.version.dataset_id if request.version else None)
    return page["supplied_layout"](request)
