from functools import partial

from core.casework import evaluations
from core.casework.datasets.versioning import create_dataset
from core.casework.patterns.searches import stored_weights
from core.casework.profiles.solved import set_anchors
from core.incidents.records import records_of
from core.progress import silent
from tests.core.series.crime_tables import incidents_of, town_with_series

HOSTILE = "<img src=x onerror=alert(1)>"


def town(workspace, series_count, count):
    table = town_with_series(series_count, count=count).table.rename(columns={"mo:entry": f"mo:{HOSTILE}"})
    return create_dataset(workspace, "Town", records_of(incidents_of(table))), table


def test_an_evaluation_on_planted_series_is_drawn_and_says_so(browser, workspace, monkeypatch):
    version, _ = town(workspace, 1, 80)
    monkeypatch.setattr(evaluations, "evaluate", partial(evaluations.evaluate, mip_seconds=0.05))
    evaluations.run_evaluation(
        workspace, silent, dataset_id=version.dataset_id, version_id=version.id, subject="series"
    )
    browser.open("/evaluation")
    browser.wait_for_text("series planted in your data")
    browser.wait_for_text(HOSTILE)
    assert "Nearest neighbour, complete" in browser.text()
    browser.until(lambda: len(browser.find_all(".js-plotly-plot")) == 5)


def test_solved_series_are_profiled_in_the_background_without_being_asked(browser, workspace):
    version, table = town(workspace, 2, 30)
    browser.open("/evaluation?tab=profiles")
    browser.wait_for_text("No solved series")
    homes = table.groupby("series")[["latitude", "longitude"]].mean().rename_axis("series_id").reset_index()
    set_anchors(workspace, version.dataset_id, homes)
    browser.open("/evaluation?tab=profiles")
    browser.wait_for_text("On 2 solved series")
    assert "one more case could change this" in browser.text()


def test_training_from_a_file_of_offenders(browser, workspace, tmp_path):
    version, _ = town(workspace, 2, 40)
    browser.open("/evaluation?tab=training")
    browser.wait_for_text("It needs at least 3 known series")
    (tmp_path / "links.csv").write_text("incident,offender\nb001,x\nb002,x\nb003,x\n")
    browser.find("input[type=file]").send_keys(str(tmp_path / "links.csv"))
    browser.wait_for_text("The file links 1 series")
    browser.press("Train")
    browser.wait_for_text("Learned from 3 series")
    assert stored_weights(workspace, version.dataset_id).crime_count == 15
    browser.press("Forget the weights")
    browser.wait_for_text("Not trained")
    browser.press("Remove")
    browser.until(lambda: browser.driver.switch_to.alert).accept()
    browser.wait_for_text("It needs at least 3 known series")


def test_advanced_controls_count_edges_reach_the_address_and_the_ilp_agrees(browser, workspace):
    town(workspace, 2, 60)
    browser.open("/series?method=cores")
    browser.press("Verify with the ILP")
    browser.wait_for_text("The ILP found the same")

    browser.press("Advanced")
    browser.wait_for_text("edges among 72 crimes")
    delta = "input[id*=delta]"
    browser.type(delta, "1")
    browser.wait_for_text("0 edges among 72 crimes, with Δ = 1.00")
    browser.type(delta, "0.55")
    browser.wait_for_text("Δ = 0.55")
    browser.press("Detect")
    browser.until(lambda: "delta=0.55" in browser.driver.current_url)
    assert "method=cores" in browser.driver.current_url
    browser.press("Precision and recall")
    browser.wait_for_text("At the operating point")
