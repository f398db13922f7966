"""What needs my attention? The inbox."""

from typing import Any

from dash import dcc, html, register_page
from dash.development.base_component import Component

from components.arrivals import arrival_notes
from components.markup import markup
from components.panels import note, page_heading
from components.routing import PageRequest
from components.series.curation_dialog import curation_dialog, subject_of
from components.server.access import Role, read_only
from components.waiting import after_search
from core.casework.datasets import datasets
from core.casework.patterns.confirmed import Series
from core.casework.patterns.inbox import inbox_of
from core.casework.patterns.ranking import left_out_words
from core.casework.patterns.references import choice_of_series
from core.casework.patterns.searches import Search
from core.casework.sharing.studies import list_studies
from core.storage.workspace import current_workspace
from core.words import day


def _inbox(request: dict[str, Any]) -> Component:
    search = Search.from_request(current_workspace(), request)

    def subject(series: Series) -> dict[str, Any] | None:
        return subject_of(search, choice_of_series(series))

    return markup(
        "inbox/inbox.html",
        inbox=inbox_of(search),
        dataset_id=search.version.dataset_id,
        left_out=left_out_words(search),
        incident_count=search.version.incidents,
        studies=list_studies(search.workspace, search.version.dataset_id),
        subject_of=None if read_only() else subject,
    )


_after_search = after_search("inbox", _inbox)


def layout(request: PageRequest) -> Component:
    """New reports, new candidates and quiet series of the current dataset."""
    latest = datasets.as_of(current_workspace(), request.data.id)
    content = [
        *arrival_notes(request.data),
        _after_search(Search(current_workspace(), request.data).as_request()),
        curation_dialog(),
    ]
    if request.data.fictional:
        own = [] if read_only() else [dcc.Link("Load your own export", href="/data"), " when you are ready."]
        content.insert(0, note(["This city and its crimes are fictional; the analysis is real. ", *own]))
    heading = page_heading("Inbox", f"{request.data.name}, with incidents up to {day(latest)}")
    return html.Div([heading, html.Div(content, className="stack")])


register_page(__name__, "/", order=0, name="Inbox", layout=layout, role=Role.ANALYST, needs_dataset=True)
