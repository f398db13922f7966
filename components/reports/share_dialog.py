"""The dialog that saves what is on screen as a view, and hands over its link."""

from collections.abc import Callable, Sequence
from datetime import timedelta
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.controls import options_of
from components.server.access import Role, audit, callback, current_user
from components.server.deployment import is_desktop
from core.casework.sharing.publishing import OnScreen, for_sharing
from core.casework.sharing.studies import get_study, list_studies, save_study
from core.casework.sharing.views import save_view
from core.reports.writing import MAX_TITLE
from core.storage import schema
from core.storage.workspace import current_workspace

NEVER = "0"
LIFETIMES = {NEVER: "Never", "7": "In 7 days", "30": "In 30 days", "90": "In 90 days"}


def register_share_dialog(prefix: str, states: Sequence[State], on_screen: Callable[..., OnScreen]) -> None:
    """Make one page's form save."""

    @callback(
        Output(f"{prefix}-form", "children"),
        Input(f"{prefix}-save", "n_clicks"),
        *(State(f"{prefix}-{field}", "value") for field in ("title", "note", "days", "study")),
        *states,
        role=Role.ANALYST,
        writes=True,
        running=[(Output(f"{prefix}-save", "loading"), True, False)],
    )
    def save(_: int, title: str, note: str, days: str, study_id: str | None, *values: Any) -> Component:
        workspace = current_workspace()
        snapshot = for_sharing(workspace, on_screen(*values).snapshot)
        expires_at = None if days == NEVER else schema.now() + timedelta(days=int(days))
        with workspace.transaction():
            view = save_view(workspace, snapshot, title, note, user=current_user().name, expires_at=expires_at)
            if study_id:
                save_study(workspace, get_study(workspace, study_id).with_view(view.id))
        audit("share", view=view.id, dataset=view.dataset_id)
        return _saved(f"/view/{view.id}")


def share_form(prefix: str, shown: OnScreen) -> Component:
    title = shown.dossier.title[:MAX_TITLE] if shown.snapshot.dossier else "Geographic profile"
    studies = [{"value": study.id, "label": study.title} for study in list_studies(current_workspace())]
    lifetimes = options_of(LIFETIMES)
    choices = [
        dmc.Select(id=f"{prefix}-days", label="Link expires", data=lifetimes, value=NEVER, allowDeselect=False),
        dmc.Select(id=f"{prefix}-study", label="Add to case study", data=studies, placeholder="None"),
    ]
    return dmc.Stack(
        [
            dmc.TextInput(id=f"{prefix}-title", label="Title", value=title),
            dmc.Textarea(id=f"{prefix}-note", label="Note for the reader", value="", autosize=True, minRows=3),
            dmc.Group(choices, grow=True),
            html.P(
                "The link will always show these results and this map position, addresses and narratives included, "
                "to anyone who can open this Throughline.",
                className="soft key",
            ),
            dmc.Group(dmc.Button("Create link", id=f"{prefix}-save"), justify="end"),
        ],
        # Saving replaces what is inside this. Were its output the dialog, Dash would save as soon as the form appeared.
        id=f"{prefix}-form",
        gap="sm",
    )


def _saved(path: str) -> Component:
    copy = dmc.CopyButton("Copy link", id="shared-copy", value="", copiedChildren="Copied")
    reach = (
        "It opens only on this computer; export a case study for others." if is_desktop() else "Readers must sign in."
    )
    return dmc.Stack(
        [
            dmc.TextInput(id="shared-link", label="Link", readOnly=True, value=""),
            html.P(f"{reach} You can revoke it under Case studies.", className="soft key"),
            dmc.Group([dcc.Link("Open it", href=path), copy], justify="end"),
            dcc.Store(id="shared-path", data=path),
        ],
        gap="sm",
    )


# Only the browser knows the address by which it reached the server.
clientside_callback(
    "(path) => [location.origin + path, location.origin + path]",
    Output("shared-link", "value"),
    Output("shared-copy", "value"),
    Input("shared-path", "data"),
)
