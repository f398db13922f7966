"""The bar on top of every page: where you are, which dataset, which units."""

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.icons import icon
from components.routing import PAGES, link, navigate
from components.server.access import Role, callback, current_user, read_only
from components.server.account_menu import account_menu
from core.casework.datasets.datasets import Version
from core.casework.preferences import set_units, units_of
from core.storage.workspace import current_workspace
from core.units import Units

NAVIGATION = ("/", "/data", "/incidents", "/series", "/map", "/evaluation", "/briefing", "/studies", "/admin")


def header(path: str, datasets: list[Version], version: Version | None) -> Component:
    """Only what the user's role may open is listed."""
    user = current_user()
    dataset_id = version.dataset_id if version else None
    links = [
        dcc.Link(page.title, href=link(page.path, dataset=dataset_id), className="here" if page.path == path else "")
        for page in map(PAGES.get, NAVIGATION)
        if page and user.may(page.role)
    ]
    tools = [*_dataset_picker(datasets, version), _units_picker()] if user.may(Role.ANALYST) else []
    colours = dmc.ColorSchemeToggle(
        lightIcon=icon("sun"), darkIcon=icon("moon"), color="gray", **{"aria-label": "Switch between light and dark"}
    )
    return html.Header(
        [
            html.Span([html.Img(src="/assets/logo.svg", alt=""), "Throughline"], className="brand"),
            html.Nav(links, **{"aria-label": "Pages"}),
            html.Div([*tools, colours, account_menu()], className="row actions"),
        ],
        className="header",
    )


def _dataset_picker(datasets: list[Version], version: Version | None) -> list[Component]:
    if version is None:
        return []
    picker = dmc.Select(
        id="dataset",
        data=[{"value": each.dataset_id, "label": each.name} for each in datasets],
        value=version.dataset_id,
        allowDeselect=False,
        size="xs",
        w=190,
        **{"aria-label": "Dataset"},
    )
    return [html.Span("Fictional data", className="tag caution"), picker] if version.fictional else [picker]


def _units_picker() -> Component:
    return dmc.SegmentedControl(
        id="units",
        data=[units.value for units in Units],
        value=units_of(current_workspace()).value,
        size="xs",
        disabled=read_only(),
        **{"aria-label": "Units of distance"},
    )


clientside_callback(
    ClientsideFunction("address", "chooseDataset"), Input("dataset", "value"), prevent_initial_call=True
)


@callback(Input("units", "value"), role=Role.ANALYST, writes=True, prevent_initial_call=True)
def change_units(units: str) -> None:
    """Remember the units and draw the page in them."""
    set_units(current_workspace(), Units(units))
    navigate()
