"""Icons, menus, and the choices of a select."""

from collections.abc import Iterable, Mapping, Sequence

import dash_mantine_components as dmc
from dash import html
from dash.development.base_component import Component

EVERY_WORD = {"function": "everyWord"}
"""A searchable select's `filter`: the typed words in any order, whatever their punctuation."""


def icon(name: str) -> Component:
    """The icon in `assets/icons/<name>.svg`."""
    return html.Span(className="icon", style={"maskImage": f"url(/assets/icons/{name}.svg)"})


def menu(label: str, icon_name: str, items: Sequence[Component]) -> Component:
    """Mantine's own menu puts its roles on a wrapper, where screen readers may not have them."""
    button = dmc.Button(label, leftSection=icon(icon_name), variant="default", size="xs")
    dropdown = dmc.PopoverDropdown(html.Div(list(items), className="stack"))
    return dmc.Popover(
        [dmc.PopoverTarget(button), dropdown], withRoles=False, trapFocus=True, returnFocus=True, shadow="md"
    )


def options_of(labels: Mapping[str, str]) -> list[dict[str, str]]:
    """Each value with its label, in the form that Mantine takes."""
    return [{"value": value, "label": label} for value, label in labels.items()]


def offence_options(counts: Iterable[tuple[str, int]]) -> list[dict[str, str]]:
    return [{"value": offence, "label": f"{offence} ({count:,})"} for offence, count in counts]
