"""Just after an import, whatever needs the search waits for a job."""

import json

import pytest
import sqlalchemy as sa

from core.casework.patterns.searches import Search
from core.casework.sharing.briefings import Briefing
from core.profiling.accuracy import measure_accuracy
from core.profiling.bayesian.calibration import calibrate
from core.progress import in_web_request
from core.series.cores.model import fit_model
from core.series.detection import detect
from core.series.settings import METHODS, DetectionSettings
from core.storage import schema
from tests.calling import find_props, words_in
from tests.core.reports.samples import pdf_pages


def run_count(workspace):
    with workspace.reading() as db:
        return db.scalar(sa.select(sa.func.count()).select_from(schema.runs))


def test_the_engines_refuse_to_run_in_a_request(workspace, imported):
    incidents = Search(workspace, imported).incidents
    work = [lambda method=method: detect(incidents, DetectionSettings(method)) for method in METHODS]
    token = in_web_request.set(True)
    try:
        for each in (*work, lambda: fit_model(incidents), lambda: calibrate([]), lambda: measure_accuracy([])):
            with pytest.raises(RuntimeError, match="may not run in a web request"):
                each()
    finally:
        in_web_request.reset(token)


def test_pages_and_downloads_count_as_requests(analyst, imported, monkeypatch):
    seen = []
    monkeypatch.setattr(Briefing, "opening_slides", lambda _: seen.append(in_web_request.get()) or [])
    analyst.open("/briefing")
    analyst.get(f"/download/briefing/{imported.id}")
    assert seen == [True, True]


def test_every_page_opens_with_no_search(analyst, workspace, imported):
    for path in ("/", "/data", "/incidents", "/series", "/map", "/evaluation", "/briefing", "/studies"):
        assert "failed-state" not in analyst.page_text(path)
    assert run_count(workspace) == 0


def test_the_briefing_shows_its_trends_and_then_waits_for_its_series(analyst, workspace, imported):
    page, pdf = analyst.open("/briefing"), f"/download/briefing/{imported.id}?series=n1"
    assert "Last 28 days" in words_in(page)
    assert analyst.get(pdf).headers["Location"] == f"/briefing?dataset={imported.dataset_id}&series=n1"
    values = {f"briefing-{name}.data": find_props(page, f"briefing-{name}")["data"] for name in ("to-draw", "deck")}
    started = analyst.call("briefing-to-draw.data", values)
    assert ("slide-n1" in started["sideUpdate"], run_count(workspace)) == (False, 0)
    assert analyst.follow("briefing", analyst.attach("briefing", started))["status"] == "done"
    assert "Skylight in 8 of 8" in words_in(analyst.call("briefing-to-draw.data", values))
    assert "Skylight in 8 of 8" in pdf_pages(analyst.get(pdf).content)[-1]


@pytest.mark.parametrize(("button", "form"), [("map-share", "Create link"), ("map-bulletin", "Download PDF")])
def test_share_and_bulletin_wait_in_their_dialogs(analyst, workspace, imported, button, form):
    dialog = analyst.call(f"{button}.n_clicks", {"map-request.data": {"version": imported.id, "series": "n1"}})
    assert ("Looking for series among 414 incidents" in words_in(dialog), run_count(workspace)) == (True, 0)
    assert form in words_in(analyst.wait_for(f"{button}-search", dialog))


def test_other_settings_for_the_graph_wait_too(analyst, search):
    page = analyst.open("/series", "?delta=0.9")
    assert "Looking for series" in words_in(page)
    assert "where a link needs 0.90" in json.dumps(analyst.wait_for("series", page))


def test_settings_that_make_the_search_fail_can_be_mended(analyst, workspace, imported):
    failing = Search(workspace, imported, DetectionSettings(d=30))
    drawer = analyst.call("series-advanced-open.n_clicks", {"series-search.data": failing.as_request()})
    controls = analyst.wait_for("advanced", drawer)
    assert find_props(controls, {"detection-setting": "d"})["value"] == 30
    assert "Reset" in words_in(controls)
