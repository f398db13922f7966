import numpy as np
import pytest

from core.profiling.forecast import back_test, next_crime
from core.profiling.regions import regions
from core.profiling.settings import ProfileSettings
from tests.core.profiling.towns import days, degrees, scatter, sites_at


def test_the_forecast_adds_the_trip_to_the_doubt_about_the_anchor():
    settings = ProfileSettings("bayes", metric="euclidean", decay="normal", buffer_m=0, reach_m=1000)
    half = regions(next_crime(sites_at(scatter(8)), settings))[0]
    assert half.area_km2 == pytest.approx(np.pi * (1 + 1 / 8), rel=0.06)


def test_the_forecast_expects_a_return_to_a_favourite_place():
    surface = next_crime(sites_at([*scatter(6, 1000), *scatter(6, 20, (1500, 1500))]))
    assert surface.density_at(*degrees(1500, 1500)) > 10 * surface.density_at(*degrees(-1500, -1500))


def test_the_back_test_sees_only_earlier_crimes():
    result = back_test(
        sites_at([(0, 500), (500, -300), (-500, -300), (0, 0), (90_000, 0)], starts=days([0, 5, 10, 15, 400]))
    )
    assert (result.trials, result.hits_50, result.hits_90, result.time_hits) == (2, 1, 1, 1)
    assert back_test(sites_at(scatter(8))) is None
    assert back_test(sites_at(scatter(8), starts=days([3] * 8))) is None
