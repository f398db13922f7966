"""The "Share view" and "Bulletin" buttons, for any page that can say what it is showing."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import State, html
from dash.development.base_component import Component

from components.icons import icon
from components.reports.bulletin_dialog import register_bulletin_dialog
from components.reports.share_dialog import register_share_dialog
from components.server.access import read_only
from core.reports.snapshot import Position, Snapshot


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
    name: str, states: Sequence[State], snapshot_of: Callable[..., Snapshot], map_id: str | None = None
) -> None:
    """Make the buttons work. `snapshot_of` takes the values of `states`; the map's position is added to its result."""

    def with_position(center: Any, zoom: float | None, *values: Any) -> Snapshot:
        snapshot = snapshot_of(*values)
        if center is None or zoom is None:
            return snapshot
        # Leaflet reports a centre as an object, and leaves the pair that it was given until the map moves.
        latitude, longitude = (center["lat"], center["lng"]) if isinstance(center, dict) else center
        return replace(snapshot, position=Position((latitude, longitude), zoom))

    if map_id:
        position = [State(map_id, prop, allow_optional=True) for prop in ("center", "zoom")]
        register_share_dialog(name, [*position, *states], with_position)
    else:
        register_share_dialog(name, states, snapshot_of)
    register_bulletin_dialog(name, states, snapshot_of)
