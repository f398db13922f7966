"""Any number of incidents on a map. The server clusters them for each view."""

import flask
import numpy as np
from dash import html
from dash.development.base_component import Component

from components.maps.crimes import point_feature, point_layer
from core.casework.basemaps import MAX_ZOOM
from core.casework.exploring import Exploration
from core.errors import InputError
from core.geography.clusters import cluster
from core.geography.mercator import Frame
from core.words import counted

_MAX_VIEW_PX = 8192


def clustered_points(layer_id: str, url: str) -> Component:
    """The points that `url` serves with `points_response`. Set the layer's `url` to show others.

    A click on one incident puts its id in `clickData["properties"]["id"]`.
    """
    return point_layer(layer_id, "clusters", url=url)


def points_count(layer_id: str) -> Component:
    """Where that layer says what it has drawn and what it has not."""
    return html.P(id=f"{layer_id}-count", className="points-count soft", tabIndex="0")


def points_response(found: Exploration) -> flask.Response:
    """The clusters in the request's `view`. With no view, a stand-in that tells the browser where to ask."""
    if "view" not in flask.request.args:
        return flask.jsonify(point_feature(0, 0, {"source": flask.request.full_path}))
    frame = _frame(flask.request.args["view"])
    latitudes, longitudes, ids = found.places()
    near = cluster(latitudes, longitudes, frame)
    # Only clusters that can be seen, so that their numbers add up to the count.
    seen = frame.bounds.holds(near.latitudes, near.longitudes)
    places = np.column_stack([near.latitudes, near.longitudes])[seen].round(6).tolist()
    counts, examples = near.counts[seen].tolist(), ids[near.rows[seen]].tolist()
    clusters = list(zip(places, counts, examples, strict=True))
    return flask.jsonify(clusters=clusters, words=_count_words(found, len(ids), sum(counts)))


def _count_words(found: Exploration, placed: int, drawn: int) -> str:
    """Accounts for every incident in the table."""
    matching = len(found.rows)
    remarks = {
        "{} no place and cannot be drawn.": (matching - placed, "has", "have"),
        "{} outside this view.": (placed - drawn, "is", "are"),
        "{} a doubtful place.": (found.doubtful, "has", "have"),
    }
    said = [words.format(counted(*count)) for words, count in remarks.items() if count[0]]
    return " ".join([f"The map shows {drawn:,} of {counted(matching, 'matching incident')}.", *said])


def _frame(view: str) -> Frame:
    """From "zoom,left,top,width,height"."""
    try:
        zoom, left_px, top_px, width_px, height_px = map(float, view.split(","))
        sizes_fit = 0 <= zoom <= MAX_ZOOM and 0 <= width_px <= _MAX_VIEW_PX and 0 <= height_px <= _MAX_VIEW_PX
        if not (sizes_fit and abs(left_px) + abs(top_px) < 1e10):
            raise ValueError(view)
    except ValueError as error:
        raise InputError("That is not a view of a map; reload the page.") from error
    return Frame(zoom, left_px, top_px, int(width_px), int(height_px), scale=1)
