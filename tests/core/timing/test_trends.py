from datetime import date

import numpy as np
import pandas as pd
import pytest

from core.errors import InputError
from core.incidents.table import Incidents
from core.timing.as_of import runs_to
from core.timing.trends import Comparison, district_trends, equal_rate_p_values, holm

END = pd.Timestamp("2025-06-30 12:00")


def incidents_of(days_ago_by_district, window_days=0):
    rows = [(name, END - pd.Timedelta(days=int(ago))) for name, days in days_ago_by_district.items() for ago in days]
    table = pd.DataFrame(rows, columns=["district", "occurred_from"]).astype({"district": "str"})
    table["occurred_to"] = table["occurred_from"] + pd.Timedelta(days=window_days)
    return Incidents.build(table.assign(incident_id=table.index.astype("str"), latitude=1.0, longitude=1.0))


def trends_of(incidents):
    return district_trends(incidents, runs_to(incidents))


def daily(count, days=400):
    return list(np.repeat(np.arange(days), count))


def test_p_values_match_hand_arithmetic():
    # 0 of 10: 2 / 1024. 2 of 10: 2 * (1 + 10 + 45) / 1024.
    p_values = equal_rate_p_values(np.array([0, 8, 5, 0]), np.array([10, 2, 5, 0]))
    assert p_values == pytest.approx([2 / 1024, 112 / 1024, 1, 1])


def test_holm_stops_at_the_first_failure():
    # In order, the bars are 0.0125, 0.0167, 0.025 and 0.05.
    assert holm(np.array([0.04, 0.012, 0.03, 0.016])).tolist() == [False, True, False, True]


def test_a_real_rise_is_flagged_and_a_small_one_is_not():
    trends = trends_of(incidents_of({"North": daily(1) + daily(2, 28), "South": daily(4) + daily(1, 10)}))
    north, south = trends.districts
    assert (trends.latest.first, trends.latest.last) == (date(2025, 6, 3), date(2025, 6, 30))
    assert (trends.previous.last, trends.last_year.last) == (date(2025, 6, 2), date(2024, 6, 30))
    assert (north.district, north.count, north.previous) == ("North", 84, Comparison(28, "up"))
    assert (south.count, south.last_year) == (122, Comparison(112, None))
    assert trends.whole.count == 206


def test_pure_noise_in_twenty_districts_rarely_flags_anything():
    random = np.random.default_rng(1)
    counts = random.poisson(40, (1000, 20, 3))
    assert np.mean([holm(equal_rate_p_values(city[:, :1], city[:, 1:])).any() for city in counts]) <= 0.05


def test_stray_old_reports_do_not_make_last_year_look_quiet():
    trends = trends_of(incidents_of({"North": [*daily(4, 100), 370, 380, 900]}))
    assert trends.whole.last_year is None
    assert trends.whole.previous == Comparison(112, None)


def test_a_period_that_the_data_only_partly_covers_is_not_compared():
    assert trends_of(incidents_of({"North": daily(30, 55)})).whole.previous is None


def test_a_missing_fortnight_is_not_a_fall():
    trends = trends_of(incidents_of({"North": [ago for ago in daily(4) if not 5 <= ago < 19]}))
    assert not trends.latest.covered
    assert not trends.whole.flagged


def test_mistyped_future_dates_and_a_half_exported_day_do_not_move_the_period():
    trends = trends_of(incidents_of({"North": [*daily(20), -1, -1, -12, -3000]}))
    assert trends.latest.last == END.date()
    assert trends.whole.count == 560


def test_incidents_without_districts_or_few_in_number_give_one_row():
    trends = trends_of(incidents_of({None: [0, 3]}))
    assert (trends.whole.count, trends.whole.previous, trends.districts) == (2, None, ())


def test_month_only_dates_are_refused():
    with pytest.raises(InputError, match="month"):
        trends_of(incidents_of({"North": daily(1)}, window_days=30))
