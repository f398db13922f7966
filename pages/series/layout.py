"""The series page: a list of patterns beside the chosen one."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, ctx, dcc, html, register_page, set_props
from dash.development.base_component import Component

from components.controls import icon, menu
from components.markup import markup
from components.panels import note, page_heading
from components.reports.actions import report_actions
from components.routing import PageRequest, keep_in_url, link, navigate
from components.series.curation_dialog import curation_dialog
from components.server.access import Role, callback, read_only
from components.waiting import after_search
from core.casework.datasets.selections import selected_ids
from core.casework.patterns.confirmed import list_series
from core.casework.patterns.ranking import left_out_words
from core.casework.patterns.references import selection_reference
from core.casework.patterns.searches import Search
from core.storage.workspace import current_workspace
from core.words import counted
from pages.series.advanced import advanced_controls, settings_from
from pages.series.detail import TABS, series_detail
from pages.series.listing import CONTROLS, MAP, MAP_NAME, PatternList
from pages.series.offences import offences_drawer

_LIST_STATES = [State(control.component_id, "value") for control in CONTROLS.values()]
_CONTEXT = State("series-search", "data"), State("series-within", "data")


def _results(searched: dict[str, Any], query: dict[str, str]) -> Component:
    search, selection = Search.from_request(current_workspace(), searched), query.get("selection")
    _ = search.models
    chosen = query.get("series") or (selection_reference(selection) if selection else "")
    is_confirmed = any(
        series.reference == chosen for series in list_series(search.workspace, search.version.dataset_id)
    )
    request = PageRequest({"show": "confirmed" if is_confirmed else "review"} | query | {"text": ""})
    listing, tab = PatternList.of(search, request), request.choice("tab", "overview", TABS)
    chosen = chosen or listing.first
    side = [*listing.controls(), html.Div(listing.drawn(chosen), id="series-ranking")]
    detail = listing.mapped() if chosen == MAP else series_detail(search, chosen, tab)
    return html.Div(
        [
            html.Aside(side, className="panel ranking fill", **{"aria-label": "Patterns"}),
            html.Div([_scope(search), html.Div(detail, id="series-detail", className="stack")], className="stack"),
            dcc.Store(id="series-picked"),
            dcc.Store(id="series-tab-picked"),
            dcc.Store(id="series-afresh"),
            dcc.Store(id="series-chosen", data=chosen),
            dcc.Store(id="series-tab", data=tab),
        ],
        className="columns series-page",
    )


def _scope(search: Search) -> Component:
    """What the search left out, and the way to a fresh one."""
    untaught = search.register.taught != search.known.key
    return markup(
        "series/scope.html",
        left_out=left_out_words(search),
        untaught=untaught,
        register=search.register,
        locked=read_only() or search.is_trial,
    )


_after_search = after_search("series", _results)


def layout(request: PageRequest) -> Component:
    """The current dataset's series, found in the background if need be."""
    search = Search(current_workspace(), request.data, settings_from(request), request.text("afresh"))
    offences = dmc.Button("Offences", id="series-offences-open", variant="default", size="xs")
    advanced = dmc.Button(
        "Advanced", id="series-advanced-open", variant="default", size="xs", leftSection=icon("sliders")
    )
    downloads = [("series", "This pattern"), ("all", "All patterns")]
    items = [
        html.Button(f"{label} ({name})", className="button", id={"series-download": what, "kind": kind})
        for what, label in downloads
        for kind, name in (("xlsx", "Excel"), ("csv", "CSV"))
    ]
    download = menu("Download", "download", items)
    content = [_after_search(search.as_request(), dict(request.query))]
    if within := request.text("within"):
        whole = dcc.Link("List them all", href=link("/series", dataset=request.data.dataset_id))
        selected = counted(len(selected_ids(search.workspace, within)), "selected incident")
        content.insert(0, note([f"Only the patterns that touch {selected} are listed. ", whole]))
    return html.Div(
        [
            page_heading(
                "Series",
                "Which crimes belong together, and why?",
                report_actions("series"),
                download,
                offences,
                advanced,
            ),
            html.Div(content, className="stack"),
            dmc.Drawer(id="series-advanced", title="How series are found", position="right"),
            dcc.Store(id="series-search", data=search.as_request()),
            dcc.Store(id="series-within", data=within),
            offences_drawer(),
            dcc.Download(id="series-file"),
            curation_dialog(),
        ]
    )


register_page(__name__, "/series", order=3, name="Series", layout=layout, role=Role.ANALYST, needs_dataset=True)


keep_in_url(series=Input("series-chosen", "data"))
keep_in_url(tab=Input("series-tab", "data"))
keep_in_url(**{name: control for name, control in CONTROLS.items() if name != "text"})

for pressed, store in (("series-picked", "series-chosen"), ("series-tab-picked", "series-tab")):
    clientside_callback(
        "(press) => press.value", Output(store, "data"), Input(pressed, "data"), prevent_initial_call=True
    )


clientside_callback(
    f"() => '{MAP}'",
    Output("series-chosen", "data", allow_duplicate=True),
    Input("series-map-all", "n_clicks"),
    prevent_initial_call=True,
)
clientside_callback(
    "(mark) => mark ? mark.properties.id : window.dash_clientside.no_update",
    Output("series-chosen", "data", allow_duplicate=True),
    Input(f"{MAP_NAME}-crimes", "clickData"),
    prevent_initial_call=True,
)


def _listing(request: dict[str, Any], within: str, values: Sequence[str | None]) -> PatternList:
    query = {name: value for name, value in zip(CONTROLS, values, strict=True) if value}
    return PatternList.of(Search.from_request(current_workspace(), request), PageRequest(query | {"within": within}))


@callback(
    Output("series-detail", "children"),
    Input("series-chosen", "data"),
    Input("series-tab", "data"),
    *_CONTEXT,
    *_LIST_STATES,
    role=Role.ANALYST,
)
def show_series(chosen: str, tab: str, request: dict[str, Any], within: str, *values: str | None) -> list[Component]:
    listing = _listing(request, within, values)
    return listing.mapped() if chosen == MAP else series_detail(listing.search, chosen, tab)


@callback(
    Output("series-ranking", "children"),
    *CONTROLS.values(),
    State("series-chosen", "data"),
    *_CONTEXT,
    role=Role.ANALYST,
)
def show_list(*arguments: Any) -> Component:
    """List other patterns, or in another order, and open the first unless the map is showing."""
    *values, chosen, request, within = arguments
    listing = _listing(request, within, values)
    if ctx.triggered_id == "series-show":
        listing = replace(listing, wanted=replace(listing.wanted, period=""))
        set_props("series-period", {"value": listing.period})
    chosen = MAP if chosen == MAP else listing.first
    set_props("series-chosen", {"data": chosen})
    return listing.drawn(chosen)


@callback(Input("series-afresh", "data"), role=Role.ANALYST, writes=True)
def search_afresh(pressed: dict[str, str]) -> None:
    """The address names the register to be replaced, so that a reload does not search again."""
    navigate(afresh=pressed["value"], series=None)


@callback(
    Output("series-advanced", "children"),
    Output("series-advanced", "opened"),
    Input("series-advanced-open", "n_clicks"),
    State("series-search", "data"),
    role=Role.ANALYST,
)
def open_advanced(_: int, request: dict[str, Any]) -> tuple[Component, bool]:
    """Build the method's controls only when they are asked for."""
    return advanced_controls(request), True
