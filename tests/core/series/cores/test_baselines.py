import numpy as np
import pytest
from scipy.cluster import hierarchy

from core.series.cores.baselines import agglomerate, distance_times_days, grow_by_nearest
from core.series.cores.graph import Graph
from core.series.cores.model import compare
from core.series.cores.similarity import Feature
from core.series.settings import LINKAGES
from tests.core.series.crime_tables import background, incidents_of, rows


def clustered(method, matrix, linkage, cut):
    left, right = np.triu_indices(len(matrix), 1)
    graph = Graph(len(matrix), left, right, matrix[left, right]).above(cut)
    return groups(method(graph, [Feature("only", "Only", lambda i, j: matrix[i, j])], np.ones(1), linkage, cut))


def groups(labels):
    return sorted(np.flatnonzero(labels == label).tolist() for label in np.unique(labels))


@pytest.mark.parametrize("linkage", LINKAGES)
def test_agglomeration_matches_scipy(linkage):
    for seed in range(15):
        points = np.random.default_rng(seed).random((40, 2))
        matrix = 1 - np.linalg.norm(points[:, None] - points, axis=2)
        expected = hierarchy.fcluster(hierarchy.linkage(points, linkage), 0.2, "distance")
        assert clustered(agglomerate, matrix, linkage, 0.8) == groups(expected)


@pytest.mark.parametrize(
    ("linkage", "expected"),
    [("single", [[0, 1, 2, 3]]), ("average", [[0, 1, 2], [3]]), ("complete", [[0, 1], [2, 3]])],
)
def test_nearest_neighbour_growth_stops_by_its_linkage(linkage, expected):
    points = np.array([0, 0.1, 0.3, 0.55])
    assert clustered(grow_by_nearest, 1 - np.abs(points[:, None] - points), linkage, 0.72) == expected


def test_distance_times_days_ignores_the_method():
    spree = rows("s", [0, 10, 20, 30], 0, [50, 50.1, 50.2, 50.3], entry=list("wxyz"))
    incidents = incidents_of(background(100), spree)
    patterns, cut = distance_times_days(compare(incidents))
    best = max(patterns, key=lambda pattern: pattern.strength(cut))
    assert list(incidents.ids[best.rows]) == spree["incident_id"].tolist()
