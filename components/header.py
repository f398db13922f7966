"""The bar on top of every page: where you are, which dataset, which units."""

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, clientside_callback, dcc, html, page_registry
from dash.development.base_component import Component

from components.controls import icon, menu
from components.routing import link, navigate
from components.server.access import Role, callback, current_user, read_only
from components.server.sign_in import PASSWORD_PATH, SIGN_OUT_PATH
from core.casework.datasets.datasets import Version
from core.storage.workspace import current_workspace
from core.units import Units

_LONGEST_LABEL = 14


def header(path: str, datasets: list[Version], version: Version | None) -> Component:
    """It lists the pages that have an `order`, and that the user's role may open."""
    user = current_user()
    dataset_id = version.dataset_id if version else None
    links = [
        dcc.Link(page["name"], href=link(page["path"], dataset=dataset_id), className="here" * (page["path"] == path))
        for page in page_registry.values()
        if page["order"] is not None and "role" in page and user.may(page["role"])
    ]
    tools = [*_dataset_picker(datasets, version), _units_picker()] if user.may(Role.ANALYST) else []
    colours = dmc.ColorSchemeToggle(
        lightIcon=icon("sun"), darkIcon=icon("moon"), color="gray", **{"aria-label": "Switch between light and dark"}
    )
    return html.Header(
        [
            html.Span([html.Img(src="/assets/logo.svg", alt=""), "Throughline"], className="brand"),
            html.Nav(links, **{"aria-label": "Pages"}),
            html.Div([*tools, colours, _account_menu()], className="row actions"),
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
        value=current_workspace().units.value,
        size="xs",
        disabled=read_only(),
        **{"aria-label": "Units of distance"},
    )


clientside_callback(
    ClientsideFunction("address", "chooseDataset"), Input("dataset", "value"), prevent_initial_call=True
)


@callback(Input("units", "value"), role=Role.ANALYST, writes=True)
def change_units(units: str) -> None:
    """Remember the units and draw the page in them."""
    current_workspace().set_setting("units", Units(units).value)
    navigate()


def _account_menu() -> Component | None:
    """Their name, with Change password and Sign out; nothing where there is no sign-in."""
    user = current_user()
    if not user.id:
        return None
    sign_out = dmc.Button("Sign out", variant="default", size="xs", fullWidth=True, buttonProps={"type": "submit"})
    items = [
        html.Span(f"Signed in as {user.role.label}", className="soft"),
        html.A("Change password", href=PASSWORD_PATH),
        html.Form(sign_out, action=SIGN_OUT_PATH, method="POST"),
    ]
    label = user.name if len(user.name) <= _LONGEST_LABEL else f"{user.name[: _LONGEST_LABEL - 1]}…"
    return html.Div(menu(label, "person", items), id="account", title=user.name)
