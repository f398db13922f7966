import random

import pytest

from core.errors import InputError
from core.incidents.lookups import read_links, read_queries
from core.series.labels import linked_series
from tests.core.incidents.files import column, write_rows

HEADER = "case_no,date,lat,lon,offence,mo_codes\n"
ROWS = [
    "7,2024-03-05 10:00,,,Burglary,51 52\n",
    "7,2024-03-05 10:00,42.31,-71.1,Assault,52 53\n",
    "8,2024-03-06 10:00,42.32,-71.1,Theft,51\n",
    ",2024-03-07 10:00,42.33,-71.1,Theft,51\n",
    ",2024-03-07 10:00,42.33,-71.1,Theft,52\n",
    "9,,42.34,-71.1,Theft,\n",
]


def counts(reading):
    report = reading.report
    return report.rows, report.kept, report.merged, report.rejected


def test_rows_of_one_incident_merge_and_blank_ids_do_not(read):
    reading = read(HEADER + "".join(ROWS))
    assert counts(reading) == (6, 4, 1, 1)
    merged = reading.incidents.table.iloc[0]
    assert merged[["latitude", "offence", "mo:mo_codes"]].tolist() == [42.31, "Assault | Burglary", "51 52 53"]
    assert reading.incidents.offence_counts == {"Theft": 3, "Assault": 1, "Burglary": 1}
    assert reading.rejected_rows[["row", "reason", "case_no"]].to_numpy().tolist() == [[7, "no readable date", "9"]]


def test_row_order_changes_nothing(read):
    expected = read(HEADER + "".join(ROWS)).incidents.fingerprint
    for seed in range(4):
        assert read(HEADER + "".join(random.Random(seed).sample(ROWS, 6))).incidents.fingerprint == expected


def test_made_up_ids_survive_a_longer_export_and_an_amended_mo(read):
    today = "OBJECTID,date,lat,lon,entry\n1,2024-03-05 10:00,42.31,-71.1,Door\n"
    tomorrow = "OBJECTID,date,lat,lon,entry\n1,2024-03-06 10:00,42.32,-71.1,Door\n2,2024-03-05 10:00,42.31,-71.1,Roof\n"
    assert column(read(today), "incident_id") == column(read(tomorrow), "incident_id")[:1]


def test_rounded_and_reused_ids_do_not_merge(read):
    assert counts(read({"incident_id": ["2.02301E+11"] * 3})) == (3, 3, 0, 0)
    assert counts(read({"incident_id": ["1", "1"], "date": ["2023-01-02", "2024-01-02"]})) == (2, 2, 0, 0)


def test_where_keeps_the_sum(read):
    reading = read(HEADER + "".join(ROWS), where=(("Offence", "theft"), ("offence", "ASSAULT")))
    assert counts(reading) == (6, 4, 0, 2)
    with pytest.raises(InputError, match='commonest values are "Theft"'):
        read(HEADER + "".join(ROWS), where=(("offence", "Arson"),))


def test_a_row_whose_cells_slipped_is_rejected_and_a_short_one_is_not(read):
    reading = read(HEADER + "1,2024-03-05,42.3,-71.1\n2,2024-03-05,42.3,-71.1,Theft, petty,51\n")
    assert reading.report.reasons == {"more cells than the header has columns": 1}


def test_no_usable_rows(read):
    with pytest.raises(InputError, match=r"No row has both a date and a place \(coordinates are 0,0"):
        read({"latitude": [0], "longitude": [0]})


def test_offenders_who_share_a_crime_make_one_series(read, tmp_path):
    incidents = read({"incident_id": list("abcde")}).incidents
    links = [["offender", "case"], ["X", "a"], ["X", "b"], ["Y", "b"], ["Y", "c"], ["Z", "e"], ["Z", "elsewhere"]]
    series = linked_series(incidents, read_links(write_rows(tmp_path / "links.csv", links), incidents))
    assert series == dict.fromkeys("abc", "Offender 1") | {"e": "Offender 2"}


def test_queries(tmp_path):
    path = write_rows(tmp_path / "q.csv", [["Query ID", "incident_id"], ["1", "007"], ["0", "b"], ["1", "c"]])
    assert read_queries(path) == {"1": ["007", "c"], "0": ["b"]}


def test_one_id_at_another_time_and_place_is_another_incident(read):
    reading = read(
        {
            "incident_id": ["A2"] * 3,
            "date": ["2024-03-12", "2024-04-20", "2024-03-30"],
            "latitude": [42.3, 42.39, 42.3],
            "longitude": [-71.1] * 3,
        }
    )
    assert (column(reading, "incident_id"), reading.report.merged) == (["A2", "A2 (2024-04-20)"], 1)
