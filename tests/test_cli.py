import csv
import json
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from cli import main
from tests import town


@pytest.fixture
def run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    town.write(town.town_rows(), tmp_path / "town.csv")
    return lambda line: main(line.split())


def test_check_accounts_for_every_row(run, capsys):
    run("check town.csv --where premises=House --out clean.csv")
    report = json.loads(capsys.readouterr().out)
    houses = (town.town_rows()["premises"] == "House").sum()
    assert (report["rows"], report["kept"], report["merged"], report["rejected"]) == (414, houses, 0, 414 - houses)
    assert len(pd.read_csv("clean.csv")) == houses


@pytest.mark.parametrize("method", ["evidence", "cores", "hac", "nn"])
def test_detect_writes_the_series(run, capsys, method):
    run(f"detect town.csv --out series.csv --method {method}")
    with Path("series.csv").open(encoding="utf-8", newline="") as file:
        assert next(csv.reader(file))[:3] == ["series_id", "incident_id", "confidence"]
    found = pd.read_csv("series.csv")
    assert found["confidence"].between(0, 1).all()
    assert found[found["incident_id"].isin(town.SKYLIGHT)].groupby("series_id").size().max() >= 5
    assert capsys.readouterr().out == ""


def test_similar_finds_the_hidden_member(run):
    pd.DataFrame({"query_id": "q", "incident_id": town.CELLAR[:-1]}).to_csv("queries.csv", index=False)
    run("similar town.csv --queries queries.csv --out ranked.csv --top 5")
    ranked = pd.read_csv("ranked.csv")
    assert ranked["rank"].tolist() == [1, 2, 3, 4, 5]
    assert ranked["incident_id"].iloc[0] == town.CELLAR[-1]


@pytest.mark.parametrize(("model", "out"), [("auto", "s.parquet"), ("rossmo", "s.csv"), ("bayes", "s.parquet")])
def test_profile_writes_a_surface(run, model, out):
    run(f"profile town.csv --where entry=Skylight --model {model} --out {out}")
    cells = pd.read_csv(out) if out.endswith("csv") else pd.read_parquet(out)
    assert cells.columns.tolist() == ["series_id", "latitude", "longitude", "area_km2", "probability"]
    assert cells["probability"].sum() == pytest.approx(1, abs=1e-3)
    peak = cells.loc[(cells["probability"] / cells["area_km2"]).idxmax()]
    assert (peak["latitude"], peak["longitude"]) == pytest.approx((48.0108, 2.0161), abs=0.004)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("detect absent.csv --out s.csv", "absent.csv"),
        ("detect town.csv", "--out"),
        ("detect town.csv --out town.csv", "also an input"),
        ("detect town.csv --out absent/s.csv", "folder that exists"),
        ("detect town.csv --out s.csv --method magic", "magic"),
        ("check town.csv --where colour=red", "colour"),
        ("check town.csv --where colour", "no equals sign"),
        ("check town.csv --column ignored=latitude", "--column latitude=NAME"),
        ("detect town.csv --out s.csv --train town.csv", "--labels FILE"),
        ("profile town.csv --out s.csv --metric network", "--streets"),
        ("profile town.csv --where incident_id=SKY-1 --out s.csv", "distinct"),
    ],
)
def test_a_fault_is_one_sentence_and_loses_nothing(run, capsys, tmp_path, line, cause):
    before = Path("town.csv").read_bytes()
    with pytest.raises(SystemExit) as stopped:
        run(line)
    assert stopped.value.code == 2
    assert cause in capsys.readouterr().err.splitlines()[-1]
    assert [path.name for path in tmp_path.iterdir()] == ["town.csv"]
    assert Path("town.csv").read_bytes() == before


def test_help_loads_no_heavy_library():
    script = "import cli, sys; cli._parser(); print(*sorted({'dash', 'numpy', 'sqlalchemy'} & set(sys.modules)))"
    loaded = subprocess.run(
        [sys.executable, "-c", script], cwd=Path(__file__).parent.parent, capture_output=True, check=True
    )
    assert loaded.stdout.strip() == b""
