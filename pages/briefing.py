"""What does command need to know?"""

import io
from typing import Any

import dash_mantine_components as dmc
import flask
from dash import Input, Output, State, ctx, dcc, html, register_page, set_props
from dash.development.base_component import Component
from flask.typing import ResponseReturnValue

from components.controls import EVERY_WORD, icon
from components.markup import markup
from components.routing import PageRequest, keep_in_url, link, navigate
from components.server.access import Role, audit, callback, current_user, route
from components.server.jobs import Job
from core.casework.datasets import datasets
from core.casework.patterns.fitting import run_search
from core.casework.patterns.references import SeriesChoice
from core.casework.patterns.searches import NotSearchedError
from core.casework.sharing.briefings import MOST_SERIES, Briefing
from core.storage.workspace import current_workspace
from core.words import counted

NO_SERIES = "none"
SEARCH = Job("briefing", run_search, role=Role.VIEWER)


def _briefing(version_id: str) -> Briefing:
    workspace = current_workspace()
    return Briefing(workspace, datasets.version(workspace, version_id), current_user().may(Role.ANALYST))


def _waiting(choice: SeriesChoice) -> list[Component]:
    return [html.H2(choice.title), html.Div([dmc.Loader(), html.P("Drawing this series…")], className="empty-state")]


def _bar(briefing: Briefing, references: list[str], shown: int, count: int) -> Component:
    def button(words: str, name: str, **props: Any) -> Component:
        return dmc.Button(words, id=f"briefing-{name}", variant="default", size="xs", **props)

    pdf = link(f"/download/briefing/{briefing.version.id}", series=",".join(references))
    return html.Div(
        [
            dcc.Link("Leave", href=link("/", dataset=briefing.version.dataset_id), className="button"),
            html.Span(briefing.footer, className="soft"),
            button("←", "back", **{"aria-label": "Previous slide"}),
            html.Span(f"{shown} / {count}", id="briefing-count", role="status"),
            button("→", "next", **{"aria-label": "Next slide"}),
            button("Choose series", "choose"),
            html.A([icon("download"), " PDF"], href=pdf, className="button"),
            button("Full screen", "full"),
        ],
        className="row briefing-bar",
    )


def layout(request: PageRequest) -> Component:
    """The opening slides at once. The series' slides follow one by one while those are read."""
    briefing = _briefing(request.data.id)
    chosen = briefing.chosen(request.text("series").split(",") if request.text("series") else None)
    references = [choice.reference for choice in chosen]
    slides = [(f"opening-{n}", markup("slide.html", slide=each)) for n, each in enumerate(briefing.opening_slides())]
    slides += [(choice.reference, _waiting(choice)) for choice in chosen]
    shown = min(max(int(request.number("slide") or 1), 1), len(slides))
    sections = [
        html.Section(content, id=f"slide-{name}", className="slide", **({"data-shown": ""} if place == shown else {}))
        for place, (name, content) in enumerate(slides, 1)
    ]
    return html.Div(
        [
            dmc.VisuallyHidden(html.H1("Briefing")),
            html.Div(sections, id="briefing-stage", className="briefing-stage"),
            SEARCH.panel(),
            _bar(briefing, references, shown, len(slides)),
            dmc.Modal(id="briefing-chooser", title="Series with a slide of their own"),
            dcc.Store(id="briefing-deck", data={"version": request.data.id, "series": references}),
            dcc.Store(id="briefing-to-draw", data=sorted(references, key=lambda name: name != slides[shown - 1][0])),
            dcc.Store(id="briefing-slide", data=shown),
        ],
        className="briefing",
    )


register_page(__name__, "/briefing", order=6, layout=layout, role=Role.VIEWER, bare=True, needs_dataset=True)


keep_in_url(slide=Input("briefing-slide", "data"))


@callback(
    Output("briefing-stage", "aria-busy"),
    Input("briefing-to-draw", "data"),
    Input(SEARCH.result_id, "data"),
    State("briefing-deck", "data"),
    role=Role.VIEWER,
    on_arrival=True,
)
def draw_next_series(references: list[str], _: str | None, deck: dict[str, Any]) -> bool:
    """Draw one waiting slide, then ask for the next, so that one briefing never takes many of the server's threads."""
    briefing = _briefing(deck["version"])
    for choice in briefing.chosen(references[:1]):
        try:
            slide = briefing.series_slide(choice)
        except NotSearchedError as missing:
            if ctx.triggered_id == SEARCH.result_id:
                raise
            audit("run", what="search", dataset=briefing.version.dataset_id)
            SEARCH.start(**missing.search.as_job())
            return True
        set_props(f"slide-{choice.reference}", {"children": markup("slide.html", slide=slide)})
    if references[1:]:
        set_props("briefing-to-draw", {"data": references[1:]})
    return bool(references[1:])


@callback(
    Output("briefing-chooser", "children"),
    Output("briefing-chooser", "opened"),
    Input("briefing-choose", "n_clicks"),
    State("briefing-deck", "data"),
    role=Role.VIEWER,
)
def open_chooser(_: int, deck: dict[str, Any]) -> tuple[Component, bool]:
    """Offer the series that this user may brief on."""
    options = [
        {"value": choice.reference, "label": f"{choice.title} ({counted(len(choice.incident_ids), 'crime')})"}
        for choice in _briefing(deck["version"]).choices()
    ]
    picker = dmc.MultiSelect(
        id="briefing-series",
        label="Series, in the order of their slides",
        data=options,
        value=deck["series"],
        maxValues=MOST_SERIES,
        searchable=True,
        filter=EVERY_WORD,
        nothingFoundMessage="No such series has been confirmed.",
    )
    # The button is above the list, which would cover it when open.
    return dmc.Stack([dmc.Group(dmc.Button("Show these", id="briefing-show"), justify="end"), picker], gap=0), True


@callback(
    Input("briefing-show", "n_clicks"),
    State("briefing-series", "value"),
    State("briefing-deck", "data"),
    role=Role.VIEWER,
)
def show_chosen(_: int, references: list[str], deck: dict[str, Any]) -> None:
    """The choice goes in the address, so a briefing can be bookmarked."""
    dataset_id = _briefing(deck["version"]).version.dataset_id
    navigate(link("/briefing", dataset=dataset_id, series=",".join(references) or NO_SERIES))


@route("/download/briefing/<version_id>", role=Role.VIEWER)
def download(version_id: str) -> ResponseReturnValue:
    briefing = _briefing(version_id)
    chosen = briefing.chosen(flask.request.args.get("series", "").split(","))
    references = [choice.reference for choice in chosen]
    try:
        content = io.BytesIO(briefing.pdf(references))
    except NotSearchedError:
        return flask.redirect(link("/briefing", dataset=briefing.version.dataset_id, series=",".join(references)))
    audit("export", what="briefing", dataset=briefing.version.dataset_id, series=",".join(references))
    return flask.send_file(content, as_attachment=True, download_name="briefing.pdf")
