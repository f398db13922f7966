"""The "Share view" and "Bulletin" buttons, for any page that can say what it is showing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, html
from dash.development.base_component import Component

from components.controls import icon
from components.reports.bulletin_dialog import bulletin_form, register_bulletin_dialog
from components.reports.share_dialog import register_share_dialog, share_form
from components.server.access import Role, callback, read_only
from components.waiting import after_search
from core.casework.sharing.publishing import OnScreen
from core.reports.snapshot import Position


def report_actions(name: str) -> Component:
    """The two buttons. Their dialogs are filled only when opened."""
    small = {"variant": "default", "size": "xs"}
    return html.Div(
        [
            dmc.Button("Share view", id=f"{name}-share", leftSection=icon("share"), disabled=read_only(), **small),
            dmc.Button("Bulletin", id=f"{name}-bulletin", leftSection=icon("document"), **small),
            dmc.Modal(id=f"{name}-share-dialog", title="Share this view", closeOnClickOutside=False),
            dmc.Modal(id=f"{name}-bulletin-dialog", title="Bulletin", size=980, closeOnClickOutside=False, yOffset=16),
        ],
        className="row",
    )


def register_report_actions(
    name: str, states: Sequence[State], on_screen: Callable[..., OnScreen], map_id: str | None = None
) -> None:
    """Make the buttons work. `on_screen` takes the values of `states`; the map's position is added to its result."""

    def with_position(center: Any, zoom: float | None, *values: Any) -> OnScreen:
        shown = on_screen(*values)
        if center is None or zoom is None:
            return shown
        # Leaflet reports a centre as an object, and leaves the pair that it was given until the map moves.
        latitude, longitude = (center["lat"], center["lng"]) if isinstance(center, dict) else center
        return replace(shown, snapshot=replace(shown.snapshot, position=Position((latitude, longitude), zoom)))

    if map_id:
        position = [State(map_id, prop, allow_optional=True) for prop in ("center", "zoom")]
        register_share_dialog(f"{name}-share", [*position, *states], with_position)
    else:
        register_share_dialog(f"{name}-share", states, on_screen)
    register_bulletin_dialog(f"{name}-bulletin", states, on_screen)
    for button, form in ((f"{name}-share", share_form), (f"{name}-bulletin", bulletin_form)):
        _open_on_click(button, form, states, on_screen)


def _open_on_click(
    button: str, form: Callable[[str, OnScreen], Component], states: Sequence[State], on_screen: Callable[..., OnScreen]
) -> None:
    filled = after_search(f"{button}-search", lambda *values: form(button, on_screen(*values)))

    @callback(
        Output(f"{button}-dialog", "children"),
        Output(f"{button}-dialog", "opened"),
        Input(button, "n_clicks"),
        *states,
        role=Role.ANALYST,
        running=[(Output(button, "loading"), True, False)],
    )
    def open_dialog(_: int, *values: Any) -> tuple[Component, bool]:
        return filled(*values), True
