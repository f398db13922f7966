import json
import re
from dataclasses import asdict

import numpy as np
import pytest
from scipy.spatial.distance import pdist

from core.errors import InputError
from core.series.cores import inspection
from core.series.cores.inspection import inspect_series, verify_with_ilp
from core.series.cores.model import fit_model
from core.series.settings import DetectionSettings
from core.units import Units
from tests.core.series.crime_tables import background, incidents_of, rows

SERIES = [f"s{number:03}" for number in range(6)]
ROAMING = [f"r{number:03}" for number in range(5)]


@pytest.fixture(scope="module")
def model():
    series = rows("s", 1000 + 40 * np.arange(6), 1000, 100.1 + np.arange(6), entry="roof", means="saw")
    stray = rows("far", 4500, 4500, [251.3], entry="a", means="b")
    unplaced = rows("lost", 0, 0, [101]).assign(latitude=np.nan, longitude=np.nan)
    return fit_model(incidents_of(background(300), series, stray, unplaced))


def test_a_tight_series_is_all_cores_with_its_habits_defining(model):
    seen = inspect_series(model, SERIES)
    assert (seen.core_count, seen.doubts) == (20, ())
    defining = {feature.key for feature in seen.features if feature.defining}
    assert defining == {"place", "days", "hours", "mo:entry", "mo:means"}
    assert all(defining <= set(core.defining) for core in seen.cores)
    assert [node.incident_id for node in seen.nodes if node.member] == SERIES
    assert json.dumps(asdict(seen), allow_nan=False)


def test_members_that_do_not_belong_are_named_with_the_reason(model):
    far, lost = inspect_series(model, [*SERIES, "far000", "lost000"], Units.MILES).doubts
    assert (far.incident_id, far.off_graph, lost.incident_id) == ("far000", True, "lost000")
    assert re.search(r"3 mi and 1[45]\d days away", far.words)
    assert "days apart" in far.words
    assert "no usable place" in lost.words


def test_a_linked_pair_is_on_the_graph_but_in_no_core(model):
    assert [doubt.off_graph for doubt in inspect_series(model, SERIES[:2]).doubts] == [False, False]


@pytest.mark.parametrize("count", [1, 2, 25, 300])
def test_nodes_lie_apart_inside_the_square(model, count):
    seen = inspect_series(model, list(model.incidents.ids[:count]))
    points = np.array([(node.x, node.y) for node in seen.nodes])
    assert np.abs(points).max() <= 1
    assert count > 25 or pdist(points).min(initial=1) > 0.2
    assert {end for edge in seen.edges for end in (edge.source, edge.target)} <= {n.incident_id for n in seen.nodes}


@pytest.fixture(scope="module")
def town():
    """With a series that crosses the town over two months, and keeps to its habits."""
    habits = {"entry": "roof", "means": "saw", "premises": "a", "taken": list("abcde")}
    places = [1000, 2500, 4000, 1500, 3500], [1000, 4000, 1500, 3000, 3500]
    return incidents_of(background(600), rows("r", *places, [100.1, 115.4, 130.7, 145.9, 160.3], **habits))


def test_a_roaming_series_is_linked_by_its_own_habits(town):
    model = fit_model(town)
    seen = inspect_series(model, ROAMING)
    assert (seen.own_weights, seen.core_count, seen.doubts) == (True, 10, ())
    weights = {feature.key: feature.weight for feature in seen.features}
    assert sum(weights.values()) == pytest.approx(1)
    assert weights["mo:entry"] + weights["mo:means"] + weights["mo:premises"] > 0.9
    assert verify_with_ilp(model, ROAMING, time_limit_s=60).words == "The ILP found the same 10 cores and no others."


def test_its_own_weights_still_doubt_strangers_of_the_same_weeks(town):
    model = fit_model(town)
    days = model.space_time.day[model.incidents.ids.get_indexer(ROAMING)]
    strangers = model.incidents.ids[(model.space_time.day > days[0]) & (model.space_time.day < days[-1])]
    strangers = strangers.difference(ROAMING)[:40]
    doubted = [[doubt.incident_id for doubt in inspect_series(model, [*ROAMING, one]).doubts] for one in strangers]
    assert sum(names == [one] for names, one in zip(doubted, strangers, strict=True)) >= 36


@pytest.mark.parametrize("size", [3, 6, 40])
def test_ordinary_crimes_of_the_same_weeks_are_seldom_all_in_cores(town, size):
    model, rng = fit_model(town), np.random.default_rng(0)
    sets = [list(rng.choice(model.incidents.ids[400:500], size, replace=False)) for _ in range(30)]
    assert sum(not inspect_series(model, each).doubts for each in sets) <= 2


@pytest.mark.parametrize("typed", [{"threshold": 0.7}, {"weights": (("place", 0.5),)}])
def test_a_typed_threshold_or_weight_gives_the_datasets_graph(town, typed):
    model = fit_model(town, DetectionSettings(**typed))
    seen = inspect_series(model, ROAMING)
    assert (seen.own_weights, seen.threshold, seen.d, seen.core_count) == (False, model.threshold, model.rule.d, 0)
    assert [feature.weight for feature in seen.features] == model.rule.weights.tolist()


def test_a_typed_d_and_theta_apply_to_a_series_own_graph(town):
    seen = inspect_series(fit_model(town, DetectionSettings(d=6, thetas=(("mo:entry", 0.25),))), ROAMING)
    assert (seen.own_weights, seen.d, seen.core_count) == (True, 6, 0)
    assert {feature.key: feature.theta for feature in seen.features}["mo:entry"] == 0.25


def test_a_near_miss_is_not_said_to_equal_the_threshold(town):
    pair = ROAMING[:2]
    edges = inspect_series(fit_model(town, DetectionSettings(threshold=0)), pair).edges
    (gamma,) = (edge.similarity for edge in edges if {edge.source, edge.target} == set(pair))
    words = inspect_series(fit_model(town, DetectionSettings(threshold=gamma + 0.0006)), pair).doubts[0].words
    assert f"with similarity just short of the {gamma:.2f} that a link needs." in words


@pytest.mark.parametrize("count", [3, 30])
def test_identical_crimes_get_no_weights_of_their_own(count):
    model = fit_model(incidents_of(rows("a", 0, 0, np.zeros(count))))
    seen = inspect_series(model, ["a000", "a001", "a002"])
    assert (seen.own_weights, seen.core_count) == (False, 1)
    assert seen.few_others == (count == 3)


def test_a_series_that_is_most_of_its_file_is_still_all_cores():
    series = rows("s", 1000 + 90 * np.arange(6) ** 2, 1000, 100.1 + np.arange(6) ** 2, entry="roof", means="saw")
    seen = inspect_series(fit_model(incidents_of(background(3), series)), SERIES)
    assert (seen.core_count, seen.doubts, seen.few_others) == (12, (), True)


def test_unknown_ids_are_refused(model):
    with pytest.raises(InputError, match="usable place"):
        inspect_series(model, ["nobody"])


def test_the_ilp_confirms_the_cores(model):
    verification = verify_with_ilp(model, SERIES, time_limit_s=60)
    assert (verification.agrees, verification.finished) == (True, True)
    assert "the same 20 cores" in verification.words


def test_the_ilp_notices_a_core_that_the_enumeration_missed(model, monkeypatch):
    complete = inspection.enumerate_cores
    monkeypatch.setattr(inspection, "enumerate_cores", lambda *given: complete(*given).take(slice(1, None)))
    assert not verify_with_ilp(model, SERIES[:4], time_limit_s=60).agrees


def test_no_time_is_not_passed_off_as_a_check(model):
    assert "nothing was checked" in verify_with_ilp(model, SERIES, time_limit_s=0).words
