import re
from datetime import date, timedelta

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.timing.tempo import tempo_of

START = pd.Timestamp("2026-01-01 12:00")


def crimes(days, window_days=0):
    starts = START + pd.to_timedelta(np.array(days, float), unit="D").round("s")
    return pd.DataFrame({"occurred_from": starts, "occurred_to": starts + pd.Timedelta(days=window_days)})


def on_day(number):
    return START.date() + timedelta(days=number)


def test_three_crimes_in_two_days_and_one_much_later_are_a_burst_not_a_pace():
    tempo = tempo_of(crimes([0, 38, 38.4, 39]), on_day(300))
    assert tempo.words == (
        "4 crimes in 40 days: about one every 13 days, but in bursts of up to 3 in 2 days. "
        "Nothing in the 261 days to 28 Oct 2026, when the data ends. It has probably ended."
    )
    assert tempo.forecast(on_day(300)) == "No date is forecast after so long a silence."


@pytest.mark.parametrize(
    ("days", "words"),
    [
        (np.arange(6) * 7, "6 crimes in 36 days: about one every 7 days."),
        (np.arange(5), "5 crimes in 5 days: about one a day."),
        (np.arange(9) / 3 - 0.4, "9 crimes in 3 days: about 3 a day."),
        ([0, 0.1, 0.2], "3 crimes in 1 day."),
        ([0, 60, 80, 88, 92, 94, 95, 96], "8 crimes in 97 days: about one every 14 days, and speeding up."),
        ([0, 1, 2, 4, 8, 16, 36, 96], "8 crimes in 97 days: about one every 14 days, and slowing down."),
    ],
)
def test_the_rate(days, words):
    assert tempo_of(crimes(days)).words == words


def test_crimes_dated_only_to_the_month_make_no_burst():
    assert tempo_of(crimes([0, 0, 0, 31, 31], window_days=30)).burst is None


def test_one_date_has_no_tempo():
    assert tempo_of(crimes([0, np.nan])) is None


def test_a_mistyped_year_is_left_out_and_said_to_be():
    tempo = tempo_of(crimes([0, 7, 14, 3650]), on_day(15))
    assert tempo.words.startswith("3 crimes in 15 days: about one every 7 days. Nothing in the 1 day to")
    assert tempo.words.endswith("Left out: 1 with a doubtful date.")


def test_a_mistyped_end_date_does_not_revive_a_series():
    dated = crimes([0, 7, 14, 21])
    dated.loc[3, "occurred_to"] += pd.Timedelta(days=365)
    words = tempo_of(dated, on_day(300)).words
    assert words.startswith("3 crimes in 15 days")
    assert words.endswith("It has probably ended. Left out: 1 with a doubtful date.")


def test_with_no_silence_the_chance_of_more_is_that_of_a_longer_series():
    # Short, middling and long series go on with 7/17, 7/9 and 12/13; a third crime has reweighted them once.
    going_on = np.array([7 / 17, 7 / 9, 12 / 13])
    weights = np.array([0.4, 0.35, 0.25]) * going_on
    assert tempo_of(crimes([0, 5, 9])).chance_active == pytest.approx(weights @ going_on / weights.sum())


def test_a_series_goes_quiet_by_its_own_tempo():
    assert tempo_of(crimes(np.arange(8)), on_day(7 + 25)).quiet
    assert not tempo_of(crimes(np.arange(8) * 20), on_day(140 + 25)).quiet


def test_old_data_gives_no_date():
    tempo = tempo_of(crimes(np.arange(6) * 7), on_day(36))
    assert "80% likely by" in tempo.forecast(on_day(37))
    assert "too old" in tempo.forecast(date(2027, 1, 1))


def test_the_forecast_holds_about_four_next_crimes_in_five():
    random = np.random.default_rng(0)
    series = [random.exponential(random.choice([2, 5, 12, 30]), 6).cumsum() for _ in range(400)]
    on_time = [crimes(days)["occurred_from"][5].date() <= tempo_of(crimes(days[:5])).next_by for days in series]
    assert np.mean(on_time) == pytest.approx(0.8, abs=0.06)


@given(st.lists(st.floats(0, 400), min_size=2, max_size=12), st.integers(1, 20_000), st.integers(0, 60))
def test_the_rate_fits_the_dates_and_no_forecast_has_passed(days, silence, age):
    as_of = on_day(int(max(days)) + silence)
    tempo, today = tempo_of(crimes(days), as_of), as_of + timedelta(days=age)
    assert tempo == tempo_of(crimes(days[::-1]), as_of)
    assert tempo.next_by > as_of
    assert tempo.chance_active <= tempo_of(crimes(days), on_day(int(max(days)) + 1)).chance_active + 1e-9
    if every := re.search(r"one every (\d+) days", tempo.words):
        assert int(every[1]) == pytest.approx(np.ptp(days) / (len(days) - 1), abs=1.5)
    if by := re.search(r"likely by (.+)\.", tempo.forecast(today)):
        assert pd.Timestamp(by[1]).date() >= today
