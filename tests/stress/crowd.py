"""Signed-in analysts browse while three more run one detection after another."""

import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from core.casework.datasets.importing import import_file
from core.casework.patterns.references import open_candidates
from core.casework.patterns.searches import Search
from core.demo.simulate import write_export
from core.jobs import jobs
from tests.calling import find_props, notifications
from tests.stress.cluster import start_detection

DETECTORS = 3
PAGES = ("/", "/series", "/map", "/incidents", "/data", "/studies")
PAUSE_S = (1, 3)


@dataclass
class Tally:
    seconds: list = field(default_factory=list)
    errors: list = field(default_factory=list)
    crossed: list = field(default_factory=list)
    steps: set = field(default_factory=set)
    detections: list = field(default_factory=list)

    @property
    def queued(self):
        return any(step.startswith("Queued behind") for step in self.steps if step)


def crowd(cluster, version, users, seconds):
    """Each user browses at least once through every page, and each detector runs at least once."""
    cluster.start()
    search, tally = Search(cluster.workspace, version), Tally()
    callers = {f"analyst {number:02}": cluster.signed_in(f"analyst {number:02}") for number in range(users + DETECTORS)}
    first = callers["analyst 00"]
    assert first.follow("series", start_detection(first, search))["status"] == jobs.DONE
    for path in PAGES:
        first.open(path)
    references = [each.reference for each in open_candidates(Search(cluster.workspace, version))[:20]]
    write_export(search.incidents, export := cluster.folder / "copy.csv")
    copies = [import_file(cluster.workspace, export, f"Copy {number}", {})[1] for number in range(DETECTORS)]
    deadline = time.monotonic() + seconds
    with ThreadPoolExecutor(len(callers)) as pool:
        running = [
            pool.submit(_browse, caller, name, search, references, tally, deadline)
            if number < users
            else pool.submit(_detect, caller, first, cluster.workspace, copies[number - users], tally, deadline)
            for number, (name, caller) in enumerate(callers.items())
        ]
    tally.errors += [repr(each.exception()) for each in running if each.exception()]
    return tally


def _browse(caller, name, search, references, tally, deadline):
    rng, pages = random.Random(name), 0
    start = rng.randrange(len(PAGES))

    def timed(request, *arguments, after_a_pause=True):
        time.sleep(rng.uniform(*PAUSE_S) if after_a_pause else 0)
        began = time.perf_counter()
        answer = request(*arguments)
        tally.seconds.append(time.perf_counter() - began)
        if notifications(answer) or "failed-state" in json.dumps(answer):
            tally.errors.append(arguments[:2])
        return answer

    while pages < len(PAGES) or time.monotonic() < deadline:
        path, pages = PAGES[(start + pages) % len(PAGES)], pages + 1
        page = timed(caller.open, path, f"?dataset={search.version.dataset_id}")
        if find_props(page, "account")["title"] != name:
            tally.crossed.append(path)
        if path == "/series":
            showing = {
                "series-search.data": search.as_request(),
                "series-tab.data": find_props(page, "series-tab")["data"],
            }
            for reference in rng.sample(references, 2):
                timed(caller.call, "series-chosen.data", showing | {"series-chosen.data": reference})
        if path == "/map":
            wanted = find_props(page, "map-fixed")["data"] | {"series": rng.choice(references)}
            timed(caller.call, "map-request.data", {"map-request.data": wanted}, page, after_a_pause=False)


def _detect(caller, neighbour, workspace, version, tally, deadline):
    """Each searches a dataset of its own afresh, so that no result comes from the cache."""
    done = 0
    while not done or time.monotonic() < deadline:
        search = Search(workspace, version, replacing=Search(workspace, version).register.origin)
        handles = start_detection(caller, search)
        ending, done = caller.follow("series", handles, tally.steps), done + 1
        if ending["status"] != jobs.DONE:
            tally.errors.append(ending)
        elif (
            ending["outcome"] != Search(workspace, version).register.id
            or neighbour.follow("series", handles)["outcome"]
        ):
            tally.crossed.append(ending)
        tally.detections.append(version.id)
