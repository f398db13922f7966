import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from core.series.evidence.consensus import DrawnSeries, consensus
from core.series.evidence.sets import Sets, Trials, best_couples, blocks


@given(st.lists(st.integers(-1, 5), max_size=30))
def test_sets_hold_the_crimes_that_share_a_label(labels):
    groups = [[k for k, own in enumerate(labels) if own == label] for label in range(6)]
    groups = [group for group in groups if len(group) > 1]
    sets = Sets.from_labels(np.array(labels, int))
    assert [sets[k].tolist() for k in range(len(sets))] == groups
    rests = Trials.of_members(sets).sets
    assert [rests[k].tolist() for k in range(len(rests))] == [[c for c in g if c != own] for g in groups for own in g]


@given(st.integers(0, 200), st.integers(1, 50))
def test_blocks_cover_everything_once(count, size):
    pieces = [list(range(count))[block] for block in blocks(count, size)]
    assert [item for piece in pieces for item in piece] == list(range(count))
    assert all(0 < len(piece) <= size for piece in pieces)


def test_neighbours_in_time_stay_within_their_own_set():
    trials = Trials(Sets.of([np.array([1, 5]), np.array([2, 8])]), np.array([0, 0, 1]), np.array([3, 9, 0]))
    members, exists = trials.beside(np.array([-1, 0]))
    assert np.where(exists, members, -1).T.tolist() == [[1, 5], [5, -1], [-1, 2]]


def test_couples_take_the_best_first_and_nobody_twice():
    assert best_couples(np.array([0, 1, 2, 4]), np.array([1, 2, 3, 5]), np.array([2, 3, 1, -1])).tolist() == [1]


def test_consensus_keeps_usual_members_and_counts_how_often_they_held():
    draws = np.full((10, 12), -1)
    draws[:, :4] = np.arange(10)[:, None]
    draws[:2, 4] = [0, 1]
    draws[:5, 8:11] = 20
    found = consensus(DrawnSeries(draws))
    assert [found.sets[k].tolist() for k in range(len(found.sets))] == [[0, 1, 2, 3], [8, 9, 10]]
    assert found.purity == pytest.approx([1, 0.5])


def test_draws_with_no_series_give_none():
    assert not len(consensus(DrawnSeries(np.full((10, 5), -1))).sets)
