"""The Python API."""

import os
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import shapely
from pandas.testing import assert_frame_equal

import throughline
from cli import main
from tests import ROOT, town
from tests.core.incidents import layouts
from tests.core.incidents.files import write_rows


@pytest.fixture(scope="module")
def incidents():
    return throughline.read_incidents(town.town_rows())


@pytest.fixture(scope="module")
def found(incidents):
    return throughline.detect(incidents)


@pytest.fixture
def export(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return town.write(town.town_rows(), tmp_path / "export.csv")


def test_the_examples_in_the_docs_run(export):
    examples = re.findall(r"```python\n(.*?)```", (ROOT / "docs/python.md").read_text(encoding="utf-8"), re.DOTALL)
    names = {}
    exec("\n".join(examples), names)
    assert set(names["crimes"]["incident_id"]) in ({*town.SKYLIGHT}, {*town.CELLAR})
    assert names["cells"]["probability"].sum() == pytest.approx(1, abs=1e-3)
    assert len(names["ranked"]) == 10


def test_importing_starts_no_server_and_leaves_the_environment_alone():
    script = (
        "import os, sys, threading; before = dict(os.environ); import throughline; "
        "print(dict(os.environ) == before, threading.active_count(), {'dash', 'flask', 'sqlalchemy'} & {*sys.modules})"
    )
    environment = {name: value for name, value in os.environ.items() if name != "OPENBLAS_NUM_THREADS"}
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, env=environment) == b"True 1 set()\n"


def test_the_command_line_writes_what_the_functions_give(export, incidents, found):
    pd.DataFrame({"query_id": "q", "incident_id": town.CELLAR[:3]}).to_csv("queries.csv", index=False)
    results = {
        "check": incidents,
        "detect": found,
        "detect --method cores --d 3": throughline.detect(export, method="cores", d=3),
        "similar --queries queries.csv --top 7": throughline.similar(incidents, {"q": town.CELLAR[:3]}, top=7),
        "profile --where entry=Cellar --model rossmo --buffer 90": throughline.profile(
            town.town_rows(), where={"entry": "Cellar"}, model="rossmo", buffer=90
        ),
    }
    for command, result in results.items():
        main([*command.split(), "export.csv", "--out", "out.csv"])
        frame = result.to_frame()
        assert_frame_equal(pd.read_csv("out.csv").astype(frame.dtypes.to_dict()), frame)
        assert re.fullmatch(r"<\w+: .{10,110}>", repr(result))


@pytest.mark.parametrize("layout", ["records system", "montreal", "dallas"])
def test_a_frame_reads_as_the_file_that_pandas_made_it_from(layout, tmp_path):
    path = write_rows(tmp_path / "export.csv", layouts.export(layout)[0])
    assert_frame_equal(
        throughline.read_incidents(pd.read_csv(path)).to_frame(), throughline.read_incidents(path).to_frame()
    )


def test_a_frame_may_have_an_index_mixed_types_shapes_and_zones_and_is_not_changed():
    times = pd.to_datetime(["2025-11-02 05:30", "2025-11-02 06:30", "2025-11-03 12:00"], utc=True)
    frame = pd.DataFrame(
        {
            "incident_id": [202500000001.0, 202500000002.0, np.nan],
            "occurred_from": times.tz_convert("America/New_York"),
            "geometry": shapely.points([-71.1, -71.11, -71.12], [42.3, 42.31, 42.32]),
            "offence": pd.Categorical(["Theft", "Theft", "Burglary"]),
            "district": [1, "North", None],
        }
    ).set_index("incident_id")
    before = frame.copy()
    read = throughline.read_incidents(frame).to_frame()
    assert read["incident_id"].tolist()[:2] == ["202500000001", "202500000002"]
    assert read["occurred_from"].dt.strftime("%H:%M").tolist() == ["01:30", "01:30", "07:00"]
    assert (read["latitude"].tolist(), read["district"].tolist()[:2]) == ([42.3, 42.31, 42.32], ["1", "North"])
    assert_frame_equal(frame, before)


def test_an_error_names_the_keyword_that_answers_it(incidents):
    frame = pd.DataFrame({"date": ["03/04/2024", "05/06/2024"], "latitude": [48.1, 48.2], "longitude": [2.1, 2.2]})
    with pytest.raises(throughline.InputError, match=r"month-first; give day_first=True or day_first=False\.$"):
        throughline.read_incidents(frame)
    assert throughline.read_incidents(frame, day_first=True).to_frame()["occurred_from"].dt.month.tolist() == [4, 6]
    with pytest.raises(throughline.InputError, match="labels="):
        throughline.detect(incidents, train=incidents)
    with pytest.raises(throughline.InputError, match="three distinct sites"):
        throughline.profile(frame, day_first=True)


def test_a_query_may_be_one_id_or_a_series_crimes(incidents, found):
    def ranked(queries):
        return throughline.similar(incidents, queries, top=3).to_frame()

    assert_frame_equal(ranked("SKY-1"), ranked(["SKY-1"]))
    assert_frame_equal(ranked(found.crimes("2")), ranked({"2": found.crimes(2)["incident_id"]}))


def test_easy_slips_are_named(found):
    with pytest.raises(throughline.InputError, match=r"found\.crimes\(1\)"):
        throughline.profile(found)
    with pytest.raises(throughline.InputError, match="DataFrame has no rows"):
        throughline.read_incidents(town.town_rows().query("offence == 'Piracy'"))
    with pytest.raises(TypeError, match=r"profile\(\) .* 'bufer'"):
        throughline.profile(found.crimes(1), bufer=100)


def test_labels_teach_and_a_series_column_does_not(incidents, found):
    labelled = town.town_rows().assign(series=lambda rows: rows["incident_id"].str.extract("(CEL|SKY)")[0])
    assert_frame_equal(throughline.detect(labelled).to_frame(), found.to_frame())
    taught = throughline.detect(incidents, labels=labelled[["incident_id", "series"]]).to_frame()
    assert_frame_equal(throughline.detect(incidents, train=labelled).to_frame(), taught)
    assert not taught.equals(found.to_frame())


def test_a_figure_shows_the_crimes_and_both_regions_of_the_series_asked_for(found):
    profiles = throughline.profile(pd.concat([found.crimes(1), found.crimes(2)]))
    _, half, most, crimes = profiles.to_figure(2).data
    assert (half.name[:10], most.name[:10]) == ("50% region", "90% region")
    assert list(crimes.y) == found.crimes(2)["latitude"].tolist()
    assert np.nanmin(most.y) < np.nanmin(half.y) < np.mean(crimes.y) < np.nanmax(half.y) < np.nanmax(most.y)
    with pytest.raises(throughline.InputError, match="which series"):
        profiles.to_figure()
    with pytest.raises(throughline.InputError, match="no series 0"):
        found.crimes(0)
