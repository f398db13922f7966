"""The paper's six baselines, and plain distance x days. All work from the candidate pairs, never from all pairs."""

import heapq
from collections.abc import Callable, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from core.series.cores.graph import Graph
from core.series.cores.merging import Pattern
from core.series.cores.model import Comparisons
from core.series.cores.parameters import LINKED_SHARES, PADDING
from core.series.cores.similarity import Feature, similarities

LARGEST_CLUSTER = 300
_REDUCE: dict[str, Callable[..., np.ndarray]] = {"single": np.max, "average": np.mean, "complete": np.min}


def _gamma(features: Sequence[Feature], weights: np.ndarray, some: list[int], others: list[int]) -> np.ndarray:
    """γ between two small sets: a row for each of `some`."""
    of_pairs = similarities(features, np.repeat(some, len(others)), np.tile(others, len(some))) @ weights
    return of_pairs.reshape(len(some), len(others))


def _components(graph: Graph) -> np.ndarray:
    return connected_components(graph.adjacency, directed=False)[1]


def agglomerate(graph: Graph, features: Sequence[Feature], weights: np.ndarray, linkage: str, cut: float) -> np.ndarray:
    """Each crime's cluster when the most alike two clusters are merged until none reach the cut.

    No linkage exceeds the best edge, and merging never raises one, so queued values are bounds to be checked in turn.
    """
    if linkage == "single":
        return _components(graph)
    cluster = np.arange(graph.crime_count)
    members: dict[int, list[int]] = {}
    known: dict[tuple[int, int, int], float] = {}
    queue = sorted(zip((-graph.similarity).tolist(), graph.left.tolist(), graph.right.tolist(), strict=True))
    while queue:
        bound, left, right = heapq.heappop(queue)
        one, other = sorted((int(cluster[left]), int(cluster[right])))
        first, second = members.get(one, [one]), members.get(other, [other])
        size = len(first) + len(second)
        if one == other or size > LARGEST_CLUSTER:
            continue
        if (one, other, size) not in known:
            of_pairs = -bound if size == 2 else _gamma(features, weights, first, second)
            known[one, other, size] = float(_REDUCE[linkage](of_pairs))
        link = known[one, other, size]
        if link >= cut and queue and link < -queue[0][0]:
            heapq.heappush(queue, (-link, left, right))
        elif link >= cut:
            members[one], cluster[second] = first + second, one
    return cluster


def grow_by_nearest(
    graph: Graph, features: Sequence[Feature], weights: np.ndarray, linkage: str, cut: float
) -> np.ndarray:
    """Each crime's cluster when the most alike free pairs take on their nearest neighbour while it reaches the cut."""
    if linkage == "single":
        return _components(graph)
    cluster, free = np.arange(graph.crime_count), np.ones(graph.crime_count, bool)
    order = np.argsort(-graph.similarity, kind="stable")
    for left, right in zip(graph.left[order].tolist(), graph.right[order].tolist(), strict=True):
        if not (free[left] and free[right]):
            continue
        members = [left, right]
        while True:
            free[members], cluster[members] = False, left
            near = np.unique(graph.neighbours(np.array(members))[1])
            near = near[free[near]].tolist()
            if not near or len(members) == LARGEST_CLUSTER:
                break
            links = _REDUCE[linkage](_gamma(features, weights, near, members), axis=1)
            if links.max() < cut:
                break
            members.append(near[links.argmax()])
    return cluster


def patterns_of(cluster: np.ndarray, graph: Graph) -> list[Pattern]:
    """Clusters of three or more. A crime's support is the mean of its two best candidate pairs in its cluster."""
    inside = graph.where(cluster[graph.left] == cluster[graph.right])
    ends, strengths = np.concatenate([inside.left, inside.right]), np.tile(inside.similarity, 2)
    order = np.lexsort((-strengths, ends))
    best_two = order[np.arange(len(order)) - np.searchsorted(ends[order], ends[order]) < 2]
    support = np.bincount(ends[best_two], strengths[best_two], len(cluster)) / 2
    rows = np.flatnonzero(np.bincount(cluster)[cluster] >= 3)
    rows = rows[np.argsort(cluster[rows], kind="stable")]
    groups = np.split(rows, np.flatnonzero(np.diff(cluster[rows])) + 1)
    return [Pattern(group, support[group]) for group in groups if len(group)]


def cluster_baseline(
    comparisons: Comparisons, weights: np.ndarray, method: str, linkage: str, cut: float | None
) -> tuple[list[Pattern], float]:
    """The clusters of "hac" or "nn", and the cut that was used."""
    pairs = comparisons.graph(weights)
    cut = pairs.threshold_for(LINKED_SHARES[linkage]) if cut is None else cut
    clustering = agglomerate if method == "hac" else grow_by_nearest
    return patterns_of(clustering(pairs.above(cut), comparisons.features, weights, linkage, cut), pairs), cut


def distance_times_days(comparisons: Comparisons) -> tuple[list[Pattern], float]:
    """Chains of crimes with a small product of distance and days apart, and the cut that was used."""
    space_time, left, right = comparisons.space_time, comparisons.left, comparisons.right
    distance = space_time.metres_apart(left, right) / space_time.scale_m + PADDING
    wait = space_time.days_apart(left, right) / space_time.scale_days + PADDING
    pairs = Graph(len(comparisons.incidents), left, right, PADDING / np.sqrt(distance * wait))
    cut = pairs.threshold_for(LINKED_SHARES["single"])
    return patterns_of(_components(pairs.above(cut)), pairs), cut
