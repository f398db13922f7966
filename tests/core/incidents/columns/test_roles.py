import pytest

from core.errors import InputError
from core.incidents.reading import read_export
from tests.core.incidents import layouts
from tests.core.incidents.files import write_rows


@pytest.mark.parametrize("layout", layouts.LAYOUTS)
def test_agency_layout_needs_no_options(layout, tmp_path):
    rows, roles = layouts.export(layout)
    reading = read_export(write_rows(tmp_path / "export.csv", rows))
    assert {name: role for name, role in reading.report.roles.items() if role != roles[name]} == {}
    table = reading.incidents.table
    read = sorted(zip(table["latitude"], table["longitude"], table["occurred_from"].dt.floor("h"), strict=True))
    hourless = {"hour": 0} if layout == "montreal" else {}
    assert read == sorted((f["lat"], f["lon"], f["from"].replace(minute=0, **hourless)) for f in layouts.incidents())


def test_choices_win_and_the_time_column_still_pairs_up(read):
    reading = read(
        {"when": ["2024-01-02"] * 2, "date": ["2024-05-06"] * 2, "time": ["0930", "2115"], "beat": ["a", "b"]},
        columns=(("occurred_from", "WHEN"), ("mo", "beat")),
    )
    assert reading.incidents.table["occurred_from"].astype(str).tolist() == [
        "2024-01-02 09:30:00",
        "2024-01-02 21:15:00",
    ]
    assert [field.name for field in reading.incidents.fields] == ["beat"]


def test_report_date_is_used_only_for_want_of_another(read):
    reading = read({"date_reported": ["2024-01-02"], "date": None})
    assert "report date" in reading.report.why["date_reported"]


@pytest.mark.parametrize(
    ("columns", "message"),
    [
        ((("colour", "date"),), "not a role"),
        ((("mo", "nothing"),), 'no column "nothing"'),
        ((("latitude", "latitude"), ("latitude", "longitude")), "choose one"),
        ((("mo", "victim_race"),), "never scored"),
    ],
)
def test_impossible_choices_are_named(read, columns, message):
    with pytest.raises(InputError, match=message):
        read({"victim_race": ["x"]}, columns=columns)


def test_addresses_alone_are_refused(read):
    with pytest.raises(InputError, match="no coordinates"):
        read("id,date,address\n1,2024-01-02,1 Oak St\n")
