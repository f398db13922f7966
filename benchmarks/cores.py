"""The cores method: accuracy against its baselines, enumeration against the ILP, and speed."""

import tempfile
import time
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure, median_seconds, run_command
from core.demo.simulate import simulate, write_export
from core.incidents.reading import read_export
from core.incidents.table import Incidents
from core.series.cores.enumeration import enumerate_cores
from core.series.cores.ilp import WINDOW, network_of, solve_window
from core.series.cores.inspection import inspect_series
from core.series.cores.learning import learn_weights
from core.series.cores.model import compare, fit_model
from core.series.detection import detect
from core.series.labels import with_series
from core.series.precision_recall import run_curve
from core.series.settings import LINKAGES, DetectionSettings

CORES = DetectionSettings("cores")
ILP_SECONDS = 25
CORES_IN_WINDOW = 500
# The data, and the recall at 53% and 80% precision stated for cores whose settings were chosen on the truth.
_CASES = {
    "city": ("simulated", (0.55, 0.35)),
    "county": ("simulated", (0.33, 0.18)),
    "west_la": ("simulated series among real burglaries", (0.57, 0.38)),
    "israel": ("real solved burglaries", (0.17, 0.0)),
}


def measure(shared: Path | None) -> Iterator[Figure]:
    """Accuracy needs the shared cases; the rest runs on simulated cities."""
    if shared:
        for case in _CASES:
            yield from _accuracy(shared / "benchmarks" / "series", case)
    city = simulate(5000, 10).incidents
    yield _training(city)
    yield _enumeration_against_ilp(city)
    yield _one_building(city)
    yield from _scaling()


def _recalls(incidents: Incidents, settings: DetectionSettings, labelled: Incidents) -> np.ndarray:
    curve = run_curve(detect(incidents, settings), labelled)
    assert curve is not None
    return np.array([curve.recall_at(0.53), curve.recall_at(0.8)])


def _accuracy(folder: Path, case: str) -> Iterator[Figure]:
    kind, stated = _CASES[case]
    incidents, training = read_export(folder / f"{case}.csv").incidents, folder / f"{case}_train.csv"
    truth = pd.read_csv(folder / f"{case}_truth.csv", dtype=str, index_col="incident_id")["series"].dropna()
    labelled = with_series(incidents, truth.to_dict())
    baselines = [DetectionSettings(method, linkage) for method in ("hac", "nn") for linkage in LINKAGES]
    best = np.max([_recalls(incidents, settings, labelled) for settings in baselines], axis=0)
    learned = learn_weights(read_export(training).incidents) if training.exists() else None
    ours, pair = _recalls(incidents, CORES.with_learned(learned), labelled), "{:.2f} / {:.2f}".format
    yield Figure(
        f"Cores, {'trained' if learned else 'untrained'}: recall at 53% / 80% precision",
        f"{case}, {kind}",
        pair(*ours),
        f"{pair(*best)} (the best of six baselines at each)",
        pair(*stated) + (", and above the baselines" if learned else ""),
        bool((ours >= stated).all() and (learned is None or (ours > best).all())),
    )


def _training(city: Incidents) -> Figure:
    learned = learn_weights(city)
    gap = "unknown" if learned.gap is None else f"{learned.gap:.0%}"
    what = f"Cores: training on 5,000 incidents and {learned.series_count} series"
    return Figure(what, "simulated", f"{learned.seconds:.0f} s, MIP gap {gap}", "", "30 s", learned.seconds <= 30)


def _enumeration_against_ilp(city: Incidents) -> Figure:
    window = city.located().take(np.arange(2000, 2000 + WINDOW))
    models = (fit_model(window, replace(CORES, threshold=cut)) for cut in np.arange(0.7, 0, -0.005))
    model = next(model for model in models if len(enumerate_cores(model.graph, model.rule)) >= CORES_IN_WINDOW)
    count = len(enumerate_cores(model.graph, model.rule))
    enumeration_s = median_seconds(lambda: enumerate_cores(replace(model.graph), model.rule), 21)
    started, found = time.monotonic(), 0
    with suppress(TimeoutError):
        for _ in solve_window(network_of(model.graph), model.rule, started + ILP_SECONDS):
            found += 1
    ilp_s = time.monotonic() - started
    return Figure(
        f"Cores: enumerating the {count} cores of a {WINDOW}-crime window",
        "simulated",
        f"{1000 * enumeration_s:.1f} ms, {'over ' if found < count else ''}{ilp_s / enumeration_s:,.0f} times faster",
        f"ILP: {found} of them in {ilp_s:.0f} s" + (", then stopped, so a lower bound" if found < count else ""),
        "10,000 times",
        ilp_s >= 10_000 * enumeration_s,
    )


def _one_building(city: Incidents) -> Figure:
    copies = city.table.iloc[[2500] * 200].assign(incident_id=[f"copy-{number}" for number in range(200)])
    piled = Incidents.build(pd.concat([city.table, copies], ignore_index=True), city.fields)
    seconds = max(median_seconds(partial(detect, piled, replace(CORES, core_size=size)), 1) for size in (3, 4, 5))
    what = "Cores: 200 identical crimes among 5,000, slowest core size"
    return Figure(what, "simulated", f"{seconds:.1f} s", "", "10 s", seconds <= 10)


def _detection_seconds(incidents: Incidents) -> float:
    compare.cache_clear()
    return median_seconds(partial(detect, incidents, CORES), 1)


def _scaling() -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory) / "export.csv"
        write_export(simulate(5000).incidents, path, labelled=False)
        seconds, _ = run_command("detect", path, "--method", "cores", "--out", path.with_name("series.csv"))
    yield Figure("`detect --method cores`, 5,000 incidents", "simulated", f"{seconds:.1f} s", "", "5 s", seconds <= 5)

    small = _detection_seconds(simulate(10_000, 3).incidents)
    for way, years in (("more years", 30), ("a bigger city", 3)):
        large = simulate(100_000, years).incidents
        seconds = _detection_seconds(large)
        what, measured = f"Cores: 100,000 incidents against 10,000, by {way}", f"{seconds / small:.1f} times the time"
        yield Figure(what, "simulated", f"{measured} ({seconds:.1f} s)", "", "12 times", seconds <= 12 * small)
    members = detect(large, CORES)[0].incident_ids[:25]
    for what, work, most_ms in (
        (f"Graph and cores of a series of {len(members)}", partial(inspect_series, fit_model(large), members), 100),
        ("Live edge count", partial(fit_model, large, replace(CORES, threshold=0.5)), 250),
    ):
        ms = 1000 * median_seconds(work)
        yield Figure(f"{what}, 100,000 incidents", "simulated", f"{ms:.0f} ms", "", f"{most_ms} ms", ms <= most_ms)
