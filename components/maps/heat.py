"""A painted profile on a map, with its legend."""

from collections.abc import Sequence

import dash_leaflet as dl
from dash.development.base_component import Component

from components.markup import markup
from core.profiling.heat import Heat
from core.storage.workspace import current_workspace


def heat_overlay(heat: Heat) -> list[Component]:
    """The picture and the regions' outlines: solid for the innermost, dashed for the rest."""
    picture = dl.ImageOverlay(
        url=f"data:image/png;base64,{heat.png}", bounds=heat.bounds.corners, alt=heat.title, className="heat"
    )
    outlines = (
        dl.Polyline(positions=outline.rings, interactive=False, className=f"region {'outer' if position else 'inner'}")
        for position, outline in enumerate(heat.outlines)
    )
    return [picture, *outlines]


def heat_legend(heat: Heat, marks: Sequence[tuple[str, str]] = (), model: str = "") -> Component:
    """What the colours and outlines mean. `marks` are further symbols, each a CSS class and its words."""
    return markup("heat_legend.html", heat=heat, marks=marks, model=model, units=current_workspace().units)
