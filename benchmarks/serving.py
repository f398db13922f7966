"""The real server, as its own process on loopback."""

import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from benchmarks.figures import ROOT

_PATIENCE_S = 120


@contextmanager
def serving(workspace: Path) -> Iterator[str]:
    """The address of `throughline serve` on this workspace, once it answers."""
    command = [sys.executable, ROOT / "cli.py", "serve", "--port", "0", "--no-browser", "--workspace", workspace]
    with tempfile.TemporaryDirectory() as folder:
        log = Path(folder) / "log"
        with log.open("w") as output, subprocess.Popen(command, stderr=output) as process:  # type: ignore[arg-type]
            try:
                deadline = time.monotonic() + _PATIENCE_S
                while not (address := re.search(r"http://\S+", log.read_text())):
                    if process.poll() is not None or time.monotonic() > deadline:
                        raise RuntimeError(log.read_text())
                    time.sleep(0.01)
                yield address[0]
            finally:
                process.terminate()
