import itertools

import numpy as np
import pytest

from core.incidents.table import MoField
from core.series.evidence.features.background import daily_rates, shares_at_address, shares_within
from core.series.evidence.features.dates import DateEvidence
from core.series.evidence.features.features import EvidenceFeatures
from core.series.evidence.features.habits import HabitEvidence
from core.series.evidence.features.traits import Traits, expectations
from core.series.evidence.parameters import CONSISTENCIES, DEFAULT_PRIOR, SPREADS_M
from core.series.evidence.prior import log_joining_odds
from core.series.evidence.sets import Sets, Trials
from core.timing.parameters import TEMPOS_DAYS
from tests.core.series.evidence.scenes import built, ordinary


def against(members, crimes):
    return Trials(Sets.of([np.array(members)]), np.zeros(len(crimes), int), np.array(crimes))


@pytest.mark.parametrize("feature", ["place", "hours", "mo:entry", "mo:means"])
def test_a_ratio_averages_one_over_ordinary_crimes(feature):
    features = EvidenceFeatures.build(built(ordinary(1500)))
    means = []
    for members in np.random.default_rng(0).choice(1500, (12, 3), replace=False):
        trials = against(members, np.setdiff1d(np.arange(1500), members))
        means.append(np.exp(features.log_ratios_by_feature(DEFAULT_PRIOR, trials)[feature]).mean())
    assert np.mean(means) == pytest.approx(1, abs=0.12)


def habits_of(values, kind):
    rows = ordinary(len(values)).sort_values("occurred_from").drop(columns=["entry", "means"]).assign(way=values)
    traits = Traits.build(built(rows, MoField("way", kind)), np.arange(len(values)))
    habits = HabitEvidence.build(traits, traits.frequencies[traits.has.indices])
    return (
        habits,
        dict(zip(traits.values, traits.frequencies, strict=True)),
        dict(zip(traits.values, habits.appeal, strict=True)),
    )


def test_a_category_ratio_matches_summing_over_every_habit():
    values = list("aaabac") + list("bbbbbbbbbbccccca")
    habits, usual, appeal = habits_of(values, "category")

    def likelihood(seen):
        with_habit = sum(
            weight * appeal[habit] * np.prod([1 - c + c * (value == habit) / usual[value] for value in seen])
            for c, weight in zip(CONSISTENCIES, [0.2, 0.3, 0.3, 0.2], strict=True)
            for habit in "abc"
        )
        return 0.7 * with_habit + 1 - 0.7 * sum(appeal.values())

    expected = [likelihood([*values[:6], value]) / likelihood(values[:6]) for value in "bca"]
    assert np.exp(habits.log_ratio(DEFAULT_PRIOR, against(range(6), [6, 16, 21]))) == pytest.approx(expected, rel=1e-3)


def test_a_code_list_ratio_is_close_to_summing_over_every_signature():
    values = ["x y", "x y", "x", "x y z", "x y", "z", "y z"] + ["z"] * 30 + ["x z", "y"] * 3
    habits, usual, appeal = habits_of(values, "codes")

    def likelihood(lists):
        total = 0
        for (c, weight), signature in itertools.product(
            zip(CONSISTENCIES, [0.2, 0.3, 0.3, 0.2], strict=True), itertools.product([0, 1], repeat=3)
        ):
            for code, kept in zip("xyz", signature, strict=True):
                fit = np.prod([1 - c + c * (code in codes) / usual[code] for codes in lists])
                weight *= 0.7 * appeal[code] * fit if kept else 1 - 0.7 * appeal[code]
            total += weight
        return total

    expected = np.log([likelihood([*values[:4], codes]) / likelihood(values[:4]) for codes in values[4:7]])
    assert habits.log_ratio(DEFAULT_PRIOR, against(range(4), [4, 5, 6])) == pytest.approx(expected, abs=0.4)


@pytest.mark.parametrize("tried", [0, 2, 5])
def test_the_dates_ratio_matches_the_whole_chain_with_and_without_the_crime(tried):
    days = np.array([0, 6, 9, 11, 15, 27.0])
    timing = DateEvidence(days, np.zeros(6, int), np.full(6, 2.0), np.zeros(6, bool), 100)

    def chain(dates):
        gaps, tempo = np.diff(dates)[:, None], TEMPOS_DAYS

        def exponential(mean):
            return np.exp(-gaps / np.hypot(mean, 0.25)) / np.hypot(mean, 0.25)

        regular = 0.88 * exponential(tempo) + 0.12 * exponential(3 * tempo)
        return (0.2 * exponential(0) + 0.78 * regular + 0.02 * 60 / (60 + gaps) ** 2).prod(axis=0) @ DEFAULT_PRIOR[
            "tempo"
        ]

    expected = np.log(chain(days) / chain(np.delete(days, tried)) / 2)
    rest = np.delete(np.arange(6), tried)
    assert timing.log_ratio(DEFAULT_PRIOR, against(rest, [tried])) == pytest.approx([expected], abs=0.15)


def test_size_odds_follow_from_the_share_of_crimes_in_series():
    prior = DEFAULT_PRIOR | {"share": np.array([20.0, 100, 1000]), "size": np.array([0, 1.0, 0])}
    going_on = 3.5 / 4.5
    assert np.exp(log_joining_odds(prior)[1:4]) == pytest.approx([0.02 * (1 - going_on) / 0.81, *[going_on / 0.9] * 2])


def test_shares_under_a_kernel_match_an_even_density():
    points = np.random.default_rng(0).uniform(0, 20_000, (8000, 2))
    inner = (np.abs(points - 10_000) < 5000).all(axis=1)
    expected = 2 * np.pi * SPREADS_M[:5] ** 2 / 20_000**2
    assert np.median(shares_within(points)[:5, inner], axis=1) == pytest.approx(expected, rel=0.25)


def test_a_repeat_counts_for_less_where_points_are_snapped():
    exact, snapped = np.append(np.arange(999), 0), np.arange(1000) // 10
    assert shares_at_address(exact)[0] == pytest.approx(0.15 / 1000)
    assert shares_at_address(snapped)[0] == pytest.approx(9 / 1000)


def test_rates_follow_a_busy_season_and_mark_a_day_of_disorder():
    rng = np.random.default_rng(0)
    days = np.sort(np.concatenate([rng.uniform(0, 400, 800), rng.uniform(200, 400, 800), np.full(60, 100.0)]))
    rates, surges = daily_rates(rng.uniform(0, 5000, (len(days), 2)), days)
    assert np.median(rates[days < 40]) == pytest.approx(2, rel=0.25)
    assert np.median(rates[days > 260]) == pytest.approx(6, rel=0.15)
    assert surges[days == 100].min() > 10
    assert surges[np.abs(days - 100) > 1].max() < 1.5


@pytest.mark.parametrize("stray_day", [2000, -3000])
def test_a_mistyped_year_does_not_thin_the_rate_at_either_end(stray_day):
    rng = np.random.default_rng(0)
    days = np.sort(np.append(np.arange(1200) / 3, stray_day))
    rates, _ = daily_rates(rng.uniform(0, 5000, (len(days), 2)), days)
    assert rates == pytest.approx(3, rel=0.05)


def test_a_value_that_follows_from_another_is_expected():
    rows = ordinary(2000)
    rows["means"] = rows["means"].where(rows["entry"] != "Garage", "Lifted")
    incidents = built(rows)
    traits, table = Traits.build(incidents, np.arange(2000)), incidents.table
    expected = expectations(traits, table[["x_m", "y_m"]].to_numpy(), np.arange(2000) / 5, np.arange(2000))
    assert expected[traits.values[traits.has.indices] == "Lifted"].min() > 0.8
