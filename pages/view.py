"""What exactly did the analyst see?"""

from dash import html
from dash.development.base_component import Component

from components.panels import page_heading
from components.reports.snapshot_view import snapshot_view
from components.routing import PageRequest, page
from components.server.access import Role, audit
from core.casework.sharing.views import open_view
from core.storage.workspace import current_workspace
from core.words import day


@page("/view", "Shared view", Role.VIEWER)
def layout(request: PageRequest) -> Component:
    """The view that the address names, as it was when it was shared."""
    view, snapshot = open_view(current_workspace(), request.tail)
    audit("view", view=view.id, dataset=view.dataset_id)
    by = f" by {view.created_by}" if view.created_by else ""
    heading = page_heading(view.title, f"Shared{by} on {day(view.created_at)}; later changes do not show here.")
    note = html.P(view.note, className="prose") if view.note else None
    return html.Div([heading, html.Div([note, snapshot_view(snapshot)], className="stack")])
