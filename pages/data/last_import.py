"""A dataset's last import: what it did, how to undo it, and the code book that later ones will use."""

import io
from typing import Any

import dash_mantine_components as dmc
import flask
from dash import Input, Output, State, clientside_callback, dcc, html
from dash.development.base_component import Component

from components.panels import note, panel
from components.routing import link, navigate
from components.server.access import Role, audit, callback, current_user, notify, read_only, route
from components.upload import upload_box
from core.casework.datasets import datasets
from core.casework.datasets.datasets import Version
from core.casework.datasets.importing import change_reading
from core.casework.datasets.versioning import undo_import
from core.incidents.columns.proposal import PERSONAL, PROTECTED
from core.incidents.lookups import read_code_book
from core.reports.spreadsheets import to_csv
from core.storage.uploads import read_once
from core.storage.workspace import current_workspace
from core.words import counted
from pages.data.row_counts import account_of_rows, column_roles

_VERSION = State("data-version", "data")


def last_import_panel(latest: Version, history: list[Version]) -> Component | None:
    """Of the import that the dataset now stands on, which after an undo is the one before."""
    if not (report := datasets.report(current_workspace(), latest)):
        return None
    made, *earlier = (each for each in history if each.number <= latest.previous + 1)
    read = next((each for each in (made, *earlier) if each.file_name), made)
    columns = [
        {"name": name, "role": role, "why": why, "barred": why in (PROTECTED, PERSONAL), "samples": []}
        for name, role in report["roles"].items()
        for why in [report["why"].get(name, "")]
    ]
    did = f"{counted(made.added, 'incident')} added and {made.amended:,} amended."
    rejected = html.A("Download rejected rows", href=f"/download/rejected/{read.id}", download="", className="button")
    undo = dmc.Button("Undo", id="data-undo", variant="default", disabled=read_only() or not latest.previous)
    warning = html.P(
        f"{latest.name} goes back to version {latest.previous}: it loses {counted(made.added, 'added incident')}, "
        f"and {counted(made.amended, 'amendment')} will be taken back. Shared views stay as they are."
    )
    confirm = dmc.Button("Undo it", id="data-undo-confirm", mt="md")
    return panel(
        "Last import",
        note(
            did
            if made is read
            else f"Since then: {made.change.lower()}, which amended {counted(made.amended, 'incident')}."
        ),
        account_of_rows(report),
        _code_book(latest),
        html.Details([html.Summary("Columns"), column_roles(columns, editable=False)]),
        dmc.Modal([warning, confirm], id="data-undo-dialog", title="Undo the last import?"),
        dcc.Store("data-version", data=latest.id),
        term=read.file_name,
        actions=[*[rejected] * read.has_rejected_rows, undo],
    )


def _code_book(latest: Version) -> Component:
    options = datasets.reading_options(current_workspace(), latest)
    remove = dmc.Button(
        "Remove the code book", id="data-remove-book", variant="default", size="xs", disabled=read_only()
    )
    parts = [
        upload_box("data-dataset-book", "Replace the code book" if options.code_book else "Add a code book"),
        html.Span(
            [f"A book of {counted(len(options.code_book), 'code')} ", remove],
            className="soft",
            hidden=not options.code_book,
        ),
    ]
    has_codes = any(role == "codes" for role, _ in options.roles.values())
    return html.Div(parts, className="row", hidden=not (has_codes or options.code_book))


@callback(Input("data-undo-confirm", "n_clicks"), _VERSION, role=Role.ANALYST, writes=True)
def undo(_: int, version_id: str) -> None:
    version = undo_import(current_workspace(), datasets.version(current_workspace(), version_id), current_user().name)
    audit("edit", what="undo import", dataset=version.dataset_id)
    notify("The import was undone.")
    navigate(link("/data", dataset=version.dataset_id))


@callback(Input("data-dataset-book", "data"), _VERSION, role=Role.ANALYST, writes=True)
def add_code_book(upload: dict[str, Any], version_id: str) -> None:
    _use_book(version_id, "Code book added", read_once(current_workspace(), upload["id"], read_code_book))


@callback(Input("data-remove-book", "n_clicks"), _VERSION, role=Role.ANALYST, writes=True)
def remove_code_book(_: int, version_id: str) -> None:
    _use_book(version_id, "Code book removed", {})


def _use_book(version_id: str, change: str, book: dict[str, str]) -> None:
    latest = datasets.version(current_workspace(), version_id)
    change_reading(current_workspace(), latest, change, current_user().name, code_book=book)
    audit("edit", what="code book", dataset=latest.dataset_id)
    navigate(link("/data", dataset=latest.dataset_id))


@route("/download/rejected/<version_id>", role=Role.ANALYST)
def download_rejected(version_id: str) -> flask.Response:
    """A version's rejected rows and their reasons."""
    rows = datasets.rejected_rows(current_workspace(), version_id)
    audit("export", what="rejected rows", version=version_id, rows=len(rows))
    return flask.send_file(io.BytesIO(to_csv(rows)), as_attachment=True, download_name="rejected-rows.csv")


clientside_callback(
    "() => true", Output("data-undo-dialog", "opened"), Input("data-undo", "n_clicks"), prevent_initial_call=True
)
