from dataclasses import replace
from itertools import product

import numpy as np
import pytest

from core.errors import InputError
from core.series.cores.learning import Examples, learn_weights, solve
from core.series.cores.parameters import COST_OF_A_FEATURE, MARGIN
from core.series.detection import detect
from core.series.precision_recall import run_curve
from core.series.settings import DetectionSettings
from tests.core.series.crime_tables import town_with_series


@pytest.fixture(scope="module")
def learned():
    return learn_weights(town_with_series(16), time_limit_s=0.3)


def cost(examples, weights, threshold):
    missed = np.maximum(threshold + MARGIN - (examples.fellows @ weights).max(axis=1), 0).mean()
    linked = np.maximum(examples.unrelated @ weights - threshold + MARGIN, 0) @ examples.unrelated_cost
    return missed + linked + COST_OF_A_FEATURE * np.count_nonzero(weights)


def random_examples(seed, crimes, features):
    rng = np.random.default_rng(seed)
    return Examples(rng.random((crimes, 3, features)), rng.random((20, features)), np.full(20, 0.1))


@pytest.mark.parametrize("seed", range(4))
def test_the_mip_finds_the_optimum_that_a_grid_search_approaches(seed):
    examples = random_examples(seed, 8, 2)
    solution = solve(examples, np.array([0.5, 0.5]), 0.5, 30)
    grid = min(cost(examples, np.array([w, 1 - w]), cut) for w, cut in product(np.linspace(0, 1, 51), repeat=2))
    assert (solution.optimal, solution.gap) == (True, 0)
    assert solution.objective == pytest.approx(cost(examples, solution.weights, solution.threshold), abs=1e-5)
    assert grid - 0.02 < solution.objective <= grid + 1e-6


def test_a_solve_that_is_cut_short_keeps_its_start_and_admits_a_gap():
    examples, start = random_examples(0, 300, 8), np.full(8, 1 / 8)
    solution = solve(examples, start, 0.5, 0.01)
    assert not solution.optimal
    assert solution.gap is None or solution.gap > 0
    assert cost(examples, solution.weights, solution.threshold) <= cost(examples, start, 0.5) + 1e-5


def test_weight_goes_to_the_features_that_series_share(learned):
    weights = dict(learned.weights)
    assert sum(weights.values()) == pytest.approx(1)
    assert min(weights[key] for key in ("place", "days", "mo:entry", "mo:means")) > max(
        weights[key] for key in ("mo:premises", "mo:taken")
    )
    assert (learned.series_count, learned.crime_count) == (16, 96)


def test_learned_weights_find_another_towns_series_with_fewer_mistakes(learned):
    town, settings = town_with_series(16, seed=5), DetectionSettings("cores")
    before, after = (run_curve(detect(town, chosen), town) for chosen in (settings, settings.with_learned(learned)))
    assert after.recall_at(0.8) >= max(before.recall_at(0.8), 0.8)
    assert after.precision[-1] > before.precision[-1] + 0.1


def test_the_analysts_choices_outrank_training_and_baselines_do_not_learn(learned):
    merged = DetectionSettings("cores", threshold=0.0, weights=(("place", 9.0),)).with_learned(learned)
    assert (merged.threshold, merged.d) == (0, learned.d)
    assert dict(merged.weights) == dict(learned.weights) | {"place": 9}
    assert DetectionSettings("hac").with_learned(learned) == DetectionSettings("hac")


def test_a_cut_short_training_does_not_claim_to_be_the_best(learned):
    assert "up to 40% less" in replace(learned, optimal=False, gap=0.4).optimality


def test_training_needs_a_few_series():
    with pytest.raises(InputError, match="at least 3 known series"):
        learn_weights(town_with_series(2, count=20))


def test_a_feature_that_never_matches_cannot_soak_up_weight():
    examples = random_examples(0, 8, 3)
    examples.fellows[..., 2] = examples.unrelated[:, 2] = 0
    examples.fellows[:] *= 0.3
    start = np.array([0.5, 0.5, 0])
    assert solve(examples, start, 0.5, 30, relaxed=True).weights[2] > 0
    assert solve(replace(examples, idle=(2,)), start, 0.5, 30, relaxed=True).weights[2] == 0
