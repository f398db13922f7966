import json
from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest

from cli import main
from core.casework.datasets import datasets
from core.casework.datasets.importing import import_file
from core.casework.patterns.searches import Search
from tests import town
from tests.calling import Caller


@pytest.fixture
def load(workspace, tmp_path, capsys):
    def load(*parts, flags=""):
        files = [str(town.write(rows, tmp_path / f"part{number}.csv")) for number, rows in enumerate(parts)]
        main(["import", *files, "--dataset", "Town", *flags.split()])
        printed = json.loads(capsys.readouterr().out)
        return [printed[name] for name in ("added", "amended", "unchanged", "rejected")]

    return load


def test_it_makes_the_dataset_adds_to_it_and_searches(load, workspace):
    rows = town.town_rows()
    assert load(rows[:200], rows[150:400]) == [400, 0, 50, 0]
    rows.loc[395, "entry"], rows.loc[396, "latitude"] = "Roof", None
    assert load(rows[390:], flags="--dry-run") == load(rows[390:]) == [14, 1, 9, 1]
    (latest,) = datasets.list_datasets(workspace)
    assert (latest.number, latest.incidents) == (3, 414)
    assert set(town.SKYLIGHT) <= set(town.candidate_with(Search(workspace, latest), "SKY-8").incident_ids)


def test_the_dataset_remembers_its_options(load, workspace):
    rows = town.town_rows()
    rows["occurred_from"] = rows["occurred_from"].dt.strftime("%d/%m/%Y %H:%M")
    load(rows[:300], flags="--column ignored=means --where premises=House")
    ambiguous = rows[300:][lambda later: (later["occurred_from"].str[:2] <= "12") & (later["premises"] == "House")]
    assert load(ambiguous)[0] == len(ambiguous)
    assert load(rows[rows["premises"] == "Shed"][:3]) == [0, 0, 0, 3]
    incidents = datasets.load(workspace, datasets.named(workspace, "town").id)
    assert "means" not in [field.name for field in incidents.fields]
    assert incidents.table["occurred_from"].isin(town.town_rows()["occurred_from"]).all()


def test_a_file_that_rewrites_history_is_refused_and_the_inbox_says_so(load, workspace, app_url, capsys):
    rows = town.town_rows()
    load(rows)
    shifted = rows.assign(occurred_from=rows["occurred_from"] + pd.Timedelta(hours=5))
    with pytest.raises(SystemExit, match="2"):
        load(shifted)
    assert "would change the time of 414 held incidents; see how with --dry-run" in capsys.readouterr().err
    inbox = Caller(app_url).words("/")
    assert "failed, and changed nothing. This file would change the time" in inbox
    assert "Data last arrived in part0.csv" in inbox
    assert "--" not in inbox.partition("failed")[2].partition("Data last")[0]
    assert load(shifted, flags="--yes") == [0, 414, 0, 0]
    assert "failed" not in Caller(app_url).words("/")


def test_imports_at_the_same_moment_all_land(any_workspace, tmp_path):
    rows = town.town_rows()
    files = [town.write(rows[part::3], tmp_path / f"{part}.csv") for part in range(3)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda path: import_file(any_workspace, path, "Town", {}), files))
    assert [each.incidents for each in datasets.list_datasets(any_workspace)] == [414]


def test_series_writes_the_same_numbers_from_day_to_day(load, workspace, tmp_path, capsys):
    def written(*flags):
        main(["series", "--dataset", "town", "--out", str(tmp_path / "series.csv"), *flags])
        return pd.read_csv(tmp_path / "series.csv").set_index("incident_id")

    load(town.before_the_last_days(town.town_rows()))
    before = written()
    load(town.town_rows(), flags="--prepare")
    assert Search(workspace, datasets.named(workspace, "Town")).models
    after = written()
    assert after.loc["SKY-8", ["series_id", "pattern_type", "strength", "active"]].tolist() == [
        1,
        "series",
        "Strong",
        True,
    ]
    assert after.loc[town.CELLAR].equals(before.loc[town.CELLAR])
    assert written("--afresh").loc["CEL-1", "series_id"] == before.loc["CEL-1", "series_id"]
    with pytest.raises(SystemExit, match="2"):
        main(["series", "--dataset", "City", "--out", str(tmp_path / "series.csv")])
    assert 'No dataset is called "City"; the workspace has "Town".' in capsys.readouterr().err


def test_detect_says_what_it_left_out_and_includes_it_when_asked(tmp_path, capsys):
    rows, out = town.town_rows(), tmp_path / "series.csv"
    path = town.write(
        rows.assign(offence=rows["offence"].mask(rows["entry"] == "Skylight", "Towed")), tmp_path / "in.csv"
    )
    groups = town.write(pd.DataFrame({"offence": ["towed"], "group": ["Burglary"]}), tmp_path / "groups.csv")
    for flags in ([], ["--include", "police activity"], ["--offence-groups", str(groups)]):
        main(["detect", str(path), "--out", str(out), *flags])
        assert ("Not searched: Police activity (8 reports)." in capsys.readouterr().err) == (not flags)
        assert ("SKY-1" in pd.read_csv(out)["incident_id"].tolist()) == bool(flags)


def test_an_export_that_spans_a_country_is_stored(load):
    rows = town.town_rows()[:60]
    assert load(rows.assign(latitude=48 + 50 * (rows["latitude"] - 48)))[0] == 60
