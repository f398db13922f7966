"""One row of the benchmark table, and the ways of timing it."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).parent.parent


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
    with tempfile.TemporaryFile() as output:
        started = time.perf_counter()
        process = subprocess.Popen([sys.executable, ROOT / "cli.py", *arguments], stdout=output, stderr=output)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        if status:
            output.seek(0)
            raise RuntimeError(output.read().decode())
    return seconds, usage.ru_maxrss / 1e6
