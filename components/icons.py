"""Line icons from assets/icons, drawn in the colour of the text around them."""

from dash import html
from dash.development.base_component import Component


def icon(name: str) -> Component:
    """The icon in `assets/icons/<name>.svg`."""
    return html.Span(className="icon", style={"maskImage": f"url(/assets/icons/{name}.svg)"})
