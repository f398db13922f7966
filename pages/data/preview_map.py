"""Where a file's incidents fall, before it is imported."""

import dash_leaflet as dl
import numpy as np
from dash import html
from dash.development.base_component import Component

from components.maps.base import base_map
from core.geography.bounds import Bounds, unwrapped


def preview_map(points: list[list[float]], zone: str | None) -> Component:
    """A sample of the places. Their position is also put in words, since there may be no basemap to check it by."""
    latitudes, longitudes = np.array(points).T
    bounds = Bounds.around(latitudes, longitudes, margin=0.05, trim=0.005)
    north, east = bounds.centre
    geometry = {"type": "MultiPoint", "coordinates": np.c_[unwrapped(longitudes, east), latitudes].tolist()}
    dots = dl.GeoJSON(data={"type": "Feature", "geometry": geometry}, pointToLayer={"variable": "throughline.dot"})
    where = f"Around {abs(north):.2f}°{'NS'[north < 0]}, {abs(east):.2f}°{'EW'[east < 0]}"
    caption = html.P(f"{where}, {f'in the {zone} time zone' if zone else 'which is at sea'}.", className="soft")
    # The key makes a corrected preview a new map, fitted to its own points.
    return html.Div([base_map("data-preview", bounds, dots, height=200), caption], key=str(bounds))
