"""An uploaded file under review: how it reads, what it would change, the analyst's corrections, and the import."""

from dataclasses import replace
from datetime import date
from typing import Any

from dash import ClientsideFunction, Input, Output, State, clientside_callback, ctx, dcc, html, set_props
from dash.development.base_component import Component

from components.controls import offence_options
from components.markup import markup
from components.panels import failed_state, note
from components.routing import link, navigate
from components.server.access import Role, audit, callback, current_user, notify
from components.server.jobs import Job
from core.casework.datasets import datasets
from core.casework.datasets.reviewing import Draft, import_upload, load_draft, preview_upload, save_draft
from core.errors import Answer
from core.storage.uploads import annotated_uploads, discard_upload
from core.storage.workspace import current_workspace
from core.words import listed, period
from pages.data.review_controls import OPTION_CONTROLS, corrected, show_destination, show_options, show_questions
from pages.data.review_form import preview_map
from pages.data.row_counts import account_of_rows, column_roles

PREVIEW = Job("data-preview", preview_upload, role=Role.ANALYST, writes=True)
IMPORT = Job("data-import", import_upload, role=Role.ANALYST, writes=True)

_QUESTIONS = {
    Answer.CRS: "choose the file's coordinate system below",
    Answer.DATE_ORDER: "choose below what 03/04 means in this file",
    Answer.TIME_ZONE: "look up an incident whose time you know, and choose below",
    Answer.PLACE_CHOICE: "under Columns, set the wrong ones to Ignored",
}
_REMEDIES = _QUESTIONS | {
    Answer.DATE_COLUMN: "under Columns, give one the role “Date (from)”",
    Answer.PLACE_COLUMNS: "geocode its addresses, or under Columns say which hold latitude and longitude",
}
_SHOWN = State("data-shown", "data")


def waiting_upload() -> Component:
    """Takes up a review that this analyst has neither imported nor discarded."""
    waiting = annotated_uploads(current_workspace(), current_user().name)
    return dcc.Store("data-waiting", data=waiting[0] if waiting else None)


@callback(Output("data-dataset", "hidden"), Input("data-waiting", "data"), role=Role.ANALYST, on_arrival=True)
def resume(upload_id: str | None) -> bool:
    if upload_id:
        PREVIEW.start(upload_id=upload_id)
    return False


@callback(Input("data-upload", "data"), _SHOWN, role=Role.ANALYST, writes=True)
def begin(upload: dict[str, str], shown: dict[str, Any] | None) -> None:
    """Preview a new upload in place of the one on this page."""
    if shown:
        discard_upload(current_workspace(), shown["upload_id"])
    set_props("data-shown", {"data": None})
    set_props("data-review", {"hidden": True})
    set_props("data-dataset", {"hidden": False})
    PREVIEW.start(upload_id=upload["id"])


@callback(
    Output("data-columns", "children"),
    Output("data-asked", "children"),
    Output("data-account", "children"),
    Output("data-history", "children"),
    Output("data-map", "children"),
    Output("data-offences", "data"),
    Output("data-shown", "data"),
    Input(PREVIEW.result_id, "data"),
    _SHOWN,
    role=Role.ANALYST,
)
def show(preview: dict[str, Any], before: dict[str, Any] | None) -> tuple[Any, ...]:
    draft = _draft(preview)
    answer = Answer[preview["answer"]] if preview.get("answer") else None
    report, changes = preview.get("report", {}), preview.get("changes") or {}
    shown = {name: preview[name] for name in ("upload_id", "version_id")} | {"bare": report.get("bare_codes", [])}
    shown["ready"] = bool(report) and not shown["bare"]
    shown["changes_history"] = bool(changes.get("amended") or changes.get("now_doubtful"))
    shown["asked"] = show_questions(preview, draft, answer, before["asked"] if before else [])
    if not before or before["version_id"] != shown["version_id"]:
        show_destination(draft)
    show_options(draft.options)
    remembered = [note("These roles are remembered by the dataset, which reads every file the same way.")]
    return (
        [*remembered * bool(draft.options.roles), column_roles(preview["columns"], editable=True)],
        _asked(preview, answer),
        _account(preview) if report else None,
        markup("data/changes.html", changes=changes, asking=True) if shown["changes_history"] else None,
        preview_map(preview["points"], preview["zone"]) if preview.get("points") else None,
        offence_options(preview.get("offences", ())),
        shown,
    )


def _draft(about: dict[str, Any]) -> Draft:
    return load_draft(current_workspace(), about["upload_id"]) or Draft(about["upload_id"])


def _asked(preview: dict[str, Any], answer: Answer | None) -> list[Component]:
    dates = f", {period(*map(date.fromisoformat, preview['period']))}" if preview.get("period") else ""
    parts: list[Component] = [html.P(html.Strong(preview["file_name"] + dates))]
    if "problem" in preview:
        words = f"{preview['problem']}; {_REMEDIES.get(answer, answer.value)}." if answer else preview["problem"]
        parts.append(note(words, "warning") if answer in _QUESTIONS else failed_state(words))
    elif bare := preview["report"]["bare_codes"]:
        traits = "race, religion, housing status or another protected trait"
        parts.append(
            note(f"Could any code in {listed(bare)} state {traits}? A code book lets them be screened.", "warning")
        )
    return parts


def _account(preview: dict[str, Any]) -> list[Component]:
    changes = [markup("data/changes.html", changes=preview["changes"], asking=False)] if preview["changes"] else []
    return [*changes, account_of_rows(preview["report"])]


@callback(
    [Input(name, prop) for name, (prop, *_) in OPTION_CONTROLS.items()],
    [Input(f"data-{name}", "value") for name in ("destination", "bare")],
    [Input(f"data-{name}", "data") for name in ("correction", "code-book", "groups")],
    Input("data-no-book", "n_clicks"),
    _SHOWN,
    role=Role.ANALYST,
    writes=True,
)
def correct(*values: Any) -> None:
    """Keep each change in the draft, and preview again."""
    if not (shown := values[-1]):
        return
    before = draft = _draft(shown)
    for trigger in ctx.triggered:
        draft = corrected(draft, trigger["prop_id"].partition(".")[0], trigger["value"], shown["bare"])
    if draft != before:
        save_draft(current_workspace(), draft)
        set_props("data-shown", {"data": shown | {"ready": False}})
        PREVIEW.start(upload_id=draft.upload_id)


@callback(Input("data-offences", "value"), Input("data-name", "value"), _SHOWN, role=Role.ANALYST, writes=True)
def keep_choices(offences: list[str] | None, name: str | None, shown: dict[str, Any] | None) -> None:
    """These need no new preview."""
    if shown and (chosen := replace(draft := _draft(shown), name=name or "", offences=tuple(offences or ()))) != draft:
        save_draft(current_workspace(), chosen)


@callback(
    Output("data-history-dialog", "opened"),
    Input("data-import", "n_clicks"),
    Input("data-import-confirm", "n_clicks"),
    State("data-offences", "value"),
    State("data-name", "value"),
    _SHOWN,
    role=Role.ANALYST,
    writes=True,
)
def start_import(_: int, __: int, offences: list[str] | None, name: str | None, shown: dict[str, Any]) -> bool:
    """Import at once, unless that changes incidents already held: then ask first."""
    if shown["changes_history"] and ctx.triggered_id == "data-import":
        return True
    draft = replace(_draft(shown), name=name or "", offences=tuple(offences or ()))
    if draft.dataset_id is None:
        datasets.checked_name(current_workspace(), draft.name)
    save_draft(current_workspace(), draft)
    audit("import", dataset=draft.dataset_id, upload=draft.upload_id)
    IMPORT.start(upload_id=draft.upload_id, reviewed=shown["version_id"], user=current_user().name)
    return False


@callback(Input(IMPORT.result_id, "data"), role=Role.ANALYST)
def show_dataset(result: dict[str, Any]) -> None:
    if not result["changed"]:
        notify("The dataset already held everything in that file, so nothing changed.")
    navigate(link("/data", dataset=result["dataset_id"]))


@callback(Input("data-discard", "n_clicks"), _SHOWN, role=Role.ANALYST, writes=True)
def discard(_: int, shown: dict[str, Any]) -> None:
    discard_upload(current_workspace(), shown["upload_id"])
    navigate()


clientside_callback(
    "(shown, importing) => [!shown?.ready, !!importing]",
    Output("data-import", "disabled"),
    Output("data-import", "loading"),
    Input("data-shown", "data"),
    Input(IMPORT.running_id, "data"),
)
clientside_callback(
    ClientsideFunction("data", "keepFocus"), Input("data-columns", "children"), prevent_initial_call=True
)
