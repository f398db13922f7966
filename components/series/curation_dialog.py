"""The dialog behind every curation button: it asks what is needed, and why, then makes the change."""

import json
from typing import Any

import dash_mantine_components as dmc
from dash import ALL, Input, Output, State, ctx, dcc, html, no_update
from dash.development.base_component import Component

from components.controls import EVERY_WORD
from components.routing import navigate
from components.server.access import Role, audit, callback, current_user, notify, read_only
from core.casework.datasets import datasets
from core.casework.datasets.case_numbers import find_ids
from core.casework.datasets.selections import save_selection
from core.casework.patterns import curation, dismissals
from core.casework.patterns.confirmed import Change, Series, get_series, history, list_series
from core.casework.patterns.decisions import Decisions
from core.casework.patterns.references import SeriesChoice, choice_of_series, joined, resolve
from core.casework.patterns.searches import Search
from core.errors import InputError
from core.series.candidates import Candidate
from core.series.naming import plain_name
from core.series.pattern_types import PATTERN_TYPES
from core.storage.workspace import current_workspace
from core.words import some_of

_TITLES = {
    "confirm": "Confirm",
    "dismiss": "Dismiss",
    "restore": "Bring back",
    "describe": "Edit",
    "add": "Add to",
    "reject": "Keep out of",
    "remove": "Remove from",
    "merge": "Merge into",
    "split": "Split",
    "undo": "Undo in",
}


def subject_of(search: Search, choice: SeriesChoice) -> dict[str, Any] | None:
    """Names a pattern as it stands on the screen, so that a change made meanwhile is noticed.

    A candidate that holds a confirmed series can only add to it, so that series is the subject.
    """
    if read_only():
        return None
    if series := choice.series or choice.standing.holds:
        return {"search": search.as_request(), "reference": series.reference, "revision": series.revision}
    return {"search": search.as_request(), "reference": choice.reference, "revision": None, "key": _key_of(choice)}


def _key_of(choice: SeriesChoice) -> str:
    return Candidate(choice.incident_ids, 0).key


def curation_dialog() -> Component:
    """Put once on a page with curation buttons."""
    save = dmc.Button("Save", id="curation-save")
    content = html.Div([html.Div(id="curation-fields", className="stack"), save], className="stack")
    return html.Div([dcc.Store(id="curation-request"), dmc.Modal(content, id="curation-dialog", keepMounted=True)])


def _read(request: dict[str, Any]) -> tuple[dict[str, Any], Search, SeriesChoice]:
    asked = json.loads(request["value"])
    search = Search.from_request(current_workspace(), asked["search"])
    choice = resolve(search, asked["reference"])
    if asked["revision"] and (series := choice.series):
        return asked, search, choice_of_series(get_series(search.workspace, series.id, asked["revision"]))
    if asked["revision"] or choice.series or choice.standing.holds:
        raise InputError("Someone has just decided on these crimes, so nothing was saved; reload the page to see how.")
    if asked["key"] != _key_of(choice):
        raise InputError("New reports have just changed this candidate, so nothing was saved; reload the page.")
    if asked["other"]:
        other = resolve(search, asked["other"])
        if (
            other.series
            or other.standing.holds
            or not other.standing.is_open
            or list(other.incident_ids) != asked["incidents"]
        ):
            raise InputError(f"{other.title} has just changed, so nothing was saved; reload the page.")
        return asked, search, joined(choice, other)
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
    taken = Decisions(search.workspace, search.version).standing(choice.incident_ids).taken if not choice.series else ()
    about = "Those already in another series are filled in." if taken else None
    return _field(dmc.MultiSelect, "crimes", label, data=data, value=list(taken), searchable=True, description=about)


def _fields(asked: dict[str, Any], search: Search, choice: SeriesChoice) -> list[Component]:
    series = choice.series
    match asked["action"]:
        case "confirm":
            pattern = _one_of("pattern", "Pattern type", PATTERN_TYPES, choice.pattern_type or "series")
            members = search.incidents.take(search.incidents.rows_among(choice.incident_ids))
            proposed = choice.name or plain_name(members, search.grouping)
            name = _field(dmc.TextInput, "name", "Name", value=proposed, placeholder="Optional")
            return [name, pattern, _crimes("Crimes to leave out", search, choice)]
        case "describe" if series:
            return [
                _field(dmc.TextInput, "name", "Name", value=series.name),
                _one_of("pattern", "Pattern type", PATTERN_TYPES, series.pattern),
                _one_of("status", "Status", curation.STATUSES, series.status),
                _field(dmc.TextInput, "owner", "Owner", value=series.owner),
                _field(dmc.Textarea, "notes", "Notes", value=series.notes, autosize=True, minRows=3),
            ]
        case "add" | "reject" | "remove":
            about = "Separate several with commas."
            return [
                _field(dmc.TextInput, "ids", "Incident ids", value=", ".join(asked["incidents"]), description=about)
            ]
        case "merge" if series:
            others = [each for each in list_series(search.workspace, series.dataset_id) if each.id != series.id]
            data = [{"value": f"{each.id}:{each.revision}", "label": each.title} for each in others]
            label = "Series to take in (its number is retired)"
            offered = next((f"{each.id}:{each.revision}" for each in others if each.reference == asked["other"]), None)
            return [_field(dmc.Select, "other", label, data=data, value=offered, searchable=True, filter=EVERY_WORD)]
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
def open_dialog(request: dict[str, Any]) -> Any:
    asked, search, choice = _read(request)
    if choice.is_selection and asked["action"] in ("add", "remove"):
        # Nothing is on record yet, so there is nothing to ask.
        changed = sorted(set(choice.incident_ids) ^ set(asked["incidents"]))
        navigate(
            series=None,
            selection=save_selection(search.workspace, search.version.dataset_id, {"incident_ids": changed}),
        )
        return no_update
    fields = _fields(asked, search, choice)
    if asked["action"] not in ("undo", "restore"):
        fields.append(_field(dmc.TextInput, "reason", "Reason", value="", placeholder="Kept in the history"))
    return True, f"{_TITLES[asked['action']]} {choice.title}", fields, "Save" if fields else "Bring back"


def _typed_ids(text: str, asked: dict[str, Any], search: Search) -> list[str]:
    """Ids that a button filled in are taken whole, whatever they contain."""
    if text == ", ".join(asked["incidents"]):
        return asked["incidents"]
    found, unknown = find_ids(search.incidents, text)
    if unknown:
        raise InputError(f"Nothing was saved, since no incident here is numbered {some_of(unknown)}; check the ids.")
    return found


def _change_series(
    asked: dict[str, Any], search: Search, series: Series, form: dict[str, Any], change: Change
) -> Series:
    workspace = search.workspace
    match asked["action"]:
        case "describe":
            return curation.describe(workspace, series, change, **form)
        case "add" | "reject" | "remove":
            edit = {"add": curation.add, "reject": curation.reject, "remove": curation.remove}[asked["action"]]
            return edit(workspace, series, _typed_ids(form["ids"], asked, search), change)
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
            confidence = choice.sureness_as(form["pattern"])
            details = {"leave_out": form["crimes"], "name": form["name"], "pattern": form["pattern"]}
            series = curation.confirm(
                workspace,
                dataset_id,
                choice.incident_ids,
                change,
                number=choice.number,
                confidence=confidence,
                **details,
            )
        showing = showing if series.withdrawn else {"show": "confirmed", "series": series.reference, "period": None}
        notify(f"{series.title} is {'withdrawn' if series.withdrawn else 'saved'}.")
    elif asked["action"] == "dismiss":
        dismissals.dismiss(workspace, dataset_id, choice.incident_ids, change, number=choice.number, title=choice.title)
        notify(f"{choice.title} is dismissed. To undo that, look under Dismissed.")
    elif dismissal := choice.standing.dismissal:
        dismissals.restore(workspace, dataset_id, dismissal.key)
    audit("edit", what=asked["action"], dataset=dataset_id, series=showing.get("series", choice.reference))
    address = dict.fromkeys(("series", "selection", "afresh", "tab")) | showing | {"dataset": dataset_id}
    navigate(**address if on_series_page else {})
    return False
