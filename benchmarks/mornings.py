"""A dataset fed a little at a time: what stays put, what is lost against one whole search, and how long it takes."""

import tempfile
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.evidence import refereed
from benchmarks.figures import Figure, run_command
from core.casework.datasets.importing import import_file
from core.casework.patterns.ranking import patterns_table
from core.casework.patterns.registering import registered
from core.casework.patterns.searches import Search
from core.demo.simulate import simulate, write_export
from core.storage.workspace import open_workspace

DAYS, SETTLED_DAYS, MORNING = 10, 150, 100
_FED_CASES = {
    "city": "simulated",
    "county": "simulated",
    "west_la": "simulated series among real burglaries",
    "israel": "real solved burglaries",
}


def measure(shared: Path | None) -> Iterator[Figure]:
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        if shared:
            yield _ten_days(shared / "data/exports/lapd_west_la.csv", folder / "days")
            for case in _FED_CASES:
                yield _month_by_month(shared / "benchmarks", case, folder / case)
        yield _a_morning(folder)


def _fed(parts: Iterable[pd.DataFrame], folder: Path) -> Iterator[Search]:
    """The search after each part is imported into a new workspace."""
    workspace = open_workspace(folder)
    for part in parts:
        part.to_csv(folder / "part.csv", index=False)
        version = import_file(workspace, folder / "part.csv", "Fed", {})[1]
        assert version is not None
        yield registered(Search(workspace, version))


def _ten_days(path: Path, folder: Path) -> Figure:
    """By the date of the report, so that some of each day's crimes are months old."""
    rows = pd.read_csv(path, dtype="str", keep_default_na=False)
    reported, last = pd.to_datetime(rows["Date Rptd"]), pd.to_datetime(rows["DATE OCC"]).max()
    days = pd.date_range(end=last, periods=DAYS + 1)
    first, *_, final = _fed([rows[reported <= days[0]], *(rows[reported == day] for day in days[1:])], folder)
    ended = first.incidents.table.set_index("incident_id")["occurred_from"] <= days[0] - pd.Timedelta(days=SETTLED_DAYS)
    settled = [each for each in first.register.live if ended[each.candidate.incident_ids[-1]]]
    same = sum(final.register.by_number[each.number] == each for each in settled)
    what = f"Candidates that ended five months before, unchanged after {DAYS} daily imports"
    return Figure(
        what,
        "West LA, all offences, real",
        f"{same} of {len(settled)}",
        "half (0.1.0, as stated)",
        "98%",
        same >= 0.98 * len(settled),
    )


def _month_by_month(benchmarks: Path, case: str, folder: Path) -> Figure:
    rows, recalls = pd.read_csv(benchmarks / "series" / f"{case}.csv", dtype="str"), []
    folder.mkdir()
    for name, parts in (
        ("fed", [month for _, month in rows.groupby(rows["occurred_from"].str[:7])]),
        ("whole", [rows]),
    ):
        *_, search = _fed(parts, folder / name)
        patterns_table(search).to_csv(folder / "series.csv", index=False)
        score = refereed(benchmarks, "series", folder / "series.csv", case)
        recalls.append((score["recall_at_53"], score["recall_at_80"]))
    fed, whole = (" / ".join(f"{each:.2f}" for each in pair) for pair in recalls)
    met = all(ours >= 0.9 * theirs for ours, theirs in zip(*recalls, strict=True))
    what = "Fed month by month: recall at 53% / 80% precision"
    return Figure(what, f"{case}, {_FED_CASES[case]}", fed, f"{whole} (one whole search)", "90% of it", met)


def _a_morning(folder: Path) -> Figure:
    incidents, path = simulate(100_000 + 3 * MORNING).incidents, folder / "export.csv"
    where, times = ("--dataset", "City", "--workspace", folder / "city"), []
    for start, stop in ((0, 100_000), *((100_000 + k * MORNING, 100_000 + (k + 1) * MORNING) for k in range(3))):
        write_export(incidents.take(np.arange(start, stop)), path, labelled=False)
        times.append(run_command("import", path, *where)[0])
    seconds, afresh = sorted(times[1:])[1], run_command("series", *where, "--afresh", "--out", folder / "out.csv")[0]
    what = f"`import` of {MORNING} reports into 100,000, with its search"
    return Figure(what, "simulated", f"{seconds:.1f} s", f"{afresh:.1f} s (`series --afresh`)", "5 s", seconds <= 5)
