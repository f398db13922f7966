"""Any number of incidents on a map. The server clusters them for each view."""

from collections.abc import Sequence

import flask
import numpy as np
from dash.development.base_component import Component
from numpy.typing import ArrayLike

from components.maps.crimes import point_feature, point_layer
from core.casework.basemaps import MAX_ZOOM
from core.errors import InputError
from core.geography.clusters import cluster
from core.geography.mercator import Frame

_MAX_VIEW_PX = 8192


def clustered_points(layer_id: str, url: str) -> Component:
    """The points that `url` serves with `points_response`. Set the layer's `url` to show others.

    A click on one incident puts its id in `clickData["properties"]["id"]`.
    """
    return point_layer(layer_id, "clusters", url=url)


def points_response(latitudes: ArrayLike, longitudes: ArrayLike, ids: Sequence[str]) -> flask.Response:
    """The clusters in the request's `view`. With no view, a stand-in that tells the browser where to ask."""
    if "view" not in flask.request.args:
        return flask.jsonify(point_feature(0, 0, {"source": flask.request.full_path}))
    found = cluster(np.asarray(latitudes, float), np.asarray(longitudes, float), _frame(flask.request.args["view"]))
    examples = map(str, np.take(ids, found.rows))
    places = np.column_stack([found.latitudes, found.longitudes]).round(6).tolist()
    return flask.jsonify(list(zip(places, found.counts.tolist(), examples, strict=True)))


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
