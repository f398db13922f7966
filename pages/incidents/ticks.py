"""Ticks that outlast a search, and pasted case numbers that become ticks.

The browser holds the ticked ids, so that a tick shows at once. Each change is saved as a selection for the address.
"""

import dash_mantine_components as dmc
from dash import ClientsideFunction, Input, Output, State, clientside_callback, html, set_props
from dash.development.base_component import Component

from components.panels import failed_state, note
from components.routing import PageRequest, keep_in_url
from components.server.access import Role, callback, notify
from core.casework.datasets import datasets
from core.casework.datasets.case_numbers import PastedIds, look_up_ids
from core.casework.datasets.selections import save_selection, selected_ids
from core.storage.workspace import current_workspace
from core.words import counted

MOST_PASTED = 5_000
"""Every later tick sends and stores the whole list."""

_PAGE = State("incidents-page", "data")
_TICKED = Input("incidents-ticked", "data")
_TICKS_ID = Input("incidents-ticks-id", "data")


def ticked_ids(request: PageRequest) -> list[str]:
    ticks_id = request.text("ticked")
    return _still_here(request.data.id, ticks_id) if ticks_id else []


def _still_here(version_id: str, ticks_id: str) -> list[str]:
    """An import or a choice of offences may have taken some away since they were ticked."""
    workspace = current_workspace()
    return datasets.rows_of(workspace, version_id, selected_ids(workspace, ticks_id))["incident_id"].tolist()


def tick_bar(ticked_only: bool) -> Component:
    only = dmc.Checkbox(id="incidents-ticked-only", label="Show only ticked", checked=ticked_only, size="xs")
    clear = html.Button("Clear ticks", id="incidents-clear", className="button small")
    controls = [
        html.Span(id="incidents-ticked-count", role="status"),
        html.Div([only, clear], id="incidents-tick-controls", className="row", hidden=True),
        html.Button("Undo clear", id="incidents-undo-clear", className="button small", hidden=True),
        html.Button("Paste case numbers", id="incidents-paste-open", className="button small actions"),
    ]
    return html.Div([*controls, _paste_dialog()], className="row tick-bar")


def _paste_dialog() -> Component:
    text = dmc.Textarea(
        id="incidents-paste-text",
        label="Case numbers",
        description="One a line, or with commas, semicolons or spaces between them. They are added to your ticks.",
        autosize=True,
        minRows=6,
        maxRows=8,
        spellCheck=False,
        **{"data-autofocus": True},
    )
    outcome = html.Div(id="incidents-paste-outcome", className="stack paste-outcome", role="status")
    buttons = [
        dmc.Button("Close", id="incidents-paste-close", variant="default", className="actions"),
        dmc.Button("Tick these", id="incidents-paste"),
    ]
    content = html.Div([text, outcome, html.Div(buttons, className="row")], className="stack")
    return dmc.Modal(content, id="incidents-paste-dialog", title="Paste case numbers", size="lg", keepMounted=True)


def _outcome(pasted: PastedIds) -> list[Component]:
    lines = [html.P(f"{counted(len(pasted.found), 'incident')} found and ticked.")] if pasted.found else []
    if pasted.unknown:
        lines.append(note(f"{len(pasted.unknown):,} not found in this dataset: {', '.join(pasted.unknown)}", "warning"))
    if pasted.outside:
        words = f"{len(pasted.outside):,} outside this dataset's chosen offences, which the Data page can widen"
        lines.append(note(f"{words}: {', '.join(pasted.outside)}", "warning"))
    return lines or [failed_state("There is no case number here; paste or type some.")]


@callback(
    Output("incidents-paste-outcome", "children"),
    Input("incidents-paste", "n_clicks"),
    State("incidents-paste-text", "value"),
    State("incidents-ticked", "data"),
    _PAGE,
    role=Role.ANALYST,
)
def tick_pasted(_: int, text: str | None, ticked: list[str], place: dict[str, str]) -> list[Component]:
    """The dialog stays open while there is something to put right."""
    pasted = look_up_ids(current_workspace(), place["version"], text or "")
    if (count := len(pasted.found)) > MOST_PASTED:
        return [failed_state(f"{count:,} are too many to tick (the limit is {MOST_PASTED:,}); use the filters.")]
    if pasted.found:
        set_props("incidents-ticked", {"data": list(dict.fromkeys(ticked + pasted.found))})
        set_props("incidents-ticked-only", {"checked": True})
    if not pasted.found or pasted.unknown or pasted.outside:
        return _outcome(pasted)
    set_props("incidents-paste-dialog", {"opened": False})
    set_props("incidents-paste-text", {"value": ""})
    notify(f"{counted(count, 'incident')} found and ticked.")
    return []


@callback(Output("incidents-ticks-id", "data"), _TICKED, _PAGE, role=Role.ANALYST)
def save_ticks(ticked: list[str], place: dict[str, str]) -> str:
    return save_selection(current_workspace(), place["dataset"], {"incident_ids": sorted(ticked)}) if ticked else ""


@callback(Output("incidents-ticked", "data"), Input("incidents-recalled", "data"), _PAGE, role=Role.ANALYST)
def recall_ticks(ticks_id: str, place: dict[str, str]) -> list[str]:
    """The ticks that this tab had when it last left the page."""
    return _still_here(place["version"], ticks_id)


keep_in_url(ticked=_TICKS_ID)
clientside_callback(ClientsideFunction("ticks", "remember"), Output("incidents-recalled", "data"), _TICKS_ID, _PAGE)
clientside_callback(
    ClientsideFunction("ticks", "show"),
    Output("incidents-ticked-count", "children"),
    Output("incidents-tick-controls", "hidden"),
    Output("incidents-undo-clear", "hidden"),
    Output("incidents-patterns", "children"),
    Output("incidents-profile", "children"),
    Output("incidents-similar", "disabled"),
    Output("incidents-start", "disabled"),
    _TICKED,
)
clientside_callback(
    ClientsideFunction("ticks", "dialog"),
    Output("incidents-paste-dialog", "opened"),
    Input("incidents-paste-open", "n_clicks"),
    Input("incidents-paste-close", "n_clicks"),
    prevent_initial_call=True,
)
