"""One row of the benchmark table, and the ways of timing it."""

import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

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
