"""The evidence method: accuracy by the shared referee, speed of the command, and how it scales."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.figures import Figure, median_seconds, run_command
from core.demo.simulate import simulate, write_export
from core.incidents.table import Incidents
from core.series.candidates import Candidate
from core.series.detection import detect
from core.series.evidence.description import Description
from core.series.evidence.explanation import explain, similar
from core.series.evidence.model import EvidenceModel, fit_evidence
from core.series.evidence.parameters import DEFAULT_PRIOR

# The data, then the stated distance x days baseline and the target (0.1.0's figures), at 53% and 80% precision.
_SERIES_CASES = {
    "city": ("simulated", (0.22, 0.10), (0.76, 0.76)),
    "county": ("simulated", (0.18, 0.09), (0.42, 0.30)),
    "west_la": ("simulated series among real burglaries", (0.18, 0.08), (0.66, 0.22)),
    "israel": ("real solved burglaries", (0.13, 0.06), (0.28, 0.17)),
}
# The same for the top 1 and the top 10.
_SIMILAR_CASES = {"county": ((0.38, 0.73), (0.62, 0.85)), "israel": ((0.36, 0.63), (0.40, 0.66))}
_KEPT_WITHOUT_TRAINING = 0.85


def measure(shared: Path | None) -> Iterator[Figure]:
    """The million-incident run takes minutes, so it runs only with THROUGHLINE_BENCH_MILLION=1."""
    with tempfile.TemporaryDirectory() as directory:
        out = Path(directory) / "out.csv"
        if shared:
            yield from _series_accuracy(shared / "benchmarks", out)
            yield from _similar_accuracy(shared / "benchmarks", out)
        yield _whole_process(5000, 5, None, out)
        yield _whole_process(100_000, 60, 2, out)
        if os.environ.get("THROUGHLINE_BENCH_MILLION") == "1":
            yield _whole_process(1_000_000, 600, 6, out)
    yield from _scaling()


def refereed(folder: Path, task: str, out: Path, case: str) -> dict[str, float]:
    command = [sys.executable, folder / "score.py", task, out, folder / "series" / f"{case}_truth.csv"]
    return json.loads(subprocess.run(list(map(str, command)), capture_output=True, check=True).stdout)


def _training(folder: Path, case: str) -> list[str | Path]:
    path = folder / "series" / f"{case}_train.csv"
    return ["--train", path] if path.exists() else []


def _pair(figures: tuple[float, ...]) -> str:
    return " / ".join(f"{figure:.2f}" for figure in figures)


def _against(
    what: str, data: str, measured: tuple[float, ...], baseline: tuple[float, ...], target: tuple[float, ...]
) -> Figure:
    met = all(round(ours, 2) >= round(theirs, 2) for ours, theirs in zip(measured, target, strict=True))
    return Figure(what, data, _pair(measured), f"{_pair(baseline)} (distance x days, as stated)", _pair(target), met)


def _series_accuracy(folder: Path, out: Path) -> Iterator[Figure]:
    what = "Evidence: recall at 53% / 80% precision"
    for case, (kind, baseline, target) in _SERIES_CASES.items():
        path, training, data = folder / "series" / f"{case}.csv", _training(folder, case), f"{case}, {kind}"
        run_command("detect", path, "--out", out, *training)
        score = refereed(folder, "series", out, case)
        yield _against(what, data, (score["recall_at_53"], score["recall_at_80"]), baseline, target)
        if training:
            real, sure = score["confident_and_real"], score["confident"]
            met = sure >= 10 and real >= 0.8 * sure
            yield Figure(
                "Evidence: real series among those given 0.8 or more",
                data,
                f"{real} of {sure}",
                "",
                "80%, of 10 or more",
                met,
            )
            run_command("detect", path, "--out", out)
            score, kept = (
                refereed(folder, "series", out, case),
                tuple(_KEPT_WITHOUT_TRAINING * part for part in target),
            )
            yield _against(f"{what}, untrained", data, (score["recall_at_53"], score["recall_at_80"]), baseline, kept)
    run_command("detect", folder / "series" / "no_series.csv", "--out", out)
    count = pd.read_csv(out).query("confidence >= 0.8")["series_id"].nunique()
    yield Figure("Evidence: series given 0.8 or more", "no_series, simulated", str(count), "", "at most 1", count <= 1)


def _similar_accuracy(folder: Path, out: Path) -> Iterator[Figure]:
    for case, (baseline, target) in _SIMILAR_CASES.items():
        path, queries = folder / "series" / f"{case}.csv", folder / "series" / f"{case}_queries.csv"
        run_command("similar", path, "--queries", queries, "--out", out, *_training(folder, case))
        score, data = refereed(folder, "similar", out, case), f"{case}, {_SERIES_CASES[case][0]}"
        yield _against(
            "`similar`: hidden member in the top 1 / 10", data, (score["top_1"], score["top_10"]), baseline, target
        )


def _whole_process(count: int, most_seconds: int, most_gigabytes: int | None, out: Path) -> Figure:
    path = out.with_name("export.csv")
    write_export(simulate(count).incidents, path, labelled=False)
    seconds, gigabytes = run_command("detect", path, "--out", out)
    target = f"{most_seconds} s, {most_gigabytes} GB" if most_gigabytes else f"{most_seconds} s"
    met = seconds <= most_seconds and gigabytes <= (most_gigabytes or gigabytes)
    return Figure(
        f"`detect`, {count:,} incidents", "simulated", f"{seconds:.1f} s, {gigabytes:.1f} GB", "", target, met
    )


def _timed_search(count: int, years: float) -> tuple[float, Incidents, list[Candidate]]:
    incidents = simulate(count, years).incidents
    started = time.perf_counter()
    found = detect(incidents)
    return time.perf_counter() - started, incidents, found


def _answer(ask: Callable[..., object], model: EvidenceModel, incident_ids: tuple[str, ...]) -> None:
    ask(Description(model, model.crimes_of(incident_ids)))


def _scaling() -> Iterator[Figure]:
    """Timed without start-up and reading, which would flatter the ratio."""
    small, *_ = _timed_search(10_000, 3)
    for way, years in (("more years", 30), ("a bigger city", 3)):
        seconds, incidents, found = _timed_search(100_000, years)
        what = f"Evidence: 100,000 incidents against 10,000, by {way}"
        yield Figure(what, "simulated", f"{seconds / small:.1f} times the time", "", "12 times", seconds <= 12 * small)
    model = fit_evidence(incidents, DEFAULT_PRIOR, found)
    ids = max(found[:20], key=lambda candidate: len(candidate.incident_ids)).incident_ids
    for what, ask, most_ms in (("Explaining a series", explain, 100), ("Find similar", similar, 500)):
        milliseconds = 1000 * median_seconds(partial(_answer, ask, model, ids))
        data = "simulated, with narratives"
        yield Figure(
            f"{what}, 100,000 incidents", data, f"{milliseconds:.0f} ms", "", f"{most_ms} ms", milliseconds <= most_ms
        )
