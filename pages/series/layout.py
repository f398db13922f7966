"""The series page: a ranked list beside the chosen series."""

from typing import Any

import dash_mantine_components as dmc
from dash import Input, Output, State, clientside_callback, dcc, html, register_page, set_props
from dash.development.base_component import Component

from components.controls import icon, menu, options_of
from components.markup import markup
from components.panels import note, page_heading
from components.reports.actions import report_actions
from components.routing import PageRequest, keep_in_url, link
from components.series.curation_dialog import curation_dialog
from components.server.access import Role, callback
from components.waiting import after_search
from core.casework.patterns.ranking import DECISIONS, ORDERS, chance_words, choices_with, ranked, worth_listing
from core.casework.patterns.references import SeriesChoice, selection_reference
from core.casework.patterns.searches import NotSearchedError, Search
from core.storage.workspace import current_workspace
from core.words import counted
from pages.series.advanced import advanced_controls, settings_from
from pages.series.detail import TABS, series_detail

MOST_LISTED = 200
_WHEN_EMPTY = {
    "review": "No candidate awaits a decision.",
    "confirmed": "Confirm a candidate to give it a number and follow it.",
    "dismissed": "Nothing has been dismissed.",
}


def _ranking(search: Search, decision: str, order: str, chosen: str) -> tuple[Component, SeriesChoice | None]:
    """The list and its first series, which is marked unless another is chosen."""
    choices = choices_with(search, decision)
    entries = ranked(search, worth_listing(choices), order, MOST_LISTED)
    first = entries[0].choice if entries else None
    shown = {"chosen": chosen or (first and first.reference), "more": len(choices) - len(entries)}
    return markup("series/ranking.html", entries=entries, when_empty=_WHEN_EMPTY[decision], **shown), first


def _results(searched: dict[str, Any], query: dict[str, str]) -> Component:
    search, request = Search.from_request(current_workspace(), searched), PageRequest(query)
    if search.models.run.taught != search.known.key and request.flag("learn"):
        raise NotSearchedError(search)
    selection = request.text("selection")
    chosen = request.text("series") or (selection and selection_reference(selection))
    decision = request.choice("show", "confirmed" if chosen.startswith("n") else "review", DECISIONS)
    order, tab = request.choice("order", "likely", ORDERS), request.choice("tab", "overview", TABS)
    ranking, first = _ranking(search, decision, order, chosen)
    chosen = chosen or (first.reference if first else "")
    side = [
        dmc.SegmentedControl(
            id="series-decision", data=options_of(DECISIONS), value=decision, size="xs", **{"aria-label": "Show"}
        ),
        dmc.Select(
            id="series-order",
            data=options_of(ORDERS),
            value=order,
            allowDeselect=False,
            size="xs",
            **{"aria-label": "Order"},
        ),
        html.Div(ranking, id="series-ranking"),
        html.P(chance_words(search), className="soft key"),
    ]
    if not search.is_current:
        again = link("/series", **query | {"dataset": search.version.dataset_id, "learn": "true"})
        side.append(dcc.Link("Search again, learning from confirmed series", href=again, className="key"))
    return html.Div(
        [
            html.Aside(side, className="panel ranking fill", **{"aria-label": "Series"}),
            html.Div(series_detail(search, chosen, tab), id="series-detail", className="stack"),
            dcc.Store(id="series-picked"),
            dcc.Store(id="series-tab-picked"),
            dcc.Store(id="series-chosen", data=chosen),
            dcc.Store(id="series-tab", data=tab),
        ],
        className="columns series-page",
    )


_after_search = after_search("series", _results)


def layout(request: PageRequest) -> Component:
    """The current dataset's series, found in the background if need be."""
    search = Search(current_workspace(), request.data, settings_from(request), request.text("within"))
    advanced = dmc.Button(
        "Advanced", id="series-advanced-open", variant="default", size="xs", leftSection=icon("sliders")
    )
    downloads = [("series", "This series"), ("all", "All candidates")]
    items = [
        html.Button(f"{label} ({name})", className="button", id={"series-download": what, "kind": kind})
        for what, label in downloads
        for kind, name in (("xlsx", "Excel"), ("csv", "CSV"))
    ]
    download = menu("Download", "download", items)
    content = [_after_search(search.as_request(), dict(request.query))]
    if search.within:
        whole = dcc.Link("Search the whole dataset", href=link("/series", dataset=request.data.dataset_id))
        content.insert(0, note([f"Only {counted(len(search.incidents), 'selected incident')} are searched. ", whole]))
    return html.Div(
        [
            page_heading(
                "Series", "Which crimes belong together, and why?", report_actions("series"), download, advanced
            ),
            html.Div(content, className="stack"),
            dmc.Drawer(id="series-advanced", title="How series are found", position="right"),
            dcc.Store(id="series-search", data=search.as_request()),
            dcc.Download(id="series-file"),
            curation_dialog(),
        ]
    )


register_page(__name__, "/series", order=3, name="Series", layout=layout, role=Role.ANALYST, needs_dataset=True)


keep_in_url(series=Input("series-chosen", "data"))
keep_in_url(tab=Input("series-tab", "data"))
keep_in_url(show=Input("series-decision", "value"), order=Input("series-order", "value"))

for pressed, store in (("series-picked", "series-chosen"), ("series-tab-picked", "series-tab")):
    clientside_callback(
        "(press) => press.value", Output(store, "data"), Input(pressed, "data"), prevent_initial_call=True
    )


@callback(
    Output("series-detail", "children"),
    Input("series-chosen", "data"),
    Input("series-tab", "data"),
    State("series-search", "data"),
    role=Role.ANALYST,
)
def show_series(chosen: str, tab: str, request: dict[str, Any]) -> list[Component]:
    return series_detail(Search.from_request(current_workspace(), request), chosen, tab)


@callback(
    Output("series-ranking", "children"),
    Input("series-decision", "value"),
    Input("series-order", "value"),
    State("series-search", "data"),
    role=Role.ANALYST,
)
def show_list(decision: str, order: str, request: dict[str, Any]) -> Component:
    """List other series, or in another order, and open the first."""
    ranking, first = _ranking(Search.from_request(current_workspace(), request), decision, order, "")
    set_props("series-chosen", {"data": first.reference if first else ""})
    return ranking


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
