"""The tab that scores the search on screen against the known series."""

from dash import dcc, html
from dash.development.base_component import Component

from components.panels import empty_state
from components.routing import link
from components.series.precision_recall import precision_recall
from core.casework.patterns.searches import Search
from core.series.pattern_types import POSSIBLE
from core.series.precision_recall import run_curve


def accuracy(search: Search) -> Component:
    curve = run_curve(search.candidates, search.known.incidents, 0 if search.is_trial else POSSIBLE)
    if curve is not None:
        caveat = "Series that taught the search flatter it here. Evaluation scores only series that it has not seen."
        return html.Div([precision_recall(curve), html.P(caveat, className="soft")])
    evaluation = dcc.Link(
        "Test it on series planted in your data", href=link("/evaluation", dataset=search.version.dataset_id)
    )
    return empty_state("This dataset has no known series to score the search against.", evaluation)
