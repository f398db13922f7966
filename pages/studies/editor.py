"""The form in which a case study is written and put in order. Every button also saves what has been typed."""

from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, State, ctx, dcc, html
from dash.development.base_component import Component

from components.controls import EVERY_WORD
from components.panels import page_heading, panel
from components.routing import link, navigate
from components.server.access import Role, audit, callback, notify
from core.casework.sharing.studies import Step, Study, delete_study, get_study, save_study
from core.casework.sharing.views import View, list_views
from core.errors import InputError
from core.storage.workspace import current_workspace
from core.words import day

MOST_OFFERED = 500


def study_editor(study: Study) -> Component:
    views = {view.id: view for view in list_views(current_workspace())}
    offered = [
        {"value": view.id, "label": f"{view.title} ({day(view.created_at)})"} for view in views.values() if view.is_open
    ]
    picker = dmc.Select(
        id="study-new-view",
        label="Shared view",
        description="Make one with “Share view” on the Series or Map page.",
        data=offered[:MOST_OFFERED],
        searchable=True,
        filter=EVERY_WORD,
        flex=1,
    )
    delete = dcc.ConfirmDialogProvider(
        html.Button("Delete", className="button"), id="study-delete", message="Delete this case study for good?"
    )
    form = [
        panel(
            "About",
            dmc.TextInput(id="study-title", label="Title", value=study.title),
            dmc.Textarea(id="study-summary", label="Summary", value=study.summary, autosize=True, minRows=3),
        ),
        *(_step(study, place, views.get(step.view_id)) for place, step in enumerate(study.steps)),
        panel("Add a view", dmc.Group([picker, _button("Add", "add", size="sm")], align="end")),
        dcc.Store(id="study-edited", data={"id": study.id, "revision": study.revision}),
    ]
    heading = page_heading("Edit case study", "", delete, _button("Save", "save", variant="filled"))
    return html.Div([heading, html.Div(form, className="stack")], className="study-editor")


def _button(words: str, action: str, place: int = 0, **props: Any) -> Component:
    return dmc.Button(
        words, id={"study-action": action, "place": place}, **{"variant": "default", "size": "xs"} | props
    )


def _step(study: Study, place: int, view: View | None) -> Component:
    commentary = study.steps[place].commentary
    return panel(
        f"{place + 1}. {view.title if view else 'Deleted view'}",
        dmc.Textarea(id={"study-commentary": place}, label="Commentary", value=commentary, autosize=True, minRows=3),
        term=view.link_words if view and (view.revoked or view.expires_at) else "",
        actions=[
            _button("Earlier", "earlier", place, disabled=place == 0),
            _button("Later", "later", place, disabled=place == len(study.steps) - 1),
            _button("Remove", "remove", place),
        ],
    )


@callback(
    Input({"study-action": ALL, "place": ALL}, "n_clicks"),
    State("study-title", "value", allow_optional=True),
    State("study-summary", "value", allow_optional=True),
    State({"study-commentary": ALL}, "value"),
    State("study-new-view", "value", allow_optional=True),
    State("study-edited", "data", allow_optional=True),
    role=Role.ANALYST,
    writes=True,
)
def edit(
    clicks: list[int | None], title: str, summary: str, commentaries: list[str], view_id: str | None, edited: dict
) -> None:
    """Save the form with the change that the pressed button asks for."""
    if not any(clicks):
        return
    workspace, action, place = current_workspace(), ctx.triggered_id["study-action"], ctx.triggered_id["place"]
    study = get_study(workspace, edited["id"], edited["revision"])
    steps = tuple(Step(step.view_id, text) for step, text in zip(study.steps, commentaries, strict=True))
    study = replace(study, title=title, summary=summary, steps=steps)
    if view_id:
        study = study.with_view(view_id)
    elif action == "add":
        raise InputError("No view is chosen; choose one from the list, then add it.")
    if action == "remove":
        study = study.without(place)
    elif action in ("earlier", "later"):
        study = study.moved(place, -1 if action == "earlier" else 1)
    save_study(workspace, study)
    audit("edit", what="case study", study=study.id)
    navigate(link(f"/study/{study.id}", edit=None if action == "save" else "true"))


@callback(Input("study-delete", "submit_n_clicks"), State("study-edited", "data"), role=Role.ANALYST, writes=True)
def delete(_: int, edited: dict[str, Any]) -> None:
    """Remove the study once the analyst has confirmed it."""
    delete_study(current_workspace(), edited["id"])
    audit("delete", what="case study", study=edited["id"])
    notify("The case study has been deleted.")
    navigate("/studies")
