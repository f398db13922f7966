"""A shared server under a crowd and under kills, on both set-ups. It takes about eight minutes."""

import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from core.casework.datasets import list_datasets
from core.demo.install import install_demo
from tests import services
from tests.stress.cluster import cluster
from tests.stress.crowd import DETECTORS, crowd
from tests.stress.kills import kill_repeatedly

USERS = 20
CROWD_S = 120
KILLS_ON_EACH_SETUP = 25

NewDatabase = Callable[[], str] | None


def measure(shared: Path | None) -> Iterator[Figure]:
    """PostgreSQL and Redis are measured where they are installed."""
    yield _crowd("SQLite", None)
    yield _kills("SQLite", None)
    if services.installed():
        with services.postgres() as new_database:
            yield _crowd("PostgreSQL and Celery", new_database)
            yield _kills("PostgreSQL and Celery", new_database)


def _crowd(setup: str, new_database: NewDatabase) -> Figure:
    with tempfile.TemporaryDirectory() as folder, cluster(Path(folder), new_database) as servers:
        servers.workspace.set_setting("demo_installed", None)
        install_demo(servers.workspace)
        tally = crowd(servers, list_datasets(servers.workspace)[0], USERS, CROWD_S)
    slow_ms = 1000 * float(np.quantile(tally.seconds, 0.95))
    return Figure(
        f"{USERS} users each opening a page, series or profile every 2 s for {CROWD_S} s (map tiles not fetched), "
        f"beside {DETECTORS} detections ({setup})",
        "demo, 5,000 incidents (simulated)",
        f"95% of {len(tally.seconds):,} requests within {slow_ms:.0f} ms; {len(tally.errors)} errors; "
        f"{len(tally.crossed)} crossed results; {len(tally.detections)} detections",
        target="500 ms, no error, none crossed, the third job shown as queued",
        met=slow_ms <= 500 and not tally.errors and not tally.crossed and tally.queued,
    )


def _kills(setup: str, new_database: NewDatabase) -> Figure:
    with tempfile.TemporaryDirectory() as folder, cluster(Path(folder), new_database) as servers:
        damage = kill_repeatedly(servers, KILLS_ON_EACH_SETUP)
    return Figure(
        f"{KILLS_ON_EACH_SETUP} kills during import, detection and editing ({setup})",
        "414 incidents (simulated)",
        f"{len(damage.lost)} of {damage.acknowledged:,} acknowledged changes lost; {len(damage.half_imported)} partial "
        f"imports; {damage.interrupted_jobs} jobs interrupted, {len(damage.spinning)} left spinning",
        target="none lost, partial or spinning",
        met=not (damage.lost or damage.half_imported or damage.spinning),
    )
