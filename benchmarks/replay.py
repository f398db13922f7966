"""How early series are caught when the reports arrive in order of time."""

import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure, read_export_named
from core.incidents.options import ReadOptions
from core.incidents.reading import read_export
from core.series.evaluation.planting import planted_for_testing
from core.series.evaluation.replay import EARLY, Replay, replay
from core.series.labels import labelled
from core.series.offence_groups import Grouping

_CASES = {"city": "simulated", "county": "simulated", "west_la": "simulated series among real burglaries"}


def measure(shared: Path | None) -> Iterator[Figure]:
    """Every series of the reference cases is followed. The last rows are the replay as the Evaluation page runs it."""
    if not shared:
        return
    folder = shared / "benchmarks" / "series"
    for case, kind in _CASES.items():
        truth = pd.read_csv(folder / f"{case}_truth.csv", dtype="str").dropna()
        incidents = labelled(read_export(folder / f"{case}.csv", ReadOptions()).incidents, dict(truth.to_numpy()))
        yield _caught_early(replay(incidents, Grouping(), most=None), f"{case}, {kind}")
    planted = planted_for_testing(read_export_named(shared, "west_la"), Grouping())
    started, data = time.perf_counter(), "West LA, all offences, simulated series among real crimes"
    result = replay(planted, Grouping())
    seconds = time.perf_counter() - started
    yield _caught_early(result, data)
    yield Figure(f"Replay of {len(result.catches)} series", data, f"{seconds:.0f} s, {result.feed_count} feeds")


def _caught_early(result: Replay, data: str) -> Figure:
    early, count = result.caught_by(EARLY), len(result.long)
    measured = f"{early} of {count} ({early / count:.0%}); {result.caught_by(np.inf)} in the end"
    what = "Series of five or more crimes caught by their fifth"
    return Figure(what, data, measured, target="half by their fifth", met=2 * early >= count)
