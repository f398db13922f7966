"""Case numbers as people paste them."""

import pandas as pd
import pytest

from core.casework.datasets.case_numbers import PastedIds, find_ids, look_up_ids
from core.casework.datasets.versioning import choose_offences
from core.incidents.table import Incidents
from tests import town


def incidents_of(*ids):
    plain = {"occurred_from": pd.Timestamp("2024-03-01"), "latitude": 48.0, "longitude": 2.0}
    return Incidents.build(pd.DataFrame({"incident_id": ids, **plain}))


@pytest.mark.parametrize(
    "text",
    [
        "HZ-2\r\n0017\r\nAB 12/3\r\n",
        "HZ-2,0017,AB 12/3",
        " hz-2 ; 17 ; ab  12/3.",
        "HZ-2\t17.0\tAB\xa012/3",
        "HZ-2 0017 AB 12/3 hz-2",
        '"HZ-2","0017","AB 12/3"',
        "['HZ-2', '0017', 'AB 12/3']",
        "#HZ-2 # 0017 #AB 12/3",
        '\ufeff“HZ\u20112” | ="0017" | ‘AB 12/3’\u200b',
        "• HZ–2\n- 0017\n* AB 12/3",
    ],
)
def test_ids_are_found_however_they_are_pasted(text):
    assert find_ids(incidents_of("0017", "AB 12/3", "HZ-2", "HZ-22"), text) == (["HZ-2", "0017", "AB 12/3"], [])


@pytest.mark.parametrize(
    ("ids", "text", "found", "unknown"),
    [
        (["101", "102"], "Case Number\n102\n10 999, 999\n2.02E+11", ["102"], ["Case Number", "10", "999", "2.02E+11"]),
        (["101"], "DR#101; ZZ 9", ["101"], ["DR", "ZZ 9"]),
        (["24 1", "24 2"], "24 8 24 9 24 2", ["24 2"], ["24 8", "24 9"]),
        (["12", "34", "12 34"], "12 34", ["12 34"], []),
        (["12", "34", "12 34"], "12, 34\n12\t34", ["12", "34"], []),
        (["7", "7 (2024-03-01)"], "7 (2024-03-01), 7", ["7 (2024-03-01)", "7"], []),
        (["A,1", "O'Neil-2"], "a,1,o’neil-2", ["A,1", "O'Neil-2"], []),
        (["ab1", "AB1", "07", "7"], "AB1 Ab1 07 007", ["AB1", "07"], ["Ab1", "007"]),
        (["#12", "12"], "#12\n12", ["#12", "12"], []),
        (["1"], ' \n,;"" #', [], []),
    ],
)
def test_nothing_is_guessed_and_what_is_left_is_named(ids, text, found, unknown):
    assert find_ids(incidents_of(*ids), text) == (found, unknown)


def test_an_id_outside_the_chosen_offences_is_told_from_an_unknown_one(workspace, tmp_path):
    rows = town.town_rows()
    rows.loc[rows["incident_id"] == "B-1", "offence"] = "Theft"
    version = choose_offences(workspace, town.load(workspace, rows, tmp_path).dataset_id, ["Burglary"])
    assert look_up_ids(workspace, version.id, "sky-2 b-1 B-999 B-2") == PastedIds(["SKY-2", "B-2"], ["B-1"], ["B-999"])
