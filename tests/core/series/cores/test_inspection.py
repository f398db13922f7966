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
from core.units import Units
from tests.core.series.crime_tables import background, incidents_of, rows

SERIES = [f"s{number:03}" for number in range(6)]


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
