import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.timing.hours import aoristic, hour_by_weekday, peak_hours


def timed(*windows, hour_known=True):
    starts, ends = np.array(windows, "datetime64[s]").T
    return pd.DataFrame({"occurred_from": starts, "occurred_to": ends, "hour_known": hour_known})


def at(*clocks):
    return timed(*((f"2025-01-08T{clock}",) * 2 for clock in clocks))


@pytest.mark.parametrize(
    ("start", "end", "share"),
    [("08:00", "16:00", 0.5), ("08:00", "13:00", 0.2), ("14:33", "14:33", 1), ("14:00", "17:00", 2 / 3)],
)
def test_aoristic_weight_in_an_afternoon_shift(start, end, share):
    week = hour_by_weekday(timed((f"2025-01-08T{start}", f"2025-01-08T{end}")))
    assert (week[2, 12:16].sum(), week.sum()) == pytest.approx((share, 1))


def test_a_window_runs_from_sunday_into_monday_and_unknown_hours_are_left_out():
    crimes = timed(("2025-01-12T23:00", "2025-01-13T01:00"), ("2025-01-08", "2025-01-08"), hour_known=[True, False])
    week = hour_by_weekday(crimes)
    assert (week[6, 23], week[0, 0], week.sum()) == pytest.approx((0.5, 0.5, 1))


@given(st.floats(0, 167.9), st.floats(0, 23.9))
def test_the_week_folds_into_the_day(start, length):
    week, day = (aoristic(np.array([start % hours]), np.array([length]), hours)[0] for hours in (168, 24))
    assert week.reshape(7, 24).sum(axis=0) == pytest.approx(day, abs=2e-3)
    assert day.sum() == pytest.approx(1, abs=2e-3)


def test_the_peak_crosses_midnight_and_leaves_a_stray_out():
    assert peak_hours(at("22:10", "23:30", "00:40", "02:50", "13:00")).words == (
        "Peak hours 22:00–03:00, with 4 of 5 crimes."
    )


def test_a_narrow_peak_is_centred():
    assert peak_hours(at("14:10", "14:30", "14:50")).name == "13:00–16:00"


def test_unknown_hours_and_windows_of_a_day_or_more_are_counted_and_have_no_say():
    vague = timed(("2025-01-08", "2025-01-08T23:59"), ("2025-01-08T03", "2025-01-10T05"), hour_known=[False, True])
    assert peak_hours(pd.concat([at("14:10", "14:30"), vague])).words == (
        "Peak hours 13:00–16:00, with 2 of 2 timed crimes. 2 crimes have no known hour."
    )
    assert peak_hours(vague).words == "2 crimes have no known hour."
