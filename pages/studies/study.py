"""One case study, a view at a time, and its exports."""

import io

import flask
from dash import dcc, html, register_page
from dash.development.base_component import Component

from components.markup import markup
from components.panels import empty_state, failed_state, page_heading
from components.reports.snapshot_view import snapshot_view
from components.routing import PageRequest, link
from components.server.access import Role, audit, current_user, read_only, route
from core.casework.sharing.publishing import ExportKind, export_study
from core.casework.sharing.studies import Step, Study, get_study
from core.casework.sharing.views import list_views, open_view
from core.errors import InputError
from core.reports.redaction import SQUARE_M
from core.storage.workspace import current_workspace
from pages.studies.editor import study_editor


def layout(request: PageRequest) -> Component:
    """The study that the address names, at the step that it names."""
    study = get_study(current_workspace(), request.text("id"))
    is_analyst = current_user().may(Role.ANALYST)
    if request.flag("edit") and is_analyst and not read_only():
        return study_editor(study)
    audit("view", study=study.id)
    actions = (
        [markup("studies/study_export.html", study=study, square_m=SQUARE_M)] if is_analyst and study.steps else []
    )
    if is_analyst and not read_only():
        actions.append(dcc.Link("Edit", href=link(f"/study/{study.id}", edit="true"), className="button"))
    content = [html.P(study.summary, className="prose")] if study.summary else []
    if study.steps:
        number = min(max(int(request.number("step") or 1), 1), len(study.steps))
        content += [_steps(study, number), *_step(study.steps[number - 1])]
    else:
        content.append(empty_state("This case study has no views yet."))
    return html.Div([page_heading(study.title, "", *actions), html.Div(content, className="stack")])


register_page(__name__, "/study", path_template="/study/<id>", name="Case study", layout=layout, role=Role.VIEWER)


def _steps(study: Study, shown: int) -> Component:
    views = list_views(current_workspace(), [step.view_id for step in study.steps])
    titles = {view.id: view.title for view in views if view.is_open}
    links = [
        dcc.Link(
            f"{number}. {titles.get(step.view_id, 'No longer shared')}",
            href=link(f"/study/{study.id}", step=number),
            className="button primary" if number == shown else "button",
        )
        for number, step in enumerate(study.steps, 1)
    ]
    return html.Nav(links, className="row study-steps", **{"aria-label": "Steps"})


def _step(step: Step) -> list[Component]:
    try:
        view, snapshot = open_view(current_workspace(), step.view_id)
    except InputError as error:
        return [failed_state(str(error))]
    audit("view", view=view.id, dataset=view.dataset_id)
    prose = [html.P(text, className="prose") for text in (step.commentary, view.note) if text]
    return [*([html.Div(prose, className="panel")] if prose else []), snapshot_view(snapshot)]


@route("/download/study/<study_id>", role=Role.ANALYST)
def download(study_id: str) -> flask.Response:
    workspace, in_full = current_workspace(), flask.request.args.get("in_full") == "on"
    kind: ExportKind = "json" if flask.request.args.get("kind") == "json" else "html"
    content = export_study(workspace, get_study(workspace, study_id), kind, in_full=in_full)
    audit("export", what=f"case study as {kind}", study=study_id, in_full=in_full)
    return flask.send_file(io.BytesIO(content), as_attachment=True, download_name=f"case-study.{kind}")
