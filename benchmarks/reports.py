"""Bulletins, briefings, views and exports: how long they take, and how often the briefing flags a change."""

import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from benchmarks.figures import Figure
from core.casework.datasets import datasets
from core.casework.datasets.versioning import create_dataset
from core.casework.layers import add_layer
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dossiers import dossier_in
from core.casework.patterns.fitting import searched
from core.casework.patterns.references import SeriesChoice, choice_of_ids, open_candidates
from core.casework.patterns.searches import Search
from core.casework.sharing import views
from core.casework.sharing.briefings import Briefing
from core.casework.sharing.publishing import OnScreen, export_study, issue_bulletin
from core.casework.sharing.studies import Step, Study, save_study
from core.demo.demo import demo
from core.demo.simulate import simulate
from core.geography.layers import Layers
from core.incidents.records import records_of
from core.incidents.table import Incidents
from core.reports.bulletin import Masthead, draft
from core.reports.snapshot import Snapshot
from core.storage.workspace import Workspace, open_workspace
from core.timing.trends import equal_rate_p_values, holm

SERIES_BRIEFED = 5
LONG_SERIES = 60
CITIES, DISTRICTS, USUAL_COUNT = 4000, 10, 40


def measure(shared: Path | None) -> Iterator[Figure]:
    """Each time is a first run, with the search done and no profile or slide remembered."""
    city = demo()
    yield from _timings("500 simulated incidents", simulate(500).incidents, {})
    yield from _timings("5,000 simulated incidents, with streets", city.incidents, city.layers)
    yield from _timings("100,000 simulated incidents", simulate(100_000).incidents, {})
    yield from _flags()


def _timed(what: str, data: str, work: Callable[[], object], target_s: float | None = None) -> Figure:
    started = time.perf_counter()
    work()
    seconds = time.perf_counter() - started
    if target_s is None:
        return Figure(what, data, f"{seconds:.2f} s")
    return Figure(what, data, f"{seconds:.2f} s", target=f"{target_s:g} s", met=seconds <= target_s)


def _bulletin(workspace: Workspace, version: datasets.Version, choice: SeriesChoice) -> bytes:
    shown = OnScreen.of_series(Search(workspace, version), choice)
    text = draft(shown.dossier, shown.with_search_region(workspace))
    return issue_bulletin(workspace, shown, text, Masthead("Agency"))


def _timings(data: str, incidents: Incidents, layers: Layers) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        workspace = open_workspace(folder)
        version = create_dataset(workspace, "Benchmark", records_of(incidents))
        for kind, layer in layers.items():
            add_layer(workspace, layer, kind)
        search = searched(Search(workspace, version))
        best, *others = open_candidates(search)[: 1 + SERIES_BRIEFED]
        for choice in others:
            curation.confirm(workspace, version.dataset_id, choice.incident_ids, Change("analyst"))
        table = incidents.located().table
        nearest = table.loc[np.hypot(table["x_m"], table["y_m"]).nsmallest(LONG_SERIES).index, "incident_id"]
        briefing = Briefing(workspace, version, for_analyst=True)

        yield _timed("Bulletin, with its evidence and profile", data, lambda: _bulletin(workspace, version, best), 2)
        long = choice_of_ids(nearest)
        yield _timed(f"Bulletin of {LONG_SERIES} crimes", data, lambda: _bulletin(workspace, version, long), 2)
        yield _timed("Briefing, opening slides", data, briefing.opening_slides, 1)
        yield _timed(f"Briefing PDF with {len(others)} series", data, lambda: briefing.pdf(None))
        view = views.save_view(workspace, Snapshot(dossier_in(search, best)), "A view")
        study = save_study(workspace, Study("A study", steps=(Step(view.id),) * 10))
        yield _timed("Case study of 10 views as HTML", data, lambda: export_study(workspace, study, "html"))


def _flags() -> Iterator[Figure]:
    """Against the usual practice of testing each district on its own at 5%."""
    random = np.random.default_rng(0)
    data = f"{CITIES:,} simulated cities of {DISTRICTS} districts, {USUAL_COUNT} crimes each in 28 days"

    def p_values(first_district_factor: float) -> np.ndarray:
        rates = np.full((CITIES, DISTRICTS, 3), float(USUAL_COUNT))
        rates[:, 0, 0] *= first_district_factor
        counts = random.poisson(rates)
        counts = np.concatenate([counts, counts.sum(axis=1, keepdims=True)], axis=1)
        return equal_rate_p_values(counts[..., :1], counts[..., 1:])

    unchanged, doubled = p_values(1), p_values(2)
    false_alarms = float(np.mean([holm(city).any() for city in unchanged]))
    uncorrected = f"{(unchanged <= 0.05).any(axis=(1, 2)).mean():.0%} uncorrected"
    yield Figure("Briefings with a false flag", data, f"{false_alarms:.1%}", uncorrected, "5%", false_alarms <= 0.05)
    found = np.mean([holm(city)[0].any() for city in doubled])
    uncorrected = f"{(doubled[:, 0] <= 0.05).any(axis=1).mean():.0%} uncorrected"
    yield Figure("A district that doubled is flagged", data, f"{found:.0%}", uncorrected)
