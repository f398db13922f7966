"""The paper's integer program for cores: an independent check on the enumeration."""

import time
from collections.abc import Iterator
from itertools import combinations

import networkx as nx
import numpy as np
import pulp

from core.errors import InputError
from core.progress import Progress, silent
from core.series.cores.enumeration import ROUNDING, CoreRule, Cores
from core.series.cores.graph import Graph
from core.series.cores.parameters import OVERLAP, WINDOW
from core.series.cores.similarity import similarities

MAX_TRIPLES = 50_000
TIME_LIMIT_S = 1800.0


def _program(network: nx.Graph, rule: CoreRule) -> tuple[pulp.LpProblem, dict[int, pulp.LpVariable]]:
    """Choose n crimes with the greatest Σγ that have d defining features and lie within n - 1 steps of each other."""
    reach = dict(nx.all_pairs_shortest_path_length(network, rule.size - 1))
    pairs = [(one, other) for one, other in combinations(sorted(network), 2) if other in reach[one]]
    of_pairs = similarities(rule.features, *np.array(pairs).T).astype(float)

    problem = pulp.LpProblem("core", pulp.LpMaximize)
    chosen = {crime: problem.add_variable(f"x{crime}", cat="Binary") for crime in sorted(network)}
    both = {(one, other): problem.add_variable(f"x{one}_{other}", 0, 1) for one, other in pairs}
    defining = [problem.add_variable(f"d{feature}", cat="Binary") for feature in range(len(rule.features))]

    problem += pulp.LpAffineExpression(zip(both.values(), of_pairs @ rule.weights, strict=True))
    problem += pulp.lpSum(chosen.values()) == rule.size
    for crime, is_chosen in chosen.items():
        partners = [both[min(crime, other), max(crime, other)] for other in reach[crime] if other != crime]
        # Pairs that are too many steps apart have no variable, so they cannot both be chosen.
        problem += pulp.lpSum(partners) == (rule.size - 1) * is_chosen
        for pair in partners:
            problem += pair <= is_chosen
    for column, theta, is_defining in zip(of_pairs.T, rule.thetas, defining, strict=True):
        total = pulp.LpAffineExpression(zip(both.values(), column, strict=True))
        problem += total >= float(theta - ROUNDING) * rule.pair_count * is_defining
    problem += pulp.lpSum(defining) >= rule.d
    problem += pulp.lpSum(both[pair] for pair in pairs if network.has_edge(*pair)) >= rule.fewest_edges
    return problem, chosen


def solve_window(network: nx.Graph, rule: CoreRule, deadline: float) -> Iterator[tuple[int, ...]]:
    """The cores among these crimes, best first: solve, forbid that set, and solve again until none is left.

    Raises TimeoutError when `time.monotonic()` passes the deadline.
    """
    if len(network) < rule.size or not network.number_of_edges():
        return
    problem, chosen = _program(network, rule)
    while True:
        seconds = max(deadline - time.monotonic(), 0)
        problem.solve(pulp.HiGHS(msg=False, timeLimit=seconds, gapRel=0, mip_feasibility_tolerance=1e-8))
        if problem.sol_status == pulp.LpSolutionInfeasible:
            return
        # `status` says Optimal even after a time-out.
        if problem.sol_status != pulp.LpSolutionOptimal or not seconds:
            raise TimeoutError
        core = tuple(crime for crime, variable in chosen.items() if variable.value() > 0.5)
        problem += pulp.lpSum(chosen[crime] for crime in core) <= rule.size - 1
        if nx.is_connected(network.subgraph(core)):
            yield core


def network_of(graph: Graph) -> nx.Graph:
    """The crimes that have an edge, for networkx."""
    return nx.Graph(zip(graph.left.tolist(), graph.right.tolist(), strict=True))


def windows(network: nx.Graph) -> Iterator[nx.Graph]:
    """Overlapping runs of crimes in order of time, within each connected part, since no core spans two parts."""
    for part in nx.connected_components(network):
        crimes = sorted(part)
        for start in range(0, max(len(crimes) - OVERLAP, 1), WINDOW - OVERLAP):
            yield network.subgraph(crimes[start : start + WINDOW]).copy()


def solve_for_cores(graph: Graph, rule: CoreRule, progress: Progress = silent) -> Cores:
    """Every core that lies within a window."""
    too_slow = InputError("The ILP would take too long on this graph; raise Δ, or use the enumeration solver.")
    degree = np.diff(graph.adjacency.indptr).astype(np.int64)
    if (degree * (degree - 1) // 2).sum() > MAX_TRIPLES:
        raise too_slow
    deadline = time.monotonic() + TIME_LIMIT_S
    found: set[tuple[int, ...]] = set()
    all_windows = list(windows(network_of(graph)))
    for position, window in enumerate(all_windows):
        progress(position / len(all_windows), "Solving the ILP")
        try:
            found.update(solve_window(window, rule, deadline))
        except TimeoutError:
            raise too_slow from None
    return Cores.among(np.array(sorted(found), np.int32).reshape(-1, rule.size), rule)
