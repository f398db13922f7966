"""Did my file load correctly?"""

from dash import html
from dash.development.base_component import Component

from components.data.review_form import review_form
from components.data.upload import upload_box
from components.maps.layers_panel import layers_panel
from components.panels import empty_state, page_heading, panel
from components.routing import PageRequest, page
from components.server.access import Role
from pages.data.held import dataset_panels
from pages.data.review import IMPORT, PREVIEW

_HINT = "or drop it here: CSV, Excel, Parquet, GeoJSON, GeoPackage or a zipped shapefile, with dates and coordinates."


@page("/data", "Data", Role.ANALYST)
def layout(request: PageRequest) -> Component:
    """The upload, then either the file under review or the dataset as it stands."""
    nothing = panel("Incidents", empty_state("No dataset is open. Load an export from your records system above."))
    held = dataset_panels(request.version) if request.version else nothing
    parts = [
        upload_box("data-upload", "Load an incident export", _HINT),
        PREVIEW.panel(),
        IMPORT.panel(),
        html.Div(review_form(), id="data-review", hidden=True),
        html.Div(html.Div([held, layers_panel()], className="columns data-held"), id="data-held"),
    ]
    return html.Div([page_heading("Data", "Did my file load correctly?"), html.Div(parts, className="stack data-page")])
