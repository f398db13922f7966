"""The pages, the bulletin and the slides say the same of a series' tempo and hours, and of the data's end."""

import base64
import re

import numpy as np
import pandas as pd
import pytest

from core.casework.datasets.selections import save_selection
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dossiers import described
from core.casework.patterns.fitting import searched
from core.casework.patterns.searches import Search
from tests import town
from tests.calling import find_props, words_in
from tests.core.reports.samples import holds, pdf_pages

MEMBERS = pd.DataFrame(
    [
        ("M-1", "2026-05-12 20:30", 48.0100, 2.0100),
        ("M-2", "2026-06-19 23:10", 48.0115, 2.0120),
        ("M-3", "2026-06-20 01:20", 48.0090, 2.0135),
        ("M-4", "2026-06-20 02:45", np.nan, np.nan),
        ("M-5", "2026-06-20", 48.0120, 2.0090),
    ],
    columns=["incident_id", "occurred_from", "latitude", "longitude"],
).assign(offence="Burglary", entry="Hatch", means="Sawn", premises="Shed")
TEMPO = re.compile(
    r"5 crimes in 40 days: about one every 10 days, but in bursts of up to 4 in 2 days\. "
    r"Nothing in the 10 days to 30 Jun 2026, when the data ends\. \d+% chance of more to come\."
)
HOURS = "Peak hours 20:00–03:00, with 4 of 4 timed crimes. 1 crime has no known hour."


@pytest.fixture
def version(workspace, tmp_path):
    """One member has no place and one no hour, and another incident's year is mistyped."""
    rows = town.town_rows().assign(occurred_from=lambda rows: rows["occurred_from"].dt.strftime("%Y-%m-%d %H:%M"))
    rows.loc[rows["incident_id"] == "B-1", "occurred_from"] = "2062-03-01 10:00"
    version = town.load(workspace, pd.concat([rows, MEMBERS]), tmp_path)
    curation.confirm(workspace, version.dataset_id, list(MEMBERS["incident_id"]), Change("analyst"))
    return searched(Search(workspace, version)).version


def bulletin(analyst, page, showing):
    form = analyst.call(f"{page}-bulletin.n_clicks", showing)
    names = ["title", "summary", "shared", "timing", "action", "agency", "contact", "handling", "paper"]
    typed = {f"{page}-bulletin-{name}.value": find_props(form, f"{page}-bulletin-{name}")["value"] for name in names}
    answer = analyst.call(f"{page}-bulletin-download.n_clicks", typed | showing)
    return pdf_pages(base64.b64decode(answer["response"][f"{page}-bulletin-file"]["data"]["content"]))[0]


def test_they_agree(analyst, workspace, version):
    early = Search(workspace, version).incidents.ids[:-12]
    within = save_selection(workspace, version.dataset_id, {"incident_ids": [*early, *MEMBERS["incident_id"]]})
    on_series = {"series-search.data": Search(workspace, version).as_request(), "series-chosen.data": "n1"}
    on_map = {"map-request.data": {"version": version.id, "series": "n1", "tab": "next", "again": "1"}}
    deck = {"briefing-to-draw.data": ["n1"], "briefing-deck.data": {"version": version.id}}
    trends, _, slide = pdf_pages(analyst.get(f"/download/briefing/{version.id}?series=n1").content)
    said = {
        "series page": analyst.words("/series", "?series=n1"),
        "series page, within a selection": analyst.words("/series", f"?series=n1&within={within}"),
        "map page": words_in(analyst.call("map-request.data", on_map, analyst.open("/map"))),
        "bulletin from the series page": bulletin(analyst, "series", on_series),
        "bulletin from the map page": bulletin(analyst, "map", on_map),
        "slide on screen": words_in(analyst.call("briefing-to-draw.data", deck)),
        "slide on paper": slide,
    }
    tempo = TEMPO.search(analyst.words("/"))[0]
    assert [place for place, words in said.items() if not (holds(words, tempo) and holds(words, HOURS))] == []
    assert {hours for words in said.values() for hours in re.findall(r"\d\d:00–\d\d:00", words)} == {"20:00–03:00"}
    assert set(re.findall(r"(\d+) (?:crimes )?in (\d\d+) days", said["bulletin from the map page"])) == {("5", "40")}
    assert "likely by" not in said["map page"]

    for words in (analyst.words("/"), analyst.words("/data"), trends, said["bulletin from the map page"]):
        assert "30 Jun 2026" in words
        assert "2062" not in words.replace("detection and profiling: B-1 (1 Mar 2062)", "")


def test_a_mistyped_year_does_not_thin_the_usual_rate(workspace, tmp_path):
    def expected(year):
        rows = town.town_rows()
        rows.loc[rows["incident_id"] == "B-1", "occurred_from"] = pd.Timestamp(year, 3, 1, 10)
        search = searched(Search(workspace, town.load(workspace, rows, tmp_path)))
        return described(search, town.SKYLIGHT).shared("days")

    assert expected(2062) == expected(2016) == expected(2026)


def test_a_series_that_has_ended_is_not_briefed_as_active_or_patrolled(analyst, workspace, imported):
    curation.confirm(workspace, imported.dataset_id, town.CELLAR, Change("analyst"))
    request = searched(Search(workspace, imported)).as_request()
    for reference, ended in (("n1", False), ("n2", True)):
        printed = bulletin(analyst, "series", {"series-search.data": request, "series-chosen.data": reference})
        slide = pdf_pages(analyst.get(f"/download/briefing/{imported.id}?series={reference}").content)[-1]
        assert (holds(printed, "probably ended"), "patrol" not in printed, "Gone quiet:" in slide) == (ended,) * 3
