import pytest

from core.errors import InputError
from core.incidents.reading import read_export
from tests.core.incidents import layouts
from tests.core.incidents.files import column, write_rows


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


@pytest.mark.parametrize("row_id", ["Incident ID", "incident_id"])
def test_the_id_is_the_one_that_groups_supplements_with_their_case(read, row_id):
    cases = [0, 0, 1, 1, 2, 3, 4, 5]
    columns = {"incident_id": None, row_id: range(900, 908), "Incident Number": [240 + case for case in cases]}
    columns |= {"date": [f"2024-03-{10 + row}" for row in range(8)], "latitude": [42.3 + case / 50 for case in cases]}
    reading = read(columns | {"longitude": [-71.1] * 8})
    assert (reading.report.roles["Incident Number"], reading.report.kept) == ("incident_id", 6)


def test_the_id_is_not_one_that_restarts_in_each_district(read):
    columns = {"incident_id": None, "DC_NUM": [1, 2, 3, 1], "DC_KEY": [301, 302, 303, 901]}
    reading = read(columns | {"date": [f"2024-03-{day}" for day in (10, 12, 14, 28)]})
    assert (reading.report.roles["DC_KEY"], reading.report.kept) == ("incident_id", 4)


def test_a_house_number_is_not_the_id(read):
    reading = read({"incident_id": None, "logradouro": ["Rua Alfa", "Rua Beta"], "numero": [18, 25]})
    assert reading.report.roles["numero"] == "ignored"


def test_a_cross_street_joins_the_address(read):
    reading = read({"calle": ["LOMA ALTA", "RIO SECO"], "cruce": ["VALLE", ""]})
    assert column(reading, "address") == ["LOMA ALTA & VALLE", "RIO SECO"]


def test_japanese_names(read):
    columns = {
        "手口": ["自転車盗", "車上ねらい"],
        "管轄交番": ["西", "東"],
        "発生年月日": ["2024/3/1"] * 2,
        "発生時": [19, 7],
    }
    reading = read(columns | {"date": None})
    assert [reading.report.roles[name] for name in columns] == ["offence", "ignored", "occurred_from", "time_from"]


def test_what_only_looks_like_mo(read):
    streets = [(side, kind) for side in "NS" for kind in ("AVE", "PL", "WAY")] * 4
    columns = {"address": [f"12 {side} OAK {kind}" for side, kind in streets], "place": ["Shop", "House"] * 12}
    columns |= {
        "p1": [side for side, _ in streets],
        "p2": [kind for _, kind in streets],
        "block": ["700-799", "1-99"] * 12,
    }
    columns |= {"Icon": ["/img/a.png", "/img/b.png"] * 12, "Flavour": ["plain"] * 24, "STOLEN_VAL": [150, 300] * 12}
    assert [field.name for field in read(columns).incidents.fields] == ["place"]


def test_a_total_row_does_not_change_the_district(read):
    columns = {"area": ["West"] * 29 + ["Total"], "beat": [11, 12, 13] * 10}
    assert read(columns).report.roles["beat"] == "district"


def test_an_opening_date_is_a_report_date(read):
    assert "is a report date" in read({"DateOpened": ["2024-01-02"], "date": None}).report.notes[0]


def test_run_together_names_and_a_loading_date(read):
    columns = {
        "IncidntNum": [71, 72, 73],
        "EVENTDT": ["2024-03-01", "2024-04-02", "2024-05-03"],
        "EVENTTM": ["15:15"] * 3,
    }
    reading = read(columns | {"InDbDate": ["2024-12-21 07:00:08"] * 3, "date": None, "incident_id": None})
    assert [reading.report.roles[name] for name in columns] == ["incident_id", "occurred_from", "time_from"]
