"""Whether the graph and cores bear out the evidence method's series, and withhold that from sets that are none."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import networkx as nx
import numpy as np

from core.incidents.table import Incidents
from core.series.cores.inspection import Inspection, inspect_series
from core.series.cores.model import CoresModel, fit_model
from core.series.detection import detect

LEAST_RADIUS_M, DAYS_EITHER_SIDE = 500, 14


@dataclass(frozen=True)
class Share:
    """How many of some trials came out one way."""

    count: int
    trials: int

    def __str__(self) -> str:
        return f"{self.count / max(self.trials, 1):.0%} ({self.count:,} of {self.trials:,})"


@dataclass(frozen=True)
class GraphAgreement:
    """Sets that are connected and hold a core, series that hold a core at all, and added strangers that are doubted."""

    series: Share
    random_sets: Share
    nearby_sets: Share
    series_with_a_core: Share
    random_strangers: Share
    nearby_strangers: Share


def is_borne_out(inspection: Inspection) -> bool:
    """Whether links between members alone join them all, and they hold a core."""
    members = [node.incident_id for node in inspection.nodes if node.member]
    network = nx.Graph((edge.source, edge.target) for edge in inspection.edges)
    network.add_nodes_from(members)
    return inspection.core_count > 0 and nx.is_connected(network.subgraph(members))


def _nearby(model: CoresModel, rows: np.ndarray, ordinary: np.ndarray) -> np.ndarray:
    """The ordinary crimes within a series' circle and weeks, both widened until they hold twice its number."""
    at = model.space_time
    metres = np.hypot(at.x_m - at.x_m[rows].mean(), at.y_m - at.y_m[rows].mean())
    days = np.abs(at.day - (at.day[rows].min() + at.day[rows].max()) / 2)
    reach = np.maximum(metres / max(metres[rows].max(), LEAST_RADIUS_M), days / (days[rows].max() + DAYS_EITHER_SIDE))
    return ordinary[np.argsort(reach[ordinary], kind="stable")[: max((reach[ordinary] <= 1).sum(), 2 * len(rows))]]


def _trials(group: Incidents, least_confidence: float, draws: int) -> Iterator[tuple[str, bool]]:
    """Each trial's field of `GraphAgreement`, and its outcome."""
    found = detect(group)
    chosen = [candidate.incident_ids for candidate in found if candidate.confidence >= least_confidence]
    if not chosen:
        return
    model, rng = fit_model(group), np.random.default_rng(0)
    ids = model.incidents.ids
    likely = [name for candidate in found if candidate.confidence >= 0.5 for name in candidate.incident_ids]
    for members in chosen:
        seen = inspect_series(model, members)
        yield "series", is_borne_out(seen)
        yield "series_with_a_core", seen.core_count > 0
        ordinary = np.flatnonzero(~ids.isin([*likely, *members]))
        if len(ordinary) < len(members):
            continue
        for kind, rows in (("random", ordinary), ("nearby", _nearby(model, ids.get_indexer(members), ordinary))):
            for _ in range(draws):
                control = list(ids[rng.choice(rows, len(members), replace=False)])
                yield f"{kind}_sets", is_borne_out(inspect_series(model, control))
                doubts = inspect_series(model, [*members, control[0]]).doubts
                yield f"{kind}_strangers", any(doubt.incident_id == control[0] for doubt in doubts)


def graph_agreement(groups: Iterable[Incidents], least_confidence: float = 0.8, draws: int = 5) -> GraphAgreement:
    """Search each group of related offences, and inspect its series and `draws` controls of each kind for each."""
    outcomes = defaultdict(list)
    for group in groups:
        for name, outcome in _trials(group, least_confidence, draws):
            outcomes[name].append(outcome)
    return GraphAgreement(*(Share(sum(outcomes[name]), len(outcomes[name])) for name in GraphAgreement.__annotations__))
