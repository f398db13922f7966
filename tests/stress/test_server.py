"""Short versions of `make stress`, and what only a real server process can show."""

import psutil
import pytest

from components.server import deployment, serving
from core.casework.datasets import datasets
from core.storage.workspace import READ_ONLY
from core.units import Units
from tests import ROOT, town
from tests.calling import Caller, notifications
from tests.services import SETUPS
from tests.stress import crowd
from tests.stress.cluster import cluster
from tests.stress.kills import kill_repeatedly


@pytest.fixture(params=SETUPS)
def servers(request, tmp_path):
    with cluster(tmp_path, request.getfixturevalue("new_database") if request.param == "services" else None) as made:
        yield made


def test_kills_lose_no_acknowledged_change_and_leave_no_job_spinning(servers):
    damage = kill_repeatedly(servers, kills=2)
    assert damage.acknowledged
    assert (damage.lost, damage.half_imported, damage.spinning) == ([], [], [])
    assert "SKY-" not in servers.log


def test_a_crowd_meets_no_error_and_nobody_sees_another_s_result(servers, monkeypatch):
    monkeypatch.setattr(crowd, "PAUSE_S", (0, 0.1))
    servers.environment["THROUGHLINE_JOBS"] = "1"
    tally = crowd.crowd(servers, town.load(servers.workspace, town.town_rows(), servers.folder), users=4, seconds=0)
    assert (tally.errors, tally.crossed) == ([], [])
    assert len(tally.detections) == crowd.DETECTORS
    assert tally.queued
    if "worker" in servers.parts:
        servers.kill("worker")
        health = Caller(servers.url).get("/health")
        assert (health.status_code, health.json()["store"]["ok"], health.json()["queue"]["ok"]) == (503, True, False)


def test_the_demo_is_read_only_and_ignores_the_real_workspace(tmp_path, new_database):
    with cluster(tmp_path, new_database) as real:
        version = town.load(real.workspace, town.town_rows(), tmp_path)
        real.environment |= {"THROUGHLINE_WORKSPACE": str(real.workspace.directory), "TMPDIR": str(tmp_path)}
        real.serve("--demo")
        real.wait_until_healthy()
        visitor = Caller(real.url)
        visitor.headers["Host"] = "demo.example"
        for path in (*crowd.PAGES, "/evaluation", "/briefing"):
            assert "failed-state" not in visitor.page_text(path), path
        assert "Fictional data" in visitor.page_text("/series")
        assert "has been deleted" in visitor.page_text("/series", f"?dataset={version.dataset_id}")
        assert "may not open" in visitor.page_text("/admin")
        assert notifications(visitor.call("units.value", {"units.value": "miles"})) == [READ_ONLY]
        assert visitor.post("/data/upload", data=b"a,b").status_code == 403
        assert datasets.list_datasets(real.workspace) == [version]
        real.processes["server"].terminate()
        assert real.processes["server"].wait() == 0
        assert not list(tmp_path.glob("throughline-demo-*"))


@pytest.mark.parametrize(
    ("host", "required", "environment", "desktop"),
    [
        ("127.0.0.1", False, {}, True),
        ("::1", False, {}, True),
        ("localhost", False, {}, True),
        ("127.0.0.1", True, {}, False),
        ("127.0.0.1", False, {"THROUGHLINE_SIGN_IN": "on"}, False),
        ("127.0.0.1", False, {"THROUGHLINE_URL": "https://crime.example"}, False),
        ("0.0.0.0", False, {"THROUGHLINE_SIGN_IN": "off"}, False),
        ("", False, {}, False),
    ],
)
def test_configuration_alone_decides_sign_in(monkeypatch, host, required, environment, desktop):
    for name, value in ({"THROUGHLINE_SIGN_IN": "off"} | environment).items():
        monkeypatch.setenv(name, value)
    serving.decide_sign_in(host, required)
    assert deployment.is_desktop() == desktop


def test_the_procfile_requires_sign_in():
    entries = dict(line.split(": ") for line in (ROOT / "Procfile").read_text().splitlines())
    assert entries.keys() == {"release", "web", "worker"}
    assert "--require-sign-in" in entries["web"]


def test_a_full_disk_is_explained_and_work_resumes_when_there_is_room(tmp_path):
    with cluster(tmp_path) as servers:
        servers.start()
        analyst = servers.signed_in("analyst")
        server = psutil.Process(servers.processes["server"].pid)
        room = server.rlimit(psutil.RLIMIT_FSIZE)
        server.rlimit(psutil.RLIMIT_FSIZE, (1, room[1]))
        assert "disk is full" in notifications(analyst.call("units.value", {"units.value": Units.MILES.value}))[0]
        for size in (1000, 3_000_000):
            assert "disk is full" in analyst.post("/data/upload", data=bytes(size)).text
        server.rlimit(psutil.RLIMIT_FSIZE, room)
        analyst.call("units.value", {"units.value": Units.MILES.value})
        assert servers.workspace.units is Units.MILES
