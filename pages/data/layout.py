"""Did my file load correctly?"""

from dash import html, register_page
from dash.development.base_component import Component

from components.panels import empty_state, page_heading, panel
from components.routing import PageRequest
from components.server.access import Role
from components.upload import upload_box
from pages.data.dataset import dataset_panels
from pages.data.layers_panel import layers_panel
from pages.data.review import IMPORT, PREVIEW, waiting_upload
from pages.data.review_form import review_form

_HINT = (
    "or drop it here: CSV, Excel, Parquet, JSON, GeoJSON, GeoPackage or a zipped shapefile, with dates and coordinates."
)


def layout(request: PageRequest) -> Component:
    """The upload, then either the file under review or the dataset as it stands."""
    nothing = panel("Incidents", empty_state("No dataset is open. Load an export from your records system above."))
    current = dataset_panels(request.version) if request.version else nothing
    parts = [
        upload_box("data-upload", "Load an incident export", _HINT),
        waiting_upload(),
        PREVIEW.panel(),
        IMPORT.panel(),
        html.Div(review_form(), id="data-review", hidden=True),
        html.Div(html.Div([current, layers_panel()], className="columns data-dataset"), id="data-dataset"),
    ]
    return html.Div(
        [
            page_heading("Data", "Did my file load correctly, and what will it change?"),
            html.Div(parts, className="stack data-page"),
        ]
    )


register_page(__name__, "/data", order=1, name="Data", layout=layout, role=Role.ANALYST)
