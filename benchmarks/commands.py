"""Every command as a whole process, on small and large files."""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import pandas as pd

from benchmarks.figures import Figure, median_seconds, run_command
from core.demo.simulate import simulate, write_export

SIZES = (500, 5000, 100_000)
QUERIES = 20
PROFILES = 5


def measure(shared: Path | None) -> Iterator[Figure]:
    """`detect` at 5,000 and above, with its targets, is in the evidence benchmark."""
    seconds = median_seconds(lambda: run_command("--help"))
    yield Figure("`--help`", "", f"{seconds:.2f} s", target="0.3 s", met=seconds <= 0.3)
    with tempfile.TemporaryDirectory() as directory:
        folder = Path(directory)
        times = pd.DataFrame([_times(size, folder) for size in SIZES])
        data = f"{' / '.join(f'{size:,}' for size in SIZES)} simulated incidents"
        for what, column in times.items():
            yield Figure(str(what), data, f"{' / '.join(f'{each:.1f}' for each in column)} s")
        if shared:
            city, export = shared / "benchmarks/series/city.csv", shared / "data/exports/lapd_west_la.csv"
            seconds, _ = run_command("detect", city, "--out", folder / "out.csv")
            yield Figure("`detect`", "city, simulated", f"{seconds:.1f} s", target="5 s", met=seconds <= 5)
            seconds, _ = run_command("detect", export, "--where", "Crm Cd=310", "--out", folder / "out.csv")
            yield Figure("`detect`", "West LA burglaries, real", f"{seconds:.1f} s")


def _times(size: int, folder: Path) -> dict[str, float]:
    simulation = simulate(size, seed=size)
    export, queries, sites, out = (folder / f"{name}.csv" for name in ("export", "queries", "sites", "out"))
    write_export(simulation.incidents, export, labelled=False)
    members = [(series.label, each) for series in simulation.series[:QUERIES] for each in series.incident_ids]
    pd.DataFrame(members, columns=["query_id", "incident_id"]).to_csv(queries, index=False)
    table = simulation.incidents.table.rename(columns={"series": "series_id"})
    profiled = table["series_id"].isin([series.label for series in simulation.series[:PROFILES]])
    table.loc[profiled, ["series_id", "latitude", "longitude"]].to_csv(sites, index=False)
    commands: dict[str, tuple[str | Path, ...]] = {
        "`check --out`": ("check", export, "--out", out),
        "`detect --method cores`": ("detect", export, "--method", "cores", "--out", out),
        "`detect --method hac`": ("detect", export, "--method", "hac", "--out", out),
        "`detect --method nn`": ("detect", export, "--method", "nn", "--out", out),
        f"`similar`, up to {QUERIES} queries": ("similar", export, "--queries", queries, "--out", out),
        f"`profile`, {PROFILES} series": ("profile", sites, "--out", folder / "out.parquet"),
    }
    return {what: run_command(*arguments)[0] for what, arguments in commands.items()}
