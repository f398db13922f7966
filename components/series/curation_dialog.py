"""The dialog behind every curation button: it asks what is needed, and why, then makes the change."""

import json
import re
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from components.controls import EVERY_WORD
from components.routing import navigate
from components.server.access import Role, audit, callback, current_user, notify, read_only
from core.casework.datasets import datasets
from core.casework.patterns import curation, dismissals
from core.casework.patterns.confirmed import Change, Series, get_series, history, list_series
from core.casework.patterns.references import SeriesChoice, resolve
from core.casework.patterns.searches import Search
from core.errors import InputError
from core.storage.workspace import current_workspace

_TITLES = {
    "confirm": "Confirm",
    "dismiss": "Dismiss",
    "restore": "Bring back",
    "describe": "Edit",
    "add": "Add to",
    "reject": "Keep out of",
    "merge": "Merge into",
    "split": "Split",
    "undo": "Undo in",
}


def subject_of(search: Search, reference: str, series: Series | None) -> dict[str, Any] | None:
    """Names a series as it stands on the screen, so that a change made meanwhile is noticed."""
    if read_only():
        return None
    return {"search": search.as_request(), "reference": reference, "revision": series.revision if series else None}


def curation_dialog() -> Component:
    """Put once on a page with curation buttons."""
    save = dmc.Button("Save", id="curation-save")
    content = html.Div([html.Div(id="curation-fields", className="stack"), save], className="stack")
    return html.Div([dcc.Store(id="curation-request"), dmc.Modal(content, id="curation-dialog", keepMounted=True)])


def _read(request: dict[str, Any]) -> tuple[dict[str, Any], Search, SeriesChoice]:
    asked = json.loads(request["value"])
    search = Search.from_request(current_workspace(), asked["search"])
    choice = resolve(search, asked["reference"])
    if choice.series:
        choice = replace(choice, series=get_series(search.workspace, choice.series.id, asked["revision"]))
    return asked, search, choice


def _field(control: Any, name: str, label: str, **props: Any) -> Component:
    return control(id={"curation": name}, label=label, **props)


def _one_of(name: str, label: str, options: tuple[str, ...], value: str) -> Component:
    data = [{"value": option, "label": option.capitalize()} for option in options]
    return _field(dmc.Select, name, label, data=data, value=value, allowDeselect=False)


def _crimes(label: str, search: Search, choice: SeriesChoice) -> Component:
    """Numbered as on the page."""
    incidents = datasets.load(search.workspace, search.version.id)
    in_order = incidents.ids[incidents.rows_among(choice.incident_ids)]
    data = [{"value": each, "label": f"{number}. {each}"} for number, each in enumerate(in_order, 1)]
    return _field(dmc.MultiSelect, "crimes", label, data=data, value=[], searchable=True)


def _fields(asked: dict[str, Any], search: Search, choice: SeriesChoice) -> list[Component]:
    series = choice.series
    match asked["action"]:
        case "confirm":
            pattern = _one_of("pattern", "Pattern type", curation.PATTERNS, "series")
            name = _field(dmc.TextInput, "name", "Name", value="", placeholder="Optional")
            return [name, pattern, _crimes("Crimes to leave out", search, choice)]
        case "describe" if series:
            return [
                _field(dmc.TextInput, "name", "Name", value=series.name),
                _one_of("pattern", "Pattern type", curation.PATTERNS, series.pattern),
                _one_of("status", "Status", curation.STATUSES, series.status),
                _field(dmc.TextInput, "owner", "Owner", value=series.owner),
                _field(dmc.Textarea, "notes", "Notes", value=series.notes, autosize=True, minRows=3),
            ]
        case "add" | "reject":
            about = "Separate several with commas."
            return [_field(dmc.TextInput, "ids", "Incident ids", value=asked["incident"] or "", description=about)]
        case "merge" if series:
            others = [each for each in list_series(search.workspace, series.dataset_id) if each.id != series.id]
            data = [{"value": f"{each.id}:{each.revision}", "label": each.title} for each in others]
            label = "Series to take in (its number is retired)"
            return [_field(dmc.Select, "other", label, data=data, searchable=True, filter=EVERY_WORD)]
        case "split":
            return [_crimes("Crimes to move into a new series", search, choice)]
        case "undo" if series:
            last = next((event for event in history(search.workspace, series.id) if event.can_undo), None)
            return [
                html.P(f"This takes back: {last.words}, by {last.change.by}." if last else "Nothing is left to undo.")
            ]
    return []


@callback(
    Output("curation-dialog", "opened"),
    Output("curation-dialog", "title"),
    Output("curation-fields", "children"),
    Output("curation-save", "children"),
    Input("curation-request", "data"),
    role=Role.ANALYST,
)
def open_dialog(request: dict[str, Any]) -> tuple[bool, str, list[Component], str]:
    asked, search, choice = _read(request)
    fields = _fields(asked, search, choice)
    if asked["action"] not in ("undo", "restore"):
        fields.append(_field(dmc.TextInput, "reason", "Reason", value="", placeholder="Kept in the history"))
    return True, f"{_TITLES[asked['action']]} {choice.title}", fields, "Save" if fields else "Bring back"


def _typed_ids(text: str, asked: dict[str, Any]) -> list[str]:
    """An id that a button filled in is taken whole, whatever it contains."""
    if text == asked["incident"]:
        return [text]
    return [each.strip() for each in re.split(r"[,;\t\n]", text) if each.strip()]


def _change_series(
    asked: dict[str, Any], search: Search, series: Series, form: dict[str, Any], change: Change
) -> Series:
    workspace = search.workspace
    match asked["action"]:
        case "describe":
            return curation.describe(workspace, series, change, **form)
        case "add":
            incident_ids = _typed_ids(form["ids"], asked)
            datasets.load(workspace, search.version.id).rows_of(incident_ids)
            return curation.add(workspace, series, incident_ids, change)
        case "reject":
            return curation.reject(workspace, series, _typed_ids(form["ids"], asked), change)
        case "merge":
            if not form["other"]:
                raise InputError("No series is chosen; choose the one to take in.")
            other_id, revision = form["other"].split(":")
            return curation.merge(workspace, series, get_series(workspace, other_id, int(revision)), change)
        case "split":
            return curation.split(workspace, series, form["crimes"], change)
    return curation.undo(workspace, series, change.by)


@callback(
    Output("curation-dialog", "opened", allow_duplicate=True),
    Input("curation-save", "n_clicks"),
    State("curation-request", "data"),
    State({"curation": ALL}, "value"),
    State("series-chosen", "id", allow_optional=True),
    running=[(Output("curation-save", "loading"), True, False)],
    role=Role.ANALYST,
    writes=True,
)
def save(_: int, request: dict[str, Any] | None, __: list[Any], on_series_page: str | None) -> Any:
    if request is None:
        return no_update
    asked, search, choice = _read(request)
    form = {field["id"]["curation"]: field.get("value") for field in ctx.states_list[1]}
    change = Change(current_user().name, form.pop("reason", ""))
    workspace, dataset_id = search.workspace, search.version.dataset_id
    showing: dict[str, Any] = {"show": "review"}
    if choice.series or asked["action"] == "confirm":
        if choice.series:
            series = _change_series(asked, search, choice.series, form, change)
        else:
            confidence = choice.confidence if choice.is_probability else None
            details = {"leave_out": form["crimes"], "name": form["name"], "pattern": form["pattern"]}
            series = curation.confirm(
                workspace, dataset_id, choice.incident_ids, change, confidence=confidence, **details
            )
        showing = showing if series.withdrawn else {"show": "confirmed", "series": series.reference}
        notify(f"{series.title} is {'withdrawn' if series.withdrawn else 'saved'}.")
    elif asked["action"] == "dismiss":
        dismissals.dismiss(workspace, dataset_id, choice.incident_ids, change)
        notify(f"{choice.title} is dismissed. To undo that, look under Dismissed.")
    else:
        dismissals.restore(workspace, dataset_id, choice.reference)
    audit("edit", what=asked["action"], dataset=dataset_id, series=showing.get("series", choice.reference))
    address = dict.fromkeys(("series", "selection", "learn", "tab")) | showing | {"dataset": dataset_id}
    navigate(**address if on_series_page else {})
    return False
