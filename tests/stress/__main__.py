"""`make stress`: a shared server under a crowd and under kills, at full size on both set-ups (about eight minutes)."""

import tempfile
from pathlib import Path

import numpy as np

from core.casework.datasets.datasets import list_datasets
from core.demo.install import install_demo
from tests import services
from tests.stress.cluster import cluster
from tests.stress.crowd import DETECTORS, crowd
from tests.stress.kills import kill_repeatedly

USERS = 20
CROWD_S = 120
KILLS_ON_EACH_SETUP = 25


def under_a_crowd(servers):
    servers.workspace.set_setting("demo_installed", None)
    install_demo(servers.workspace)
    tally = crowd(servers, list_datasets(servers.workspace)[0], USERS, CROWD_S)
    return (
        f"{USERS} users for {CROWD_S} s, beside {DETECTORS} detections: 95% of {len(tally.seconds):,} requests within "
        f"{1000 * np.quantile(tally.seconds, 0.95):.0f} ms; {len(tally.errors)} errors; {len(tally.crossed)} crossed "
        f"results; {len(tally.detections)} detections; the third job {'' if tally.queued else 'not '}shown as queued"
    )


def under_kills(servers):
    damage = kill_repeatedly(servers, KILLS_ON_EACH_SETUP)
    return (
        f"{KILLS_ON_EACH_SETUP} kills: {len(damage.lost)} of {damage.acknowledged:,} acknowledged changes lost; "
        f"{len(damage.half_imported)} partial imports; {damage.interrupted_jobs} jobs interrupted, "
        f"{len(damage.spinning)} left spinning"
    )


if __name__ == "__main__":
    with services.postgres() as new_database:
        for setup, database in (("SQLite", None), ("PostgreSQL and Celery", new_database)):
            for trial in (under_a_crowd, under_kills):
                with tempfile.TemporaryDirectory() as folder, cluster(Path(folder), database) as servers:
                    print(f"{setup}, {trial(servers)}", flush=True)
