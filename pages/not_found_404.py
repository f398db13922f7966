"""What Dash shows at an address that no page has."""

from dash import html, register_page

from components.panels import failed_state, page_heading
from components.server.access import Role

_CONTENT = html.Div([page_heading("Not found", ""), failed_state("No page has this address; choose one above.")])
register_page(__name__, "/not-found-404", name="Not found", layout=lambda _: _CONTENT, role=Role.VIEWER)
