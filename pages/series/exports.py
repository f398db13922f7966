"""What leaves the series page: tables, shared views and bulletins."""

from dataclasses import replace
from typing import Any

from dash import ALL, Input, Output, State, ctx, dcc, no_update

from components.maps.base import map_id
from components.reports.actions import register_report_actions
from components.series.dossier_view import MAP_NAME
from components.server.access import Role, audit, callback
from core.casework.patterns.dossiers import dossier_in, similar_crimes
from core.casework.patterns.ranking import patterns_table
from core.casework.patterns.references import resolve
from core.casework.patterns.searches import Search
from core.casework.sharing.publishing import OnScreen
from core.errors import InputError
from core.reports.spreadsheets import spreadsheet
from core.storage.workspace import current_workspace
from pages.series.listing import MAP


def _on_screen(request: dict[str, Any], chosen: str | None, tab: str | None = None) -> OnScreen:
    if not chosen or chosen == MAP:
        raise InputError("No series is open; choose one from the list once the search has finished.")
    search = Search.from_request(current_workspace(), request)
    choice, settings = resolve(search, chosen), [("Method", search.settings.method)]
    dossier = dossier_in(search, choice)
    if tab == "similar":
        dossier = replace(dossier, near_misses=similar_crimes(search, choice))
    return OnScreen.of_series(search, choice, dossier=dossier, settings=tuple(settings))


_SHOWING = State("series-search", "data"), State("series-chosen", "data", allow_optional=True)
register_report_actions(
    "series", [*_SHOWING, State("series-tab", "data", allow_optional=True)], _on_screen, map_id(MAP_NAME)
)


@callback(
    Output("series-file", "data"),
    Input({"series-download": ALL, "kind": ALL}, "n_clicks"),
    *_SHOWING,
    role=Role.ANALYST,
)
def download(clicks: list[int | None], request: dict[str, Any], chosen: str | None) -> Any:
    """The open series' case table, or the members of every pattern."""
    if not any(clicks):
        return no_update
    what, kind = ctx.triggered_id["series-download"], ctx.triggered_id["kind"]
    search = Search.from_request(current_workspace(), request)
    if what == "series":
        table = _on_screen(request, chosen).dossier.case_table()
    else:
        _ = search.models
        table = patterns_table(search)
    audit("export", what=f"{what} table", dataset=search.version.dataset_id, rows=len(table))
    return dcc.send_bytes(spreadsheet(table, kind), f"{'series' if what == 'series' else 'patterns'}.{kind}")
