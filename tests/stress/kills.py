"""Kills a server or worker at random moments of import, detection and editing, then counts what was lost."""

import json
import random
import threading
import time
from contextlib import suppress
from dataclasses import dataclass

import requests
import sqlalchemy as sa

from core.casework.datasets import datasets
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change, get_series, history
from core.casework.patterns.searches import Search
from core.jobs import jobs
from core.storage import schema
from tests import town
from tests.calling import notifications
from tests.services import wait_until
from tests.stress.cluster import start_detection


@dataclass(frozen=True)
class Damage:
    acknowledged: int
    interrupted_jobs: int
    lost: list
    half_imported: list
    spinning: list


class InterruptedByKillError(Exception):
    pass


class Analysts:
    """One imports and detects while another edits. Each notes what the server said was done."""

    def __init__(self, cluster):
        self.workspace = cluster.workspace
        rows = town.town_rows()
        self.export, self.size = rows.to_csv(index=False).encode(), len(rows)
        self.version = town.load(self.workspace, rows, cluster.folder)
        self.series = curation.confirm(self.workspace, self.version.dataset_id, town.SKYLIGHT, Change("analyst"))
        self.importer, self.editor = cluster.signed_in("importer"), cluster.signed_in("editor")
        self.imports, self.runs, self.edits = [], [], []
        self.doing, self.took_s = None, {"data-import": 0.5, "series": 0.5}

    def import_and_detect(self, killed):
        upload = self.importer.post("/data/upload", data=self.export, headers={"X-File-Name": "town.csv"}).json()
        shown = {"upload_id": upload["id"], "version_id": None, "changes_history": False}
        form = {"data-shown.data": shown, "data-name.value": upload["id"]}
        handles = self.importer.attach("data-import", self.importer.call("data-import.n_clicks", form))
        self.imports.append(self._follow("data-import", handles, killed)["version_id"])
        search = Search(self.workspace, datasets.version(self.workspace, self.imports[-1]))
        self._follow("series", start_detection(self.importer, search), killed)
        self.runs.append(search.version.dataset_id)

    def _follow(self, name, handles, killed):
        began = None
        while not killed.wait(0.03):
            ending, step = self.importer.poll(name, handles)
            if ending:
                assert ending["status"] == jobs.DONE, ending
                self.doing, self.took_s[name] = None, time.monotonic() - (began or time.monotonic())
                return ending["outcome"]
            if began is None and step not in (None, "Starting") and not step.startswith("Queued"):
                self.doing, began = name, time.monotonic()
        raise InterruptedByKillError

    def edit(self, killed):
        reason = schema.new_id()
        asked = {"action": "describe", "search": Search(self.workspace, self.version).as_request()}
        asked |= {"reference": self.series.reference, "revision": get_series(self.workspace, self.series.id).revision}
        fields = [{"id": {"curation": name}, "property": "value", "value": reason} for name in ("notes", "reason")]
        form = {"curation-request.data": {"value": json.dumps(asked)}, "*": fields}
        (said,) = notifications(self.editor.call("curation-save.n_clicks", form))
        assert "is saved" in said, said
        self.edits.append(reason)
        killed.wait(0.02)

    def lost(self):
        reasons = {event.change.reason for event in history(self.workspace, self.series.id)}
        with self.workspace.reading() as db:
            versions = set(db.scalars(sa.select(schema.dataset_versions.c.id)))
            searched = set(db.scalars(sa.select(schema.registers.c.dataset_id)))
        return [*set(self.edits) - reasons, *set(self.imports) - versions, *set(self.runs) - searched]

    def half_imported(self):
        with self.workspace.reading() as db:
            every = set(db.scalars(sa.select(schema.datasets.c.id)))
        stored = datasets.list_datasets(self.workspace)
        return list(
            every - {each.dataset_id for each in stored if len(datasets.load(self.workspace, each.id)) == self.size}
        )


def kill_repeatedly(cluster, kills, seed=0):
    rng = random.Random(seed)
    cluster.start()
    analysts = Analysts(cluster)
    for _ in range(kills):
        _work_until_killed(cluster, analysts, rng)
        cluster.start()

    def unfinished():
        return [job.id for job in jobs.active_jobs(cluster.workspace)]

    with suppress(AssertionError):
        wait_until(lambda: not unfinished(), "every job ends", patience_s=6 * jobs.SILENCE.seconds)
    with cluster.workspace.reading() as db:
        interrupted = db.scalar(sa.select(sa.func.count()).where(schema.jobs.c.status == jobs.FAILED))
    acknowledged = len(analysts.imports + analysts.runs + analysts.edits)
    return Damage(acknowledged, interrupted, analysts.lost(), analysts.half_imported(), unfinished())


def _work_until_killed(cluster, analysts, rng):
    killed, faults = threading.Event(), []

    def repeat(work):
        try:
            while not killed.is_set():
                work(killed)
        except InterruptedByKillError:
            pass
        except Exception as error:
            if not (killed.is_set() and isinstance(error, requests.RequestException)):
                faults.append(error)

    analysts.doing, target = None, rng.choice(list(analysts.took_s))
    threads = [threading.Thread(target=repeat, args=(work,)) for work in (analysts.import_and_detect, analysts.edit)]
    for thread in threads:
        thread.start()
    try:
        wait_until(lambda: analysts.doing == target or faults, f"{target} is under way")
        time.sleep(rng.uniform(0, analysts.took_s[target]))
    finally:
        killed.set()
        cluster.kill(rng.choice(cluster.parts), with_children=rng.random() < 0.5)
        for thread in threads:
            thread.join()
    if faults:
        raise faults[0]
