from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest

from core.errors import InputError
from core.series.cores import enumeration, ilp
from core.series.cores.enumeration import Cores, enumerate_cores
from core.series.cores.graph import Graph
from core.series.cores.model import fit_model
from core.series.cores.similarity import similarities
from core.series.settings import DetectionSettings
from tests.core.series.crime_tables import background, incidents_of


def small_model(seed, size, count=11, density=0.6):
    """About half of all pairs have an edge."""
    incidents = incidents_of(background(count, seed, days=20))
    threshold = float(np.median(fit_model(incidents, DetectionSettings(threshold=0)).graph.similarity))
    model = fit_model(incidents, DetectionSettings(core_size=size, d=2, threshold=threshold, density=density))
    return replace(model, rule=replace(model.rule, thetas=np.full(len(model.features), 0.4)))


def as_set(found):
    return set(map(tuple, found.rows.tolist()))


def by_definition(model):
    network, rule = ilp.network_of(model.graph), model.rule
    for crimes in combinations(sorted(network), rule.size):
        part = network.subgraph(crimes)
        if nx.is_connected(part) and nx.density(part) >= rule.density:
            means = similarities(rule.features, *np.array(list(combinations(crimes, 2))).T).mean(axis=0)
            if (means >= rule.thetas).sum() >= rule.d:
                yield crimes


@pytest.mark.parametrize("size", [3, 4, 5])
@pytest.mark.parametrize("density", [0, 0.6, 0.8])
def test_enumeration_finds_exactly_the_sets_that_the_definition_allows(size, density, monkeypatch):
    monkeypatch.setattr(enumeration, "SETS_PER_BATCH", 50)
    total = 0
    for seed in range(4):
        model = small_model(seed, size, density=density)
        found = enumerate_cores(model.graph, model.rule)
        assert sorted(map(tuple, found.rows.tolist())) == list(by_definition(model))
        total += len(found)
    assert total > 0


@pytest.mark.parametrize("size", [3, 4])
def test_the_ilp_and_the_enumeration_find_the_same_cores(size):
    total = 0
    for seed in range(8):
        model = small_model(seed, size, count=7, density=0.5)
        enumerated = as_set(enumerate_cores(model.graph, model.rule))
        assert as_set(ilp.solve_for_cores(model.graph, model.rule)) == enumerated
        total += len(enumerated)
    assert total > 30


def test_windows_hold_200_crimes_and_overlap_by_100():
    network = nx.union(nx.path_graph(450), nx.path_graph([500, 501, 502]))
    spans = [(min(window), max(window)) for window in ilp.windows(network)]
    assert spans == [(0, 199), (100, 299), (200, 399), (300, 449), (500, 502)]


def test_an_ilp_that_runs_out_of_time_says_so(monkeypatch):
    monkeypatch.setattr(ilp, "TIME_LIMIT_S", 0)
    model = small_model(0, 3)
    with pytest.raises(InputError, match="too long"):
        ilp.solve_for_cores(model.graph, model.rule)


def test_too_many_cores_are_refused(monkeypatch):
    monkeypatch.setattr(enumeration, "MAX_CORES", 2)
    model = small_model(0, 3)
    with pytest.raises(InputError, match="too many cores"):
        enumerate_cores(model.graph, model.rule)


def test_a_core_scores_its_mean_similarity_plus_a_sixth_of_its_features():
    assert Cores(np.array([[0, 1, 2]]), np.array([0b10101]), np.array([0.4])).score == pytest.approx([0.9])


def test_an_edge_stays_if_either_end_counts_it_among_its_strongest():
    graph = Graph(4, np.array([0, 0, 0, 1]), np.array([1, 2, 3, 2]), np.array([0.9, 0.5, 0.1, 0.8]))
    assert graph.strongest(1).similarity.tolist() == [0.9, 0.1, 0.8]
