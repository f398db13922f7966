"""The files that patterns are planted in: simulated towns, and groups of offences from real exports."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np

from benchmarks.figures import read_export_named
from benchmarks.fit.planting import plant_patterns
from core.demo.simulate import simulate
from core.incidents.table import Incidents
from core.series.evidence.events import Events
from core.series.evidence.search import with_dates_dealt_again
from core.series.offence_groups import Grouping, OffenceGroup, group_named

_REAL = {
    "west_la": (
        "Burglary",
        "Theft from vehicles",
        "Theft",
        "Assault",
        "Criminal damage",
        "Vehicle theft",
        "Robbery",
        "Sex offences",
    ),
    "nashville": ("Burglary",),
    "vancouver": ("Bicycle theft",),
}
_INCIDENTS_A_PATTERN = (35, 70, 200)


def backgrounds(shared: Path) -> Iterator[tuple[str, Incidents, OffenceGroup]]:
    """Whether each is "simulated" or "real", its incidents with their labels, and their group."""
    rng, burglary = np.random.default_rng(0), group_named("Burglary")
    for seed in range(12):
        town = simulate(2500, years=(0.7, 1.5, 4)[seed % 3], seed=100 + seed).incidents
        town = replace(town, fields=town.fields[: (None, 3, 0, 0)[seed // 3]])
        if seed // 3 == 3:
            dates = town.table["occurred_from"].dt.normalize()
            town = replace(town, table=town.table.assign(occurred_from=dates, occurred_to=dates, hour_known=False))
        yield "simulated", plant_patterns(town, burglary, (25, 70)[seed % 2], rng), burglary
    for export, names in _REAL.items():
        groups = Grouping().searched(read_export_named(shared, export))
        for name in names:
            events, group = Events.of(groups[name]).firsts, group_named(name)
            for each in _INCIDENTS_A_PATTERN:
                # Real patterns are unlabelled, and would count as mistakes.
                background = with_dates_dealt_again(events, rng)
                yield "real", plant_patterns(background, group, max(len(events) // each, 2), rng), group
