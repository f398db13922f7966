"""Any set of crimes seen through the paper: its graph, its cores, and the members that do not fit (case study 3)."""

import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

import networkx as nx
import numpy as np

from core.errors import InputError
from core.progress import Progress, silent
from core.series.cores.enumeration import enumerate_cores
from core.series.cores.graph import Graph
from core.series.cores.graph_layout import laid_out
from core.series.cores.model import CoresModel
from core.series.cores.pairs import candidate_pairs
from core.series.cores.parameters import ENOUGH_ORDINARY, FEWEST_DEFINING, STRONGEST_EDGES
from core.series.cores.pattern_weights import pattern_weights
from core.series.cores.similarity import similarities
from core.units import Units
from core.words import counted, in_sentence, listed

MAX_MEMBERS = 5000
MOST_COMPARED = 100
MOST_VERIFIED = 200
NEIGHBOURS_SHOWN = 15
CORES_SHOWN = 50
EDGES_SHOWN = 1500


@dataclass(frozen=True)
class FeatureCohesion:
    """A feature's mean similarity over the whole set, whether that makes it a defining feature, and its λ."""

    key: str
    label: str
    cohesion: float
    theta: float
    defining: bool
    weight: float = 0.0


@dataclass(frozen=True)
class Node:
    """A member, or a crime linked to one. `x` and `y` run from -1 to 1."""

    incident_id: str
    member: bool
    x: float
    y: float
    in_core: bool


@dataclass(frozen=True)
class Edge:
    """Two crimes whose γ reaches Δ, under the set's weights or the dataset's. `similarity` is under the set's."""

    source: str
    target: str
    similarity: float


@dataclass(frozen=True)
class Core:
    """A core's crimes and the keys of its defining features."""

    incident_ids: tuple[str, ...]
    defining: tuple[str, ...]
    score: float


@dataclass(frozen=True)
class Doubt:
    """A member that is in no core, and why. Off the graph means that it has no edge to any other member."""

    incident_id: str
    off_graph: bool
    words: str


@dataclass(frozen=True)
class Inspection:
    """The paper's Tables 2 and 3 and its graph for one set. `cores` holds the best of `core_count`.

    `own_weights` says that the weights and `threshold` were fitted to this set, and are not the dataset's.
    `few_others` says that the dataset holds too little else to show what is ordinary.
    """

    features: tuple[FeatureCohesion, ...]
    nodes: tuple[Node, ...]
    edges: tuple[Edge, ...]
    cores: tuple[Core, ...]
    core_count: int
    doubts: tuple[Doubt, ...]
    d: int
    core_size: int
    threshold: float
    own_weights: bool = False
    few_others: bool = False


@dataclass(frozen=True)
class Verification:
    """Whether the ILP found the same cores as the enumeration, as far as it got."""

    agrees: bool
    finished: bool
    words: str


class _Members:
    """A set's located crimes, compared with each other."""

    def __init__(self, model: CoresModel, incident_ids: Sequence[str]) -> None:
        wanted = list(dict.fromkeys(incident_ids))
        if len(wanted) > MAX_MEMBERS:
            raise InputError(f"Cores are checked for up to {MAX_MEMBERS:,} crimes at a time; choose fewer.")
        rows = model.incidents.ids.get_indexer(wanted)
        self.unplaced = [incident_id for incident_id, row in zip(wanted, rows, strict=True) if row < 0]
        self.model, self.rows = model, np.sort(rows[rows >= 0])
        if not len(self.rows):
            raise InputError("None of these incidents has a usable place, so they cannot be compared; check their ids.")
        left, right = candidate_pairs(self.rows, model.space_time.nearest(self.rows, MOST_COMPARED))
        self.similarities = similarities(model.features, left, right)
        self.cohesion = self.similarities.sum(axis=0, dtype=float) / max(len(left), 1)
        self.rule, self.threshold, self.own = model.rule, model.threshold, None
        # A typed or trained Δ means something only under the weights that it was chosen for, and the other way round.
        if model.settings.threshold is None and not model.settings.weights:
            self.own = pattern_weights(model, self.rows, self.cohesion, min(len(self.rows) - 1, MOST_COMPARED))
        if self.own:
            d = model.settings.d or min(model.rule.d, FEWEST_DEFINING)
            self.rule, self.threshold = replace(model.rule, weights=self.own.weights, d=d), self.own.threshold
        self.pairs = Graph(len(model.incidents), left, right, self.similarities @ self.rule.weights.astype(np.float32))
        in_dataset = self.similarities @ model.rule.weights.astype(np.float32) >= model.threshold
        self.linked = in_dataset | (self.pairs.similarity >= self.threshold)
        self.graph = self.pairs.where(self.linked).strongest(STRONGEST_EDGES[self.rule.size])
        self.cores = enumerate_cores(self.graph, self.rule)
        if len(self.cores):
            # A set that is alike in many ways is held to as many, up to the dataset's d, so a stranger stands out.
            self.rule = replace(self.rule, d=min(model.rule.d, int(np.median(self.cores.feature_count))))
            self.cores = self.cores.with_at_least(self.rule.d)

    def ids(self, rows: np.ndarray) -> list[str]:
        return list(self.model.incidents.ids[rows])

    def why_in_no_core(self, row: int, units: Units) -> tuple[bool, str]:
        """Whether a member is off the graph, and the reason that it is in no core."""
        model, pairs = self.model, self.pairs
        own = np.flatnonzero((pairs.left == row) | (pairs.right == row))
        if not len(own):
            return True, "There is no other crime to compare it with."
        off_graph = not self.linked[own].any()
        shortfall = (self.cohesion - self.similarities[own].mean(axis=0)) * self.rule.weights
        weakest = [in_sentence(model.features[j].label) for j in np.argsort(-shortfall)[:3] if shortfall[j] > 0.01]
        differs = f" It differs from the rest most in {listed(weakest)}." if weakest else ""
        if not off_graph:
            return False, (
                f"It is linked, but in no well-linked group of {self.rule.size} "
                f"that shares {counted(self.rule.d, 'feature')}.{differs}"
            )
        best = own[[pairs.similarity[own].argmax()]]
        metres = model.space_time.metres_apart(pairs.left[best], pairs.right[best])[0]
        days = model.space_time.days_apart(pairs.left[best], pairs.right[best])[0]
        reached, needed = f"{pairs.similarity[best[0]]:.2f}", f"{self.threshold:.2f}"
        if reached == needed:
            gap = f"just short of the {needed} that a link needs"
        else:
            gap = f"{reached} where a link needs {needed}"
        return True, (
            f"It is linked to no other member. The most alike is {units.distance(metres)} and "
            f"{counted(round(days), 'day')} away, with similarity {gap}.{differs}"
        )

    def links_outside(self) -> Graph:
        """The edges from members to their most alike non-members."""
        graph, member = self.model.graph, np.zeros(len(self.model.incidents), bool)
        member[self.rows] = True
        links = graph.where(member[graph.left] != member[graph.right])
        if self.own:
            ends = np.vstack([np.column_stack([links.left, links.right]), np.sort(self.own.outside_links)])
            left, right = np.unique(ends, axis=0).T
            links = Graph(len(member), left, right, similarities(self.rule.features, left, right) @ self.rule.weights)
        outsider = np.where(member[links.left], links.right, links.left)
        best = list(dict.fromkeys(outsider[np.argsort(-links.similarity, kind="stable")].tolist()))[:NEIGHBOURS_SHOWN]
        return links.where(np.isin(outsider, best))


def _drawn(members: _Members, in_core: set[int]) -> tuple[tuple[Node, ...], tuple[Edge, ...]]:
    inside = members.graph if len(members.graph) <= EDGES_SHOWN else members.graph.strongest(2)
    network = nx.Graph()
    network.add_nodes_from(members.rows.tolist())
    for graph in (inside, members.links_outside()):
        ends = zip(graph.left.tolist(), graph.right.tolist(), graph.similarity.tolist(), strict=True)
        network.add_weighted_edges_from(ends)
    rows = members.rows.tolist()
    places = laid_out(network, rows)
    names = dict(zip(network, members.ids(np.array(network)), strict=True))
    nodes = tuple(
        Node(names[row], position < len(rows), round(float(x), 3), round(float(y), 3), row in in_core)
        for position, (row, (x, y)) in enumerate(places.items())
    )
    edges = tuple(Edge(names[one], names[other], round(gamma, 3)) for one, other, gamma in network.edges(data="weight"))
    return nodes, edges


def _best_cores(members: _Members) -> tuple[Core, ...]:
    best = members.cores.take(np.argsort(-members.cores.score, kind="stable")[:CORES_SHOWN])
    keys = [feature.key for feature in members.model.features]
    return tuple(
        Core(tuple(members.ids(rows)), tuple(key for j, key in enumerate(keys) if bits >> j & 1), round(score, 3))
        for rows, bits, score in zip(best.rows, best.defining.tolist(), best.score.tolist(), strict=True)
    )


def inspect_series(model: CoresModel, incident_ids: Sequence[str], units: Units = Units.KILOMETRES) -> Inspection:
    """Examine a candidate, or a series that the analyst already has."""
    members = _Members(model, incident_ids)
    rule, in_core = members.rule, set(np.unique(members.cores.rows).tolist())
    doubts = [
        Doubt(incident_id, *members.why_in_no_core(row, units))
        for incident_id, row in zip(members.ids(members.rows), members.rows.tolist(), strict=True)
        if row not in in_core
    ]
    doubts += [Doubt(name, True, "It has no usable place, so it is not on the graph.") for name in members.unplaced]
    columns = members.cohesion, rule.thetas, rule.defining(members.cohesion), rule.weights
    features = tuple(
        FeatureCohesion(feature.key, feature.label, *(column[j].item() for column in columns))
        for j, feature in enumerate(model.features)
    )
    nodes, edges = _drawn(members, in_core)
    return Inspection(
        features,
        nodes,
        edges,
        _best_cores(members),
        len(members.cores),
        tuple(doubts),
        rule.d,
        rule.size,
        members.threshold,
        own_weights=members.own is not None,
        few_others=len(model.incidents) - len(members.rows) < ENOUGH_ORDINARY,
    )


def verify_with_ilp(
    model: CoresModel, incident_ids: Sequence[str], time_limit_s: float = 15, progress: Progress = silent
) -> Verification:
    """Find a set's cores again with the paper's ILP. It finds the best first, so a part can be checked too."""
    from core.series.cores.ilp import network_of, solve_window

    started, members = time.monotonic(), _Members(model, incident_ids)
    if len(members.rows) > MOST_VERIFIED:
        raise InputError(f"The ILP checks up to {MOST_VERIFIED} crimes at a time; split this series first.")
    enumerated = dict(zip(map(tuple, members.cores.rows.tolist()), members.cores.similarity, strict=True))
    found, finished = [], True
    try:
        for core in solve_window(network_of(members.graph), members.rule, started + time_limit_s):
            found.append(core)
            share_done = max(len(found) / max(len(enumerated), 1), (time.monotonic() - started) / time_limit_s)
            progress(min(share_done, 1), f"The ILP has found {counted(len(found), 'core')}")
    except TimeoutError:
        finished = False
    best = sorted(enumerated.values(), reverse=True)[: None if finished else len(found)]
    agrees = len(best) == len(found) and np.allclose([enumerated.get(core, -1) for core in found], best, atol=1e-5)
    if not agrees:
        words = f"The two methods disagree: the ILP found {len(found):,} cores and the enumeration {len(enumerated):,}."
    elif finished:
        words = f"The ILP found the same {counted(len(found), 'core')} and no others."
    elif found:
        words = f"The ILP confirmed the best {len(found):,} of {len(enumerated):,} cores before its time ran out."
    else:
        words = "The ILP's time ran out before it found a core, so nothing was checked."
    return Verification(bool(agrees), finished, words)
