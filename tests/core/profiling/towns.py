"""Small invented places, laid out in metres."""

import numpy as np
import shapely

from core.geography.layers import Layer
from core.geography.projection import LocalProjection
from core.profiling.sites import Sites

HERE = LocalProjection(40.0, -30.0)


def sites_at(points, around=HERE, **more):
    return Sites.build(*around.to_degrees(*np.asarray(points, float).T), **more)


def degrees(x_m, y_m):
    return tuple(map(float, HERE.to_degrees(x_m, y_m)))


def metres(place, around=HERE):
    return np.array(around.to_metres(*place))


def layer(kind, shapes, values=None):
    in_degrees = shapely.transform(np.array(shapes), lambda xy: np.column_stack(HERE.to_degrees(*xy.T)[::-1]))
    return Layer.build(kind, in_degrees, values=values)


def scatter(count, scale_m=600, centre=(0, 0), seed=0):
    """Points in opposite pairs, so that their centre is exact."""
    half = np.random.default_rng(seed).normal(0, scale_m, (count // 2, 2))
    return np.concatenate([half, -half]) + centre


def days(offsets):
    return np.datetime64("2025-01-06T12:00") + (np.asarray(offsets) * 24).astype("timedelta64[h]")


def river_town():
    """Blocks of 200 m from -1,000 to 1,000. A river runs between x = 0 and 200, with one bridge at y = 1,000."""
    steps = range(-1000, 1001, 200)
    avenues = [[(x, y), (x, y + 200)] for x in steps for y in steps[:-1]]
    streets = [[(x, y), (x + 200, y)] for x in steps[:-1] for y in steps if x != 0 or y == 1000]
    return layer("streets", [shapely.LineString(line) for line in avenues + streets])


def share_where(surface, holds):
    cells = surface.cells()
    return cells.probability[holds(*HERE.to_metres(cells.latitude, cells.longitude))].sum()
