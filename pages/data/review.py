"""An uploaded file under review: its proposed roles, the analyst's corrections, and the import."""

from dataclasses import asdict, replace
from datetime import date
from pathlib import PurePath
from typing import Any
from zoneinfo import available_timezones

from dash import ClientsideFunction, Input, Output, State, clientside_callback, ctx, html, no_update, set_props
from dash.development.base_component import Component

from components.controls import offence_options
from components.panels import failed_state, note
from components.routing import link, navigate
from components.server.access import Role, audit, callback, current_user
from components.server.jobs import Job
from core.casework.datasets import datasets
from core.casework.datasets.importing import import_upload, preview_upload
from core.errors import Answer
from core.geography.crs import crs_names
from core.incidents.lookups import read_code_book, read_groups
from core.incidents.options import ReadOptions
from core.storage.uploads import discard_upload, read_once
from core.storage.workspace import current_workspace
from core.words import counted, period
from pages.data.review_form import preview_map
from pages.data.row_counts import account_of_rows, column_roles

PREVIEW = Job("data-preview", preview_upload, role=Role.ANALYST, writes=True)
IMPORT = Job("data-import", import_upload, role=Role.ANALYST, writes=True)

NEW = "new"
_DATE_ORDERS = {"day": True, "month": False}
_REMEDIES = {
    Answer.CRS: "choose the file's coordinate system below",
    Answer.DATE_ORDER: "choose below what 03/04 means in this file",
    Answer.DATE_COLUMN: "under Columns, give one the role “Date (from)”",
    Answer.PLACE_COLUMNS: "geocode its addresses, or under Columns say which hold latitude and longitude",
}


@callback(Input("data-upload", "data"), State("data-draft", "data"), role=Role.ANALYST, writes=True)
def begin(upload: dict[str, str], draft: dict[str, Any] | None) -> None:
    """Preview a new upload in place of any other."""
    if draft:
        discard_upload(current_workspace(), draft["upload_id"])
    _set("data-draft", data=None)
    _set("data-review", hidden=True)
    _set("data-dataset", hidden=False)
    PREVIEW.start(upload_id=upload["id"])


@callback(
    Output("data-columns", "children"),
    Output("data-account", "children"),
    Output("data-map", "children"),
    Output("data-offences", "data"),
    Output("data-draft", "data"),
    Input(PREVIEW.result_id, "data"),
    State("data-crs-question", "hidden"),
    role=Role.ANALYST,
)
def show(preview: dict[str, Any], crs_hidden: bool) -> tuple[Any, ...]:
    options = ReadOptions.from_json(preview["options"])
    answer = Answer[preview["answer"]] if preview.get("answer") else None
    if preview["first"]:
        _start_controls(preview, options)
    if answer is Answer.CRS or options.crs:
        _set("data-crs-question", hidden=False)
        if crs_hidden or preview["first"]:
            _set("data-crs", data=crs_names())
    if answer is Answer.DATE_ORDER:
        _set("data-order-question", hidden=False)
    books = [counted(len(options.code_book), "code")] * bool(options.code_book)
    books += [f"groups for {counted(len(options.groups), 'field')}"] * bool(options.groups)
    _set("data-books", children=", ".join(books))
    remembered = [note("These roles are remembered from the last file with this header.")] * preview["remembered"]
    draft = {"upload_id": preview["upload_id"], "options": preview["options"], "ready": "problem" not in preview}
    return (
        [*remembered, column_roles(preview["columns"], editable=True)],
        _account(preview, answer),
        preview_map(preview["points"], preview["zone"]) if draft["ready"] else None,
        offence_options(preview.get("offences", ())),
        draft,
    )


def _account(preview: dict[str, Any], answer: Answer | None) -> list[Component]:
    if "problem" in preview:
        words = f"{preview['problem']}; {_REMEDIES.get(answer, answer.value)}." if answer else preview["problem"]
        is_question = answer in (Answer.CRS, Answer.DATE_ORDER)
        return [html.P(preview["file_name"]), note(words, "warning") if is_question else failed_state(words)]
    dates = period(*map(date.fromisoformat, preview["period"]))
    return [html.P(f"{preview['file_name']}, {dates}"), account_of_rows(preview["report"])]


def _start_controls(preview: dict[str, Any], options: ReadOptions) -> None:
    existing = {each.dataset_id: each for each in datasets.list_datasets(current_workspace())}
    destinations = [{"value": key, "label": each.name} for key, each in existing.items() if not each.fictional]
    usual = existing.get(preview["dataset_id"])
    order = next((name for name, day_first in _DATE_ORDERS.items() if day_first is options.day_first), None)
    _set("data-review", hidden=False)
    _set("data-dataset", hidden=True)
    _set("data-destination", data=[{"value": NEW, "label": "A new dataset"}, *destinations])
    _set("data-destination", value=usual.dataset_id if usual else NEW)
    _set("data-name", value=PurePath(preview["file_name"]).stem.replace("_", " ")[:120])
    _set("data-offences", value=list(usual.offences) if usual else [])
    _set("data-crs-question", hidden=True)
    _set("data-crs", value=options.crs)
    _set("data-order-question", hidden=order is None)
    _set("data-order", value=order)
    _set("data-people", checked=options.people)
    _set("data-trust", checked=options.trust_places)
    _set("data-zone", data=sorted(available_timezones()), value=options.time_zone)


def _set(component_id: str, **props: Any) -> None:
    set_props(component_id, props)


@callback(
    Input("data-correction", "data"),
    Input("data-code-book", "data"),
    Input("data-groups", "data"),
    Input("data-crs", "value"),
    Input("data-order", "value"),
    Input("data-people", "checked"),
    Input("data-trust", "checked"),
    Input("data-zone", "value"),
    State("data-draft", "data"),
    role=Role.ANALYST,
    writes=True,
)
def correct(correction: Any, code_book: Any, groups: Any, crs: Any, order: Any, *rest: Any) -> None:
    """Preview again whenever a role or an option changes."""
    people, trust, zone, draft = rest
    if not draft:
        return
    before = ReadOptions.from_json(draft["options"])
    options = replace(before, crs=crs, day_first=_DATE_ORDERS.get(order), time_zone=zone)
    options = replace(options, people=bool(people), trust_places=bool(trust))
    if ctx.triggered_id == "data-correction":
        options = options.with_role(correction["column"], correction["role"])
    elif ctx.triggered_id == "data-code-book":
        options = replace(options, code_book=read_once(current_workspace(), code_book["id"], read_code_book))
    elif ctx.triggered_id == "data-groups":
        options = replace(options, groups=read_once(current_workspace(), groups["id"], read_groups))
    if options != before:
        _set("data-draft", data=draft | {"options": asdict(options), "ready": False})
        PREVIEW.start(upload_id=draft["upload_id"], options=asdict(options))


@callback(
    Output("data-name", "disabled"),
    Output("data-offences", "value"),
    Input("data-destination", "value"),
    role=Role.ANALYST,
)
def follow_destination(destination: str) -> tuple[bool, Any]:
    """A dataset that exists has a name, and offences already chosen."""
    if destination == NEW:
        return False, no_update
    return True, list(datasets.latest_version(current_workspace(), destination).offences)


@callback(
    Input("data-import", "n_clicks"),
    State("data-draft", "data"),
    State("data-offences", "value"),
    State("data-destination", "value"),
    State("data-name", "value"),
    role=Role.ANALYST,
    writes=True,
)
def start_import(_: int, draft: dict[str, Any], offences: list[str] | None, destination: str, name: str) -> None:
    dataset_id = None if destination == NEW else destination
    audit("import", dataset=dataset_id, upload=draft["upload_id"])
    what = {"upload_id": draft["upload_id"], "options": draft["options"], "offences": offences or []}
    IMPORT.start(**what, dataset_id=dataset_id, name=name or "", user=current_user().name)


@callback(Input(IMPORT.result_id, "data"), role=Role.ANALYST)
def show_dataset(result: dict[str, str]) -> None:
    navigate(link("/data", dataset=result["dataset_id"]))


@callback(Input("data-discard", "n_clicks"), State("data-draft", "data"), role=Role.ANALYST, writes=True)
def discard(_: int, draft: dict[str, Any]) -> None:
    discard_upload(current_workspace(), draft["upload_id"])
    navigate()


clientside_callback(
    "(draft, importing) => [!draft?.ready, !!importing]",
    Output("data-import", "disabled"),
    Output("data-import", "loading"),
    Input("data-draft", "data"),
    Input(IMPORT.running_id, "data"),
)
clientside_callback(
    ClientsideFunction("data", "keepFocus"), Input("data-columns", "children"), prevent_initial_call=True
)
