"""The panel where known series are counted by source, and files of them are added and removed."""

from typing import Any

from dash import Input, State, dcc
from dash.development.base_component import Component

from components.markup import markup
from components.panels import panel
from components.routing import navigate
from components.server.access import Role, audit, callback, current_user, notify, read_only
from components.upload import upload_box
from core.casework.datasets import datasets
from core.casework.patterns.known_series import KnownSeries
from core.storage.workspace import current_workspace

_HINT = "Two columns: incident number, and offender or series. Offenders' names are not kept."
_VERSION = State("known-version", "data")


def known_series_panel(known: KnownSeries) -> Component:
    """Put once on a page."""
    return panel(
        "Known series",
        markup("known_series.html", counts=known.counts(), files=known.files, locked=read_only()),
        upload_box("known-upload", "Add known series", _HINT),
        dcc.Store("known-version", data=known.version.id),
        dcc.Store("known-to-remove"),
    )


def _known(version_id: str) -> KnownSeries:
    return KnownSeries(current_workspace(), datasets.version(current_workspace(), version_id))


@callback(Input("known-upload", "data"), _VERSION, role=Role.ANALYST, writes=True)
def add_file(upload: dict[str, str], version_id: str) -> None:
    known = _known(version_id)
    notify(f"The file links {known.add_file(upload['id'], upload['name'], current_user().name):,} series.")
    audit("import", what="known series", dataset=known.version.dataset_id)
    navigate()


@callback(Input("known-to-remove", "data"), _VERSION, role=Role.ANALYST, writes=True)
def remove_file(pressed: dict[str, Any], version_id: str) -> None:
    known = _known(version_id)
    known.remove_file(pressed["value"])
    audit("delete", what="known series", dataset=known.version.dataset_id)
    navigate()
