import numpy as np
import pytest

from core.geography.grid import Grid, Marginal, resample


def graded():
    x = Marginal.around(np.array([0.0, 4000.0]), np.array([50.0, 300.0]), -10_000, 10_000)
    y = Marginal.around(np.array([-2000.0]), np.array([100.0]), -10_000, 10_000)
    return Grid.graded(x, y, 60)


def test_a_uniform_grid_is_squares_that_cover_the_box():
    grid = Grid.uniform(np.array([0.0, 0.0]), np.array([400.0, 100.0]), 100)
    assert grid.shape == (5, 20)
    assert grid.areas_m2 == pytest.approx(400)


def test_a_graded_grid_is_finest_at_the_mass():
    grid = graded()
    row, column = np.unravel_index(grid.areas_m2.argmin(), grid.shape)
    assert grid.shape == (60, 60)
    assert np.hypot(grid.x[column], grid.y[row] + 2000) < 300
    assert grid.areas_m2.max() > 1000 * grid.areas_m2.min()


def test_squares_tile_the_grid_and_keep_the_mass():
    grid = graded()
    centres, side_m, mass = grid.squares(grid.areas_m2)
    assert mass == pytest.approx(side_m**2)
    assert mass.sum() == pytest.approx(20_000**2)
    assert mass @ centres == pytest.approx([0, 0], abs=1)


def test_interpolation_is_exact_on_a_plane():
    grid = graded()
    values = np.add.outer(3 * grid.y, 2 * grid.x)
    x, y = np.array([-512.0, 33.0]), np.array([7.0, 900.0])
    assert grid.sample(values, x, y) == pytest.approx([-1003, 2766])
    assert resample(values, grid.x, grid.y, x, y) == pytest.approx(np.array([[-1003, 87], [1676, 2766]]))
