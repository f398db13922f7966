"""Runs the benchmarks and prints their figures as one Markdown table."""

import argparse
import os
import platform
import sys
from importlib import import_module
from pathlib import Path

from components.server.deployment import configure_process

TOPICS = (
    "evidence",
    "patterns",
    "mornings",
    "replay",
    "cores",
    "tempo",
    "profiling",
    "maps",
    "importing",
    "commands",
    "browsing",
    "reports",
)
_VERDICTS = {True: "yes", False: "**no**", None: ""}


def main() -> None:
    """Rows are printed as they are measured, so that an interrupted run still shows something."""
    configure_process()
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"any of {', '.join(TOPICS)}; default: all")
    parser.add_argument("--shared", type=Path, help="the reference folder, with benchmarks/ and data/ in it")
    args = parser.parse_args()
    if unknown := set(args.topics) - set(TOPICS):
        parser.error(f"there is no topic {min(unknown)}")
    shared = args.shared and args.shared.resolve()
    if shared and shared.name == "benchmarks":
        shared = shared.parent
    print(f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}", file=sys.stderr)
    print("| What | Data | Measured | Baseline | Target | Met |\n|---|---|---|---|---|---|")
    for topic in args.topics or TOPICS:
        print(f"| **{topic.capitalize()}** | | | | | |", flush=True)
        for figure in import_module(f"benchmarks.{topic}").measure(shared):
            cells = figure.what, figure.data, figure.measured, figure.baseline, figure.target, _VERDICTS[figure.met]
            print(f"| {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
