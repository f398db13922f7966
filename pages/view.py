"""What exactly did the analyst see?"""

from dash import html, register_page
from dash.development.base_component import Component

from components.panels import page_heading
from components.reports.snapshot_view import snapshot_view
from components.routing import PageRequest
from components.server.access import Role, audit
from core.casework.sharing.views import open_view
from core.storage.workspace import current_workspace
from core.words import day


def layout(request: PageRequest) -> Component:
    """The view that the address names, as it was when it was shared."""
    view, snapshot = open_view(current_workspace(), request.text("id"))
    audit("view", view=view.id, dataset=view.dataset_id)
    by = f" by {view.created_by}" if view.created_by else ""
    heading = page_heading(view.title, f"Shared{by} on {day(view.created_at)}; later changes do not show here.")
    note = html.P(view.note, className="prose") if view.note else None
    return html.Div([heading, html.Div([note, snapshot_view(snapshot)], className="stack")])


register_page(__name__, "/view", path_template="/view/<id>", name="Shared view", layout=layout, role=Role.VIEWER)
