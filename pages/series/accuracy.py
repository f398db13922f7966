"""The tab that scores the search on screen against reviews and known series."""

from dash import dcc, html
from dash.development.base_component import Component

from components.routing import link
from components.series.precision_recall import REVIEWS_CAVEAT, precision_recall, tally_table
from core.casework.evaluations import Evaluations
from core.casework.patterns.searches import Search
from core.series.evaluation.tally import checkable, series_by_id
from core.series.pattern_types import WORTH_A_LOOK
from core.series.precision_recall import run_curve


def accuracy(search: Search) -> Component:
    evaluations = Evaluations(search.workspace, search.version)
    tally, labelled = evaluations.tally(search), evaluations.labelled
    parts = [html.P(tally.words), tally_table(tally)]
    if tally.is_reviewed:
        parts.append(html.P(REVIEWS_CAVEAT, className="soft"))
    candidates = checkable(search.candidates, series_by_id(labelled))
    if curve := run_curve(candidates, labelled, 0 if search.is_trial else WORTH_A_LOOK):
        caveat = "Series that taught the search flatter it here. Evaluation scores only series that it has not seen."
        parts += [precision_recall(curve), html.P(caveat, className="soft")]
    else:
        why = "To measure what the search misses takes series from a file or a series column, or planted ones."
        parts.append(html.P(why, className="soft"))
    planted = link("/evaluation", dataset=search.version.dataset_id, on="planted")
    return html.Div([*parts, dcc.Link("Test it on series planted in your data", href=planted)], className="stack")
