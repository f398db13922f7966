from datetime import date, datetime, timedelta

import pytest

from core.errors import Answer, InputError
from core.timing.as_of import runs_to
from core.words import day
from tests.core.incidents.files import column


def windows(reading):
    return [
        (str(a), str(b)) for a, b in zip(column(reading, "occurred_from"), column(reading, "occurred_to"), strict=True)
    ]


def starts(reading):
    return [start for start, _ in windows(reading)]


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-25 21:30",
        "2024-03-25T21:30:00.000",
        "3/25/2024 9:30:00 PM",
        "25/03/24 21:30",
        "25.03.2024 21.30",
        "25/03/2024 9:30 p. m.",
        "03/25/2024 2130",
        "25MAR2024:21:30:00",
        "Monday, March 25th, 2024 at 9:30pm",
        "Mon Mar 25 21:30:00 EDT 2024",
        "martes 25 de marzo de 2024 21:30",
        "25 mars 2024 21h30",
        "2024年3月25日 21:30",
        "202403252130",
        "45376.895833",
        "2024-03-25T21:30:00-04:00",
        "2024-03-26T07:00:00+05:30",
    ],
)
def test_one_moment_in_any_notation(read, written):
    assert starts(read({"date": [written]})) == ["2024-03-25 21:30:00"]


@pytest.mark.parametrize(
    ("times", "expected"),
    [
        (["5", "130", "2359"], ["00:05", "01:30", "23:59"]),
        (["5", "13", "23"], ["05:00", "13:00", "23:00"]),
        (["0005", "0013"], ["00:05", "00:13"]),
        (["13000", "235900"], ["01:30", "23:59"]),
        (["0.25", "0.5"], ["06:00", "12:00"]),
        (["12:15 AM", "12:15 PM", "9 pm"], ["00:15", "12:15", "21:00"]),
        (["1899-12-30 07:45:00", "1899-12-30 19:00:00"], ["07:45", "19:00"]),
    ],
)
def test_time_column_beside_a_dummy_midnight(read, times, expected):
    reading = read({"date": ["2024-03-05 00:00"] * len(times), "time": times})
    assert starts(reading) == [f"2024-03-05 {clock}:00" for clock in expected]


def test_windows_reversed_open_and_partly_known(read):
    reading = read(
        {
            "date": None,
            "date_from": ["2024-03-05 18:00", "2024-03-05 18:00", "", "2024-03-05 18:00", "2024-03-05"],
            "date_to": ["2024-03-05 08:00", "", "2024-03-06 07:00", "9999-12-31", "2024-03-07"],
        }
    )
    assert windows(reading) == [
        ("2024-03-05 08:00:00", "2024-03-05 18:00:00"),
        ("2024-03-05 18:00:00", "2024-03-05 18:00:00"),
        ("2024-03-06 07:00:00", "2024-03-06 07:00:00"),
        ("2024-03-05 18:00:00", "2024-03-05 18:00:00"),
        ("2024-03-05 00:00:00", "2024-03-07 23:59:59"),
    ]
    assert column(reading, "hour_known") == [True, True, True, True, False]


def test_an_end_time_before_the_start_is_next_morning(read):
    night = [("2024-03-05 22:00:00", "2024-03-06 06:00:00")]
    assert windows(read({"date": ["2024-03-05"], "time_from": ["2200"], "time_to": ["0600"]})) == night
    assert windows(read({"date": ["2024-03-05"], "time": ["22:00-06:00"]})) == night


@pytest.mark.parametrize("month", ["2024-02", "Feb 2024", "02/2024", "202402", "Feb-24"])
def test_a_month_spans_the_month(read, month):
    assert windows(read({"date": [month]})) == [("2024-02-01 00:00:00", "2024-02-29 23:59:59")]


def test_date_in_five_columns(read):
    parts = {"YEAR": [2024, 2023], "MONTH": ["3", "12"], "DAY": [5, 31], "HOUR": [0, 23], "MINUTE": [7, 59]}
    assert starts(read(parts | {"date": None})) == ["2024-03-05 00:07:00", "2023-12-31 23:59:00"]


def test_midnight_is_a_dummy_only_when_it_is_too_common(read):
    hours = [f"2024-03-05 {hour:02}:00" for hour in range(24)] * 3
    assert all(column(read({"date": hours}), "hour_known"))
    assert sum(column(read({"date": hours + ["2024-03-06 00:00"] * 20}), "hour_known")) == 23 * 3


def test_midnight_utc_throughout_is_a_plain_date(read):
    assert windows(read({"date": ["2024-03-05T00:00:00Z"]})) == [("2024-03-05 00:00:00", "2024-03-05 23:59:59")]


def test_a_stated_zone_wins(read):
    assert starts(read({"date": ["2024-03-26T01:30:00Z"]}, time_zone="UTC")) == ["2024-03-26 01:30:00"]
    with pytest.raises(InputError, match="not a time zone"):
        read({"date": ["2024-03-26T01:30:00Z"]}, time_zone="Mars")


@pytest.mark.parametrize("written", ["2024-03-26T01:30:00Z", "2024/03/26 01:30:00+00", "1711416600", "1711416600000"])
def test_a_few_times_marked_utc_cannot_show_that_they_are(read, written):
    with pytest.raises(InputError, match="UTC or local to America/New_York") as raised:
        read({"date": [written]})
    assert raised.value.answer is Answer.TIME_ZONE
    assert starts(read({"date": [written]}, time_zone="America/New_York")) == ["2024-03-25 21:30:00"]


def marked_utc(hours, shift_h=0):
    """January days in a town that is five hours behind UTC."""
    times = [datetime(2024, 1, 3 + row % 20, hour, 0) + timedelta(hours=shift_h) for row, hour in enumerate(hours)]
    return {"date": [f"{time:%Y-%m-%dT%H:%M:%S}Z" for time in times]}


@pytest.mark.parametrize("shift_h", [0, 5])
def test_the_quiet_hours_show_whether_times_are_really_utc(read, shift_h):
    hours = [*range(8, 24), 1, 2] * 12
    assert [time.hour for time in column(read(marked_utc(hours, shift_h)), "occurred_from")] == hours


@pytest.mark.parametrize("shift_h", [0, 5])
def test_so_does_a_pile_of_dummy_midnights(read, shift_h):
    reading = read(marked_utc([0] * 8 + [14, 15, 17], shift_h))
    assert windows(reading)[0] == ("2024-01-03 00:00:00", "2024-01-03 23:59:59")
    assert starts(reading)[-1] == "2024-01-13 17:00:00"


def test_dates_written_as_winter_midnight_in_utc_all_summer_are_dates(read):
    reading = read({"date": [f"2024-07-0{n}T05:00:00Z" for n in range(1, 8)]})
    assert windows(reading)[0] == ("2024-07-01 00:00:00", "2024-07-01 23:59:59")


def test_a_stamp_gives_way_to_the_hour_column_beside_it(read):
    local = [datetime(2024, 1, 10, hour, 20) for hour in (7, 16, 19, 21, 23, 2)]
    reading = read({"date": [time + timedelta(hours=6) for time in local], "hour": [time.hour for time in local]})
    assert starts(reading) == list(map(str, local))


def test_an_end_at_midnight_on_the_same_day_is_a_date_without_a_time(read):
    ends = ["2024-04-04 00:00", "2024-04-04 15:00"]
    reading = read({"date": None, "start_date": ["2024-04-04 14:25"] * 2, "end_date": ends})
    assert (windows(reading)[0], reading.report.notes) == (("2024-04-04 14:25:00",) * 2, [])


def test_a_start_at_2400_opens_the_day_on_which_it_ends(read):
    days = {"date_from": ["2024-04-13"] * 2, "date_to": ["2024-04-13", "2024-04-14"]}
    reading = read({"date": None, "time_from": ["2400"] * 2, "time_to": ["0540"] * 2} | days)
    assert windows(reading) == [(f"2024-04-{n} 00:00:00", f"2024-04-{n} 05:40:00") for n in (13, 14)]


@pytest.mark.parametrize("name", ["poss", "zz"])
def test_an_end_is_known_by_its_name_or_by_lying_between_start_and_report(read, name):
    columns = {"date": None, "occur_date": ["2024-03-01"] * 4, "occur_time": ["22:00"] * 4}
    columns |= {f"{name}_date": ["2024-03-02", "2024-03-04"] * 2, f"{name}_time": ["06:30"] * 4}
    reading = read(columns | {"rpt_date": ["2024-03-07"] * 4})
    assert windows(reading)[0] == ("2024-03-01 22:00:00", "2024-03-02 06:30:00")


def test_of_dates_that_no_name_explains_the_earliest_is_the_crime(read):
    reading = read({"date": None, "a": ["2024-03-09 10:00"] * 3, "bb": ["2024-03-02", "2024-03-05", "2024-03-09"]})
    assert reading.report.roles["bb"] == "occurred_from"


@pytest.mark.parametrize("slip", ["1922-03-05", "2025-02-05", f"{date.today().year + 1}-01-01"])
def test_a_date_far_outside_the_rest_is_doubtful_and_named(read, slip):
    dates = {"date": [str(date(2024, 1, 1) + timedelta(days=2 * row)) for row in range(40)] + [slip]}
    reading = read(dates)
    assert (reading.report.kept, reading.report.doubtful, len(reading.incidents.located())) == (41, 1, 40)
    assert f"A0040 ({day(date.fromisoformat(slip))})" in reading.report.notes[0]
    assert (reading.incidents.first_day, runs_to(reading.incidents)) == (date(2024, 1, 1), date(2024, 3, 19))
    assert read(dates, trust_dates=True).report.doubtful == 0


def test_records_that_resume_after_a_gap_are_not_doubted(read):
    dates = [date(2021, 1, 1) + timedelta(days=row // 3) for row in range(600)] + [date(2024, 5, 1)] * 6
    assert read({"date": dates}).report.doubtful == 0


def test_one_date_decides_the_order_for_its_column(read):
    assert starts(read({"date": ["03/04/2024 10:00", "13/04/2024 10:00"]}))[0] == "2024-04-03 10:00:00"
    assert starts(read({"date": ["03/04/2024 10:00"], "reported": ["03/24/2024"]})) == ["2024-03-04 10:00:00"]


def test_an_order_that_nothing_decides_is_asked_for(read):
    with pytest.raises(InputError, match="03/04/2024 could be") as raised:
        read({"date": ["03/04/2024 10:00"]})
    assert raised.value.answer is Answer.DATE_ORDER
    assert starts(read({"date": ["03/04/2024 10:00"]}, day_first=True)) == ["2024-04-03 10:00:00"]


def test_contradictory_orders_are_refused(read):
    with pytest.raises(InputError, match="mix"):
        read({"date": ["13/04/2024", "04/14/2024"]})
    with pytest.raises(InputError, match="four digits"):
        read({"date": ["24-03-25", "24-03-26", "24-04-02"]})
    with pytest.raises(InputError, match="cannot be day-first"):
        read({"date": ["03/04/2024", "04/14/2024"]}, day_first=True)


def test_impossible_dates_are_rejected(read):
    good = [f"2024-03-{n:02}" for n in range(1, 9)]
    report = read({"date": [*good, "2024-02-30", "1900-01-01", "1015-03-02", "soon", "2024-03-01 27:00"]}).report
    assert (report.kept, report.reasons) == (8, {"no readable date": 5})


def test_a_start_or_a_time_that_cannot_be_read_is_named(read):
    columns = {"date": ["2024-03-05"] * 4 + ["2200-03-05"], "date_to": ["2024-03-05"] * 5}
    assert read(columns | {"time": ["0930", "1015", "2130", "2790", "n/a"]}).report.notes == [
        'Not read as dates: 1 row of "date", such as "2200-03-05".',
        'Not read as times: 1 row of "time", such as "2790".',
    ]


def test_free_text_about_the_time_gives_way_to_a_report_date(read):
    told = ["3/1/24 9:00 PM", "3/2/24 8:00 PM", "3/3/24 7:00 PM", "3/1/24 to 3/2/24 overnight", "week of 2/26 to 3/01"]
    reading = read({"date": None, "occurred": told, "reported": ["2024-03-09 10:00"] * 5})
    assert (reading.report.roles["reported"], reading.report.kept) == ("occurred_from", 5)
