"""The explorer's dates, search and map count, and any page whose dataset is deleted under it."""

from datetime import date

import pandas as pd
import pytest
import sqlalchemy as sa

from components.day_range import typed_days
from core.casework.datasets import datasets
from core.casework.datasets.selections import save_selection
from core.casework.datasets.versioning import create_dataset
from core.errors import InputError
from core.geography.bounds import Bounds
from core.geography.mercator import Frame
from core.incidents.filters import IncidentFilter
from core.incidents.records import records_of
from core.incidents.table import Incidents
from core.storage import faults, schema
from tests.calling import find_props, notifications


def incidents_with(**columns):
    table = pd.DataFrame(columns)
    plain = {"occurred_from": pd.Timestamp("2024-03-01"), "latitude": 48.0, "longitude": 2.0}
    plain = {name: value for name, value in plain.items() if name not in columns}
    return Incidents.build(table.assign(incident_id=table.index.astype("str"), **plain))


@pytest.mark.parametrize(
    "text",
    [
        *("25 Mar 2024", "25/03/2024", "3/25/2024", "2024-03-25", "25.3.24", "March 25th, 2024", "25 mar 24"),
        *(
            "20240325",
            "25-Mar-24",
            " 25\xa0Mar\xa02024 ",
            "2024\u201103\u201125",
            "25/03/2024 14:30",
            "2024-03-25T14:30Z",
        ),
    ],
)
def test_a_day_is_read_as_people_type_it(text):
    assert typed_days(text) == (date(2024, 3, 25), date(2024, 3, 25))


def test_a_month_runs_from_its_first_day_to_its_last():
    assert typed_days("Feb 2024") == (date(2024, 2, 1), date(2024, 2, 29))
    assert typed_days("04/04/2024")[0] == date(2024, 4, 4)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("03/04/2024", "Could be 3 Apr 2024 or 4 Mar 2024"),
        *((text, "Not a whole, real date") for text in ("31 Dec", "31 Dec 202", "31 Feb 2024", "25/03", "soon", ".")),
        *((text, "The year is unclear") for text in ("31 Dec 2", "45000", "24-03-25", "Dec-21")),
    ],
)
def test_a_date_is_never_guessed(text, cause):
    with pytest.raises(InputError, match=cause):
        typed_days(text)


@pytest.mark.parametrize(
    ("plain", "typeset"),
    [
        ('"rear door"', "“rear door”"),
        ("'rear door'", "\u2018rear door\u2019"),
        ("victim's", "victim\u2019s"),
        ("break-in", "break\u2011in"),
        ("left--fast", "left—fast"),
        ('"12 High St"', '"12\xa0High\u202f St"'),
        ("then...", "then…"),
        ("window", "win\xaddow"),
        ('"9 1/2"', '"9 ½"'),
    ],
)
def test_typography_is_ignored_in_the_search_and_in_the_data(plain, typeset):
    incidents = incidents_with(narrative=[f"A {plain} b", f"A {typeset} b", "door at the rear, then St High 12", None])
    for text in (plain, typeset.upper()):
        assert IncidentFilter(text=text).rows(incidents).tolist() == [0, 1]


@pytest.mark.parametrize("text", ["(a", "[a", "a\\", "a*", "a|b", "$5", "^_^", "#1&~", "?!", "é" * 3000], ids=range(10))
def test_search_text_is_not_a_pattern(text):
    assert IncidentFilter(text=text).rows(incidents_with(narrative=["a b 5", text])).tolist() == [1]


def test_the_map_accounts_for_every_matching_incident(analyst, workspace):
    incidents = incidents_with(
        latitude=[48, 48, 48.001, 48.5, None, None],
        longitude=[2, 2, 2.001, 2, None, None],
        fallback_place=[False, False, False, True, False, False],
    )
    version = create_dataset(workspace, "Town", records_of(incidents))
    frame = Frame.fit(Bounds(47.99, 1.99, 48.01, 2.01), 500, 500)
    view = f"{frame.zoom},{frame.left_px},{frame.top_px},500,500"
    answer = analyst.get(f"/points/incidents/{version.id}/all", params={"view": view}).json()
    assert sum(count for _, count, _ in answer["clusters"]) == 3
    assert answer["words"] == (
        "The map shows 3 of 6 matching incidents. 2 have no place and cannot be drawn. "
        "1 is outside this view. 1 has a doubtful place."
    )


def test_only_a_write_to_a_deleted_dataset_is_blamed_on_it(any_workspace):
    with pytest.raises(sa.exc.IntegrityError) as orphan:
        save_selection(any_workspace, "deleted", {})
    assert faults.explain(orphan.value) == faults.DATASET_GONE
    with pytest.raises(sa.exc.IntegrityError) as other, any_workspace.transaction() as db:
        db.execute(schema.sessions.insert().values(user_id="nobody"))
    assert faults.explain(other.value) is None


def test_a_page_left_open_says_that_its_dataset_is_gone(analyst, workspace, imported):
    place = {"incidents-page.data": find_props(analyst.open("/incidents"), "incidents-page")["data"]}
    datasets.delete_dataset(workspace, imported.dataset_id)
    values = place | {
        "incidents-text.value": "door",
        "incidents-days.data": [None, None],
        "incidents-opened.data": "B-1",
        "incidents-ticked.data": [],
    }
    for trigger in ("incidents-text.value", "incidents-opened.data"):
        assert notifications(analyst.call(trigger, values)) == [faults.DATASET_GONE]
    for path in ("/download/incidents/{}/all.csv", "/download/briefing/{}", "/map/export/regions.kml?version={}"):
        answer = analyst.get(path.format(imported.id))
        assert (answer.status_code, answer.text) == (400, faults.DATASET_GONE)


def test_ticks_in_a_link_are_those_that_the_dataset_still_holds(analyst, workspace, imported):
    ticks = save_selection(workspace, imported.dataset_id, {"incident_ids": ["SKY-2", "gone", "SKY-1"]})
    page = analyst.open("/incidents", f"?ticked={ticks}&ticked_only=true&new=true")
    assert find_props(page, "incidents-ticked")["data"] == ["SKY-1", "SKY-2"]
    assert find_props(page, "incidents-count")["children"] == "2 of 414 incidents"
    download = analyst.get(f"/download/incidents/{imported.id}/{ticks}.csv").text
    assert [line.split(",")[0] for line in download.splitlines()[1:]] == ["SKY-1", "SKY-2"]


def test_a_first_import_has_no_new_reports(analyst, imported):
    page = analyst.open("/incidents", "?new=true")
    assert find_props(page, "incidents-new")["label"] == "New reports only (0)"
    assert find_props(page, "incidents-count")["children"] == "0 of 414 incidents"
