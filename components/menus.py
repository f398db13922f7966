"""A button that opens a short list of buttons or links."""

from collections.abc import Sequence

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

from components.icons import icon


def menu(label: str, icon_name: str, items: Sequence[Component]) -> Component:
    """Mantine's own menu puts its roles on a wrapper, where screen readers may not have them."""
    button = dmc.Button(label, leftSection=icon(icon_name), variant="default", size="xs")
    dropdown = dmc.PopoverDropdown(html.Div(list(items), className="stack"))
    return dmc.Popover(
        [dmc.PopoverTarget(button), dropdown], withRoles=False, trapFocus=True, returnFocus=True, shadow="md"
    )
