"""One row of the benchmark table, and the ways of timing it."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from core.incidents.table import Incidents

ROOT = Path(__file__).parent.parent

# A child's peak memory starts at its parent's, so a small process stands between the benchmark and the command.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""


@dataclass(frozen=True)
class Figure:
    """A measurement. `data` names what it ran on and says whether that is simulated or real."""

    what: str
    data: str
    measured: str
    baseline: str = ""
    target: str = ""
    met: bool | None = None


def median_seconds(work: Callable[[], object], repeats: int = 5) -> float:
    """The median wall time of several runs."""
    times = []
    for _ in range(repeats):
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return sorted(times)[repeats // 2]


def run_command(*arguments: str | Path) -> tuple[float, float]:
    """Seconds and peak gigabytes of one whole `throughline` process."""
    command = [sys.executable, "-c", _LAUNCHER, sys.executable, ROOT / "cli.py", *arguments]
    finished = subprocess.run(command, capture_output=True, text=True, check=False)
    if finished.returncode:
        raise RuntimeError(finished.stderr)
    seconds, kilobytes = map(float, finished.stdout.split())
    return seconds, kilobytes / 1e6


def read_export_named(shared: Path, name: str) -> "Incidents":
    """One of the real exports in the reference folder."""
    from core.incidents.lookups import reading_keywords
    from core.incidents.options import ReadOptions
    from core.incidents.reading import read_export

    folder = shared / "data" / "exports"
    exports: dict[str, tuple[str, dict[str, Any]]] = {
        "west_la": ("lapd_west_la.csv", {"code_book": folder / "lapd_mo_codes.csv"}),
        "nashville": ("nashville_burglary_2023.csv", {}),
        "nypd": ("nypd_complaints.csv", {}),
        "vancouver": ("vancouver_thefts_utm.csv", {"crs": "EPSG:26910"}),
    }
    file, keywords = exports[name]
    return read_export(folder / file, ReadOptions(**reading_keywords(**keywords))).incidents
