"""Patterns in real exports: whether they survive what says nothing about them, and whether the graph agrees."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.figures import Figure, read_export_named
from benchmarks.graphs import graph_agreement
from core.incidents.table import Incidents, MoField
from core.series.candidates import Candidate
from core.series.detection import detect
from core.series.evidence.parameters import SMALL_GROUP
from core.series.offence_groups import Grouping

TOP, TICK_BOXES = 15, 60


def measure(shared: Path | None) -> Iterator[Figure]:
    if shared:
        yield from _survival(read_export_named(shared, "west_la"))
        exports = (read_export_named(shared, name) for name in ("west_la", "nashville", "nypd", "vancouver"))
        agreed = graph_agreement(
            group for each in exports for group in Grouping().searched(each).values() if len(group) >= SMALL_GROUP
        )
        data, met = "four real exports", agreed.series.count >= 0.9 * agreed.series.trials
        controls = f"{agreed.random_sets} of random sets; {agreed.nearby_sets} of sets from the same area and weeks"
        yield Figure("Strong series with a connected graph and a core", data, str(agreed.series), controls, "90%", met)
        doubted = f"{agreed.random_strangers} / {agreed.nearby_strangers}"
        yield Figure("Strangers added to a series that are in no core: random / nearby", data, doubted)


def _survival(everything: Incidents) -> Iterator[Figure]:
    """A candidate survives if one found afterwards shares half of the crimes of the two."""
    burglaries, rng = everything.take((everything.table["offence"] == "Burglary").to_numpy()), np.random.default_rng(0)
    table, boxes = burglaries.table, [MoField(f"box {number}") for number in range(TICK_BOXES)]
    ticks = {
        box.column: pd.array(np.where(rng.random(len(table)) < rng.uniform(0.05, 0.5), "Yes", "No"), "str")
        for box in boxes
    }
    slip = pd.to_timedelta((np.arange(len(table)) == len(table) // 2) * 3652, "D")
    slipped = table.assign(occurred_from=table["occurred_from"] + slip, occurred_to=table["occurred_to"] + slip)
    changes = {
        "adding the other offences": everything,
        f"adding {TICK_BOXES} random tick boxes": replace(
            burglaries, table=table.assign(**ticks), fields=(*burglaries.fields, *boxes)
        ),
        "one mistyped year, trusted": Incidents.build(slipped, burglaries.fields),
    }
    best = detect(burglaries)[:TOP]
    for change, incidents in changes.items():
        found = detect(incidents)
        kept = sum(any(_is_same(each, other) for other in found) for each in best)
        what = f"Top {TOP} burglary candidates that survive {change}"
        yield Figure(what, "West LA, real", f"{kept} of {TOP}", target="80%", met=kept >= 0.8 * TOP)


def _is_same(one: Candidate, other: Candidate) -> bool:
    ours, theirs = set(one.incident_ids), set(other.incident_ids)
    return 2 * len(ours & theirs) >= len(ours | theirs)
