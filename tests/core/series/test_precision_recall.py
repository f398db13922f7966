import numpy as np
import pytest

from core.series.candidates import Candidate
from core.series.precision_recall import (
    Curve,
    crime_curve,
    object_level,
    pattern_curve,
    run_curve,
    series_of_good_cores,
)
from tests.core.series.crime_tables import background, incidents_of, town_with_series

CODES = np.array([0] * 6 + [1] * 4 + [-1] * 5)
SETS = [np.array(rows) for rows in ([0, 1, 2, 10], [3, 4, 5], [6, 7, 11], [12, 13, 14])]


def test_a_second_fragment_of_a_series_costs_precision():
    curve = crime_curve(SETS, [0.9, 0.8, 0.6, 0.1], CODES, cut=0.5)
    assert curve.precision == pytest.approx([3 / 4, 3 / 7, 5 / 10, 5 / 13])
    assert curve.recall == pytest.approx([0.3, 0.3, 0.5, 0.5])
    assert curve.operating_point == (0.5, 0.5)
    assert [curve.recall_at(precision) for precision in (0.5, 0.7, 0.8)] == [0.5, 0.3, 0]


def test_object_level_scores_are_means_against_the_dominating_series():
    assert object_level(SETS, CODES) == pytest.approx(((3 / 4 + 1 + 2 / 3) / 4, (0.5 + 0.5 + 0.5) / 4))


def test_a_good_core_touches_exactly_one_series():
    good = series_of_good_cores(np.array([[0, 1, 2], [0, 10, 11], [0, 6, 7], [10, 11, 12], [6, 7, 8]]), CODES)
    assert good.tolist() == [0, 0, -1, -1, 1]
    curve = pattern_curve(good, np.array([5.0, 4, 3, 2, 1]), 2)
    assert curve.precision == pytest.approx([1, 1, 2 / 3, 2 / 4, 3 / 5])
    assert curve.recall == (0.5, 0.5, 0.5, 0.5, 1)


def test_thinning_a_long_curve_keeps_its_recall_at_each_precision():
    share = np.linspace(0, 1, 50_001)
    curve = Curve.of(1 - share, share, 1 - share)
    assert len(curve.recall) < 500
    assert curve.recall_at(0.53) == pytest.approx(0.47, abs=3e-5)


def test_a_run_has_a_curve_only_where_there_are_labels():
    town = town_with_series(2, count=20)
    assert run_curve([Candidate(("s0-000", "s0-001", "s0-002"), 0.9)], town).operating_point == (1, 0.25)
    assert run_curve([], town).recall_at(0.5) == 0
    assert run_curve([], incidents_of(background(20))) is None
