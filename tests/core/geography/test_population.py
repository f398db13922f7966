import numpy as np
import pytest
import shapely

from core.geography.grid import Grid
from core.geography.population import EMPTY_BLOCK_SHARE, habitable, relative_density, residents_per_cell
from tests.core.profiling.towns import HERE, layer

GRID = Grid.uniform(np.array([-1000.0, -1000.0]), np.array([1000.0, 1000.0]), 10_000)
BLOCKS = layer("population", [shapely.box(-500, 0, 0, 500), shapely.box(0, 0, 500, 500)], [300, 100])


def test_painting_agrees_with_point_in_polygon():
    ring = shapely.Point(3, 7).buffer(800).difference(shapely.Point(111, 0).buffer(300))
    shapes = [
        shapely.reverse(ring),
        shapely.MultiPolygon([shapely.box(701, 701, 2000, 2000), shapely.box(1, 1, 55, 55)]),
    ]
    expected = shapely.contains_xy(shapely.union_all(shapes), *GRID.points.T)
    assert (habitable({"water": layer("water", shapes)}, HERE, GRID).ravel() != expected).all()


def test_ground_outside_the_layer_is_unknown():
    density = relative_density(BLOCKS, HERE, GRID)[GRID.cell_of(np.array([-250, 250, 900]), np.array([250, 250, 0]))]
    assert density - EMPTY_BLOCK_SHARE == pytest.approx([1.5, 0.5, np.nan], nan_ok=True)


def test_residents_add_up():
    assert residents_per_cell({"population": BLOCKS}, HERE, GRID).sum() == pytest.approx(400)
    assert residents_per_cell({}, HERE, GRID) is None
