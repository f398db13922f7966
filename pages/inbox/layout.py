"""What needs my attention? The inbox."""

from typing import Any

from dash import dcc, html
from dash.development.base_component import Component

from components.markup import markup
from components.panels import note, page_heading
from components.routing import PageRequest, page
from components.series.curation_dialog import curation_dialog, subject_of
from components.series.searching import after_search
from components.server.access import Role, read_only
from core.casework.patterns.confirmed import Series
from core.casework.patterns.inbox import inbox_of
from core.casework.patterns.searches import Search
from core.casework.sharing.studies import list_studies
from core.storage.workspace import current_workspace
from core.words import day


def _inbox(search: Search, _: dict[str, str]) -> Component:
    def subject(series: Series) -> dict[str, Any] | None:
        return subject_of(search, series.reference, series)

    return markup(
        "inbox/inbox.html",
        inbox=inbox_of(search),
        dataset_id=search.version.dataset_id,
        incident_count=search.version.incidents,
        studies=list_studies(search.workspace),
        subject_of=None if read_only() else subject,
    )


_after_search = after_search("inbox", _inbox)


@page("/", "Inbox", Role.ANALYST, needs_dataset=True)
def layout(request: PageRequest) -> Component:
    """New reports, new candidates and quiet series of the current dataset."""
    search = Search(current_workspace(), request.data)
    latest = search.incidents.table["occurred_from"].iloc[-1]
    content = [_after_search(search, {}), curation_dialog()]
    if request.data.fictional:
        own = [] if read_only() else [dcc.Link("Load your own export", href="/data"), " when you are ready."]
        content.insert(0, note(["This city and its crimes are fictional; the analysis is real. ", *own]))
    heading = page_heading("Inbox", f"{request.data.name}, with incidents up to {day(latest)}")
    return html.Div([heading, html.Div(content, className="stack")])
