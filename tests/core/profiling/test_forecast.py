import numpy as np
import pytest

from core.profiling.forecast import back_test, next_crime
from core.profiling.regions import regions
from core.profiling.settings import ProfileSettings
from core.profiling.timing import busiest_hours, hour_by_weekday, longest_likely_gap_days, tempo
from tests.core.profiling.towns import days, degrees, scatter, sites_at


def timed(*windows, **more):
    starts, ends = np.array(windows, "datetime64[s]").T
    return sites_at(np.zeros((len(windows), 2)), starts=starts, ends=ends, **more)


@pytest.mark.parametrize(
    ("start", "end", "share"),
    [("08:00", "16:00", 0.5), ("08:00", "13:00", 0.2), ("14:33", "14:33", 1), ("14:00", "17:00", 2 / 3)],
)
def test_aoristic_weight_in_an_afternoon_shift(start, end, share):
    week = hour_by_weekday(timed((f"2025-01-08T{start}", f"2025-01-08T{end}")))
    assert (week[2, 12:16].sum(), week.sum()) == pytest.approx((share, 1))


def test_a_window_runs_from_sunday_into_monday_and_unknown_hours_are_left_out():
    sites = timed(("2025-01-12T23:00", "2025-01-13T01:00"), ("2025-01-08", "2025-01-08"), hour_known=[True, False])
    week = hour_by_weekday(sites)
    assert (week[6, 23], week[0, 0], week.sum()) == pytest.approx((0.5, 0.5, 1))
    assert busiest_hours(sites) == "100% fall between 21:00 and 03:00"
    assert busiest_hours(sites_at(scatter(4))) is None


def test_the_time_window_holds_four_next_crimes_in_five():
    gaps = np.random.default_rng(0).exponential(7, (3000, 5))
    assert np.mean([row[4] <= longest_likely_gap_days(row[:4]) for row in gaps]) == pytest.approx(0.8, abs=0.02)


def test_tempo_and_its_trend():
    assert (
        tempo(sites_at(scatter(6), starts=days(np.arange(6) * 7)))
        .describe()
        .startswith("About one crime every 7 days.")
    )
    assert tempo(sites_at(scatter(8), starts=days([0, 60, 80, 88, 92, 94, 95, 96]))).trend == "speeding up"
    assert tempo(sites_at(scatter(6))) is None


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
    assert (result.trials, result.hits_50, result.hits_90, result.time_trials, result.time_hits) == (2, 1, 1, 2, 1)
    assert back_test(sites_at(scatter(8))) is None
    assert back_test(sites_at(scatter(8), starts=days([3] * 8))) is None
