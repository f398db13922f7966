"""The list of case studies and, for analysts, of shared views."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, dcc, html, register_page
from dash.development.base_component import Component

from components.markup import markup
from components.panels import page_heading
from components.routing import PageRequest, link, navigate
from components.server.access import Role, audit, callback, current_user, notify, read_only
from components.upload import upload_box
from core.casework.sharing import views
from core.casework.sharing.studies import Study, add_bundle, list_studies, save_study
from core.reports.bundle import read_bundle
from core.storage.uploads import read_once
from core.storage.workspace import current_workspace

VIEWS_PER_PAGE = 100


def layout(request: PageRequest) -> Component:
    """Every study. A viewer reaches a lone view only by its link."""
    workspace, may_edit = current_workspace(), current_user().may(Role.ANALYST) and not read_only()
    shared = views.list_views(workspace) if may_edit else []
    start = max(int(request.number("from") or 0), 0)
    older = start + VIEWS_PER_PAGE
    actions = [
        upload_box("studies-upload", "Import a bundle"),
        dmc.Button("New case study", id="studies-new", size="xs"),
    ]
    return html.Div(
        [
            page_heading("Case studies", "What did an analyst find, step by step?", *(actions if may_edit else ())),
            markup(
                "studies/studies.html",
                studies=list_studies(workspace),
                may_edit=may_edit,
                views=shared[start:older],
                older=older if shared[older:] else None,
            ),
            dcc.Store(id="studies-revoke"),
            dcc.Store(id="studies-delete-view"),
        ]
    )


register_page(__name__, "/studies", order=7, name="Case studies", layout=layout, role=Role.VIEWER)


@callback(Input("studies-new", "n_clicks"), role=Role.ANALYST, writes=True)
def start_study(_: int) -> None:
    study = save_study(current_workspace(), Study("Untitled case study", created_by=current_user().name))
    audit("edit", what="case study", study=study.id)
    navigate(link(f"/study/{study.id}", edit="true"))


@callback(Input("studies-upload", "data"), role=Role.ANALYST, writes=True)
def import_bundle(upload: dict[str, str]) -> None:
    """Add the study in an uploaded bundle and open it."""
    workspace = current_workspace()
    study = add_bundle(workspace, read_once(workspace, upload["id"], read_bundle), current_user().name)
    audit("import", what="case study", study=study.id, views=len(study.steps))
    navigate(f"/study/{study.id}")


@callback(Input("studies-revoke", "data"), role=Role.ANALYST, writes=True)
def revoke_view(press: dict[str, Any]) -> None:
    views.revoke(current_workspace(), press["value"])
    audit("edit", what="link revoked", view=press["value"])
    notify("The link no longer works.")
    navigate()


@callback(Input("studies-delete-view", "data"), role=Role.ANALYST, writes=True)
def delete_view(press: dict[str, Any]) -> None:
    """Remove a view whose link has ended."""
    views.delete_views(current_workspace(), [press["value"]])
    audit("delete", what="view", view=press["value"])
    navigate()
