from math import log
from statistics import fmean

import numpy as np
import pytest
from scipy import sparse

from core.series.cores import growth
from core.series.cores.growth import PatternFit, grow
from core.series.cores.merging import Pattern
from core.series.cores.model import compare, model_of
from core.series.cores.similarity import similarities
from core.series.settings import DetectionSettings
from tests.core.series.crime_tables import background, incidents_of, rows

HABITS = dict.fromkeys(("entry", "means", "premises", "taken"), "z")
SERIES = [f"s{number:03}" for number in range(8)]


@pytest.fixture(scope="module")
def town():
    """Eight crimes with one method, and in their midst one with another."""
    series = rows("s", 2500 + 30 * np.arange(8), 2500, 100 + 2 * np.arange(8), **HABITS)
    stranger = rows("x", 2600, 2700, [107.5], **dict.fromkeys(HABITS, "a"))
    return compare(incidents_of(background(500), series, stranger))


def grown(town, *seeds, **choices):
    patterns = [Pattern(np.sort(town.incidents.rows_of(seed)), np.ones(len(seed))) for seed in seeds]
    found = grow(patterns, town, model_of(town, DetectionSettings("cores", **choices)))
    return [town.incidents.table["incident_id"].iloc[pattern.rows].tolist() for pattern in found]


def test_a_chained_stranger_leaves_and_missed_members_join(town):
    assert grown(town, [*SERIES[:5], "x000"]) == [SERIES]


def test_two_fragments_of_a_series_become_one(town):
    assert grown(town, SERIES[:4], SERIES[4:]) == [SERIES]


def test_unrelated_crimes_dissolve(town):
    assert grown(town, ["b000", "b001", "b002"]) == grown(town) == []


def test_features_that_are_switched_off_cannot_expel_a_member(town):
    weights = (*((f"mo:{name}", 0) for name in HABITS), ("hours", 0), ("weekday", 0))
    assert "x000" in grown(town, [*SERIES, "x000"], weights=weights)[0]


def test_batches_do_not_change_the_result(town, monkeypatch):
    monkeypatch.setattr(growth, "CRIMES_PER_BATCH", 2)
    assert grown(town, SERIES[:3]) == [SERIES]


@pytest.mark.parametrize("name", ["s002", "x000"])
def test_the_fit_is_the_documented_sum(town, name):
    model = model_of(town, DetectionSettings("cores"))
    fit, members, crime = PatternFit(town, model), town.incidents.rows_of(SERIES), town.incidents.rows_of([name])
    alike = [similarities(town.features, crime, np.array([row]))[0] for row in members if row != crime[0]]
    count, best_two = len(alike), sorted(pair @ model.rule.weights for pair in alike)[-2:]
    terms = [1.9 * log(fmean(pair[0] ** 0.4 for pair in alike)), 4 * log(max(pair[1] for pair in alike))]
    kept = 0.7 * count / (count + 2)
    for j in range(2, len(town.features)):
        times_chance = (fmean(pair[j] for pair in alike) + 0.02) / (town.chance[crime[0], j] + 0.02)
        terms.append(0.7 * (log(1 - kept + kept * times_chance) - 0.1))
    expected = 1.9 + 1.8 * (fmean(best_two) - model.threshold) / fit.spread - 0.45 * log(count)
    expected += np.minimum(1.5 * model.rule.weights / fit.spread, 1) @ terms
    table = sparse.csr_array(np.isin(np.arange(len(town.incidents)), members)[None])
    assert fit(table, np.array([0]), crime) == pytest.approx([expected], abs=0.01)
