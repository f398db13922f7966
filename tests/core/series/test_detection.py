from dataclasses import replace

import numpy as np
import pytest

from core.errors import InputError
from core.series.candidates import Candidate
from core.series.cores.model import fit_model
from core.series.detection import detect, series_table
from core.series.precision_recall import run_curve
from core.series.settings import LINKAGES, DetectionSettings
from tests.core.series.crime_tables import background, incidents_of, rows, town_with_series
from tests.core.series.evidence.scenes import town

CORES = DetectionSettings("cores")
EVERY_WAY = [replace(CORES, core_size=size) for size in (3, 4, 5)]
EVERY_WAY += [DetectionSettings(method, linkage) for method in ("hac", "nn") for linkage in LINKAGES]


def pile(count):
    rng = np.random.default_rng(1)
    return rows("p", *rng.normal(2500, 2, (2, count)), 100 + rng.random(count) / 24, entry="z", means="z")


@pytest.mark.parametrize("settings", EVERY_WAY)
def test_each_method_ranks_disjoint_candidates_and_finds_planted_series(settings):
    town = town_with_series()
    found = detect(town, settings)
    members = [incident_id for candidate in found for incident_id in candidate.incident_ids]
    assert len(members) == len(set(members))
    assert all(len(candidate.incident_ids) >= 3 and 0 < candidate.confidence < 1 for candidate in found)
    assert found == sorted(found, key=lambda candidate: -candidate.confidence)
    assert run_curve(found, town).recall_at(0.53) > 0.4


def test_neither_row_order_nor_labels_reach_the_result():
    town = town_with_series()
    shuffled = incidents_of(town.table.drop(columns="series").sample(frac=1, random_state=0))
    assert detect(shuffled, CORES) == detect(town, CORES)


def test_both_solvers_give_the_same_series():
    town = town_with_series(2, count=60)
    assert detect(town, replace(CORES, solver="ilp")) == detect(town, CORES) != []


@pytest.mark.parametrize("size", [3, 4, 5])
def test_two_hundred_alike_in_one_building_are_one_series(size):
    found = detect(incidents_of(background(500), pile(200)), replace(CORES, core_size=size))
    assert sum(incident_id.startswith("p") for incident_id in found[0].incident_ids) >= 195


def test_a_pile_does_not_hide_the_other_series():
    town = incidents_of(town_with_series().table, incidents_of(pile(100)).table)
    assert run_curve(detect(town, CORES)[1:], town).recall_at(0.53) > 0.5


@pytest.mark.parametrize("settings", EVERY_WAY)
@pytest.mark.parametrize("count", [0, 1, 2, 3, 6])
def test_tiny_and_identical_inputs_are_handled(settings, count):
    incidents = incidents_of(rows("a", 0, 0, np.zeros(6))).take(np.arange(count))
    expected = [count] if count >= settings.core_size else []
    assert [len(candidate.incident_ids) for candidate in detect(incidents, settings)] == expected


def test_fallback_places_do_not_become_a_series():
    incidents = incidents_of(background(200).assign(fallback_place=False), pile(30).assign(fallback_place=True))
    assert not any(name.startswith("p") for found in detect(incidents, CORES) for name in found.incident_ids)


def test_a_higher_threshold_leaves_fewer_edges():
    town = town_with_series()
    counts = [len(fit_model(town, DetectionSettings(threshold=cut)).graph) for cut in (0.3, 0.5, 1.0)]
    assert counts[0] > counts[1] > counts[2] == 0
    assert detect(town, replace(CORES, threshold=1.0)) == []


@pytest.mark.parametrize(
    "choices",
    [
        {"method": "magic"},
        {"core_size": 6},
        {"d": 0},
        {"d": 30},
        {"threshold": float("nan")},
        {"thetas": (("place", 2),)},
        {"weights": (("place", -1),)},
        {"weights": (("place", 0), ("days", 0), ("hours", 0))},
    ],
)
def test_impossible_settings_are_refused(choices):
    with pytest.raises(InputError):
        detect(incidents_of(rows("a", 0, 0, [0, 1, 2])), replace(CORES, **choices))


def test_the_table_has_a_row_per_member():
    found = {7: Candidate(("CEL-1", "CEL-2"), 0.9, (1.0, 0.5), "Cellars", "", "series"), 2: Candidate(("B-1",), 0.2)}
    table = series_table(found.items(), town())
    assert table.iloc[:, :3].to_numpy().tolist() == [[7, "CEL-1", 0.9], [7, "CEL-2", 0.9], [2, "B-1", 0.2]]
    first = table.iloc[0]
    assert first[["membership", "name", "pattern_type", "offence"]].tolist() == [1, "Cellars", "series", "Burglary"]
    assert str(first["occurred_from"].date()) == "2025-12-12"
    assert list(series_table([], town())) == list(table)
