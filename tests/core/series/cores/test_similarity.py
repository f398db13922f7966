import numpy as np
import pytest

from core.incidents.table import MoField
from core.series.cores.pairs import SpaceTime, candidate_pairs
from core.series.cores.similarity import MAX_MO_FIELDS, cohesion, fit_features, similarities
from tests.core.series.crime_tables import background, incidents_of, rows


def features_of(incidents):
    return {feature.key: feature for feature in fit_features(incidents, SpaceTime.of(incidents))}


def similarity(incidents, key, one, other):
    return float(features_of(incidents)[key].similarity(np.array([one]), np.array([other]))[0])


def in_a_row(count, fields=None, **columns):
    return incidents_of(rows("a", 0, 0, np.arange(count), **columns), fields=fields)


def test_a_rare_value_counts_for_more_and_unknown_never_matches():
    incidents = in_a_row(10, entry=["door"] * 6 + ["roof"] * 2 + [None] * 2)
    assert similarity(incidents, "mo:entry", 0, 1) == pytest.approx(1 - 0.75**2)
    assert similarity(incidents, "mo:entry", 6, 7) == pytest.approx(1 - 0.25**2)
    assert similarity(incidents, "mo:entry", 0, 6) == similarity(incidents, "mo:entry", 8, 9) == 0


def test_values_in_one_group_match_by_the_groups_frequency():
    field = MoField("entry", groups={"front": "door", "rear": "door"})
    incidents = in_a_row(4, [field], entry=["front", "front", "rear", "roof"])
    assert [similarity(incidents, "mo:entry", 0, k) for k in (1, 2, 3)] == pytest.approx([0.75, (1 - 0.75**2) / 2, 0])


def test_codes_count_by_rarity():
    incidents = in_a_row(5, [MoField("codes", "codes")], codes=["1 7", "1 7 9", "1", "1", None])
    # Of four lists, code 1 is in all (0 nats), 7 in two (ln 2) and 9 in one (ln 4).
    assert similarity(incidents, "mo:codes", 0, 1) == pytest.approx(np.log(2) / (2 * np.log(2) + 1))
    assert similarity(incidents, "mo:codes", 2, 3) == similarity(incidents, "mo:codes", 0, 4) == 0


def test_narratives_match_on_rare_words_in_any_script_and_case():
    incidents = in_a_row(4, narrative=["Suspect: ЛОМ.", "suspect, лом", "suspect fled", "suspect hid"])
    assert similarity(incidents, "narrative", 0, 1) == pytest.approx(np.log(2) / (np.log(2) + 1))
    assert similarity(incidents, "narrative", 2, 3) == 0


def test_narratives_never_match_on_protected_traits():
    texts = ["Hispanic; HOMELESS, black male", "hispanic homeless Black  male", "crowbar", "ladder"]
    assert similarity(in_a_row(4, narrative=texts), "narrative", 0, 1) == 0


def test_a_suspects_parts_make_one_feature():
    fields = [MoField("sex", topic="suspect"), MoField("car", topic="suspect")]
    incidents = in_a_row(4, fields, sex=["m", "m", "f", "f"], car=["van", "bike", None, None])
    assert "mo:sex" not in features_of(incidents)
    assert similarity(incidents, "suspect", 0, 1) == pytest.approx(4 / 6 * 0.75)


@pytest.mark.parametrize("windows", [(9, 0, 9, 0), (23, 0, 1, 0), (8, 9, 12, 2), (22, 8, 3, 0), (2, 1, 14, 20)])
def test_hours_are_the_kernel_averaged_over_both_windows(windows):
    starts, lengths = np.array(windows[::2]), np.array(windows[1::2])
    incidents = incidents_of(rows("a", 0, 0, np.array([0, 3]) + starts / 24, lengths))
    one, other = starts[:, None] + lengths[:, None] * (np.arange(200) + 0.5) / 200
    apart = np.abs((one[:, None] - other + 12) % 24 - 12)
    assert similarity(incidents, "hours", 0, 1) == pytest.approx(np.exp(-(apart**2) / 32).mean(), abs=0.005)


def test_unknown_hours_and_long_windows_never_match():
    incidents = incidents_of(rows("a", 0, 0, [0, 2, 4, 6], [0, 0, 30, 30], hour_known=[False, True, True, True]))
    assert similarity(incidents, "hours", 0, 1) == similarity(incidents, "hours", 2, 3) == 0


def test_the_weekend_is_saturday_and_sunday():
    week = in_a_row(7)
    assert similarity(week, "weekday", 5, 6) == pytest.approx(1 - (2 / 7) ** 2)
    assert similarity(week, "weekday", 0, 4) == pytest.approx(1 - (5 / 7) ** 2)
    assert similarity(week, "weekday", 4, 5) == 0


def test_crimes_known_only_to_the_month_are_not_on_the_same_day():
    incidents = incidents_of(rows("a", 0, 0, [0, 0, 800], 30 * 24))
    assert similarity(incidents, "days", 0, 1) == pytest.approx(np.exp(-10 / 45))


def test_the_distance_scale_follows_the_data():
    town, county = (SpaceTime.of(incidents_of(background(400, side_m=side))) for side in (4000, 40_000))
    assert county.scale_m == pytest.approx(10 * town.scale_m, rel=0.01)


def test_similarities_are_symmetric_shares_and_cohesion_is_their_mean():
    features = tuple(features_of(incidents_of(background(30))).values())
    left, right = np.triu_indices(30, 1)
    values = similarities(features, left, right)
    assert ((values >= 0) & (values <= 1)).all()
    assert values == pytest.approx(similarities(features, right, left))
    assert cohesion(features, np.arange(30)[None])[0] == pytest.approx(values.mean(axis=0), abs=1e-5)


def test_of_very_many_fields_those_that_tell_most_are_kept():
    rng = np.random.default_rng(0)
    ticks = {f"box{number}": rng.choice(["Y", "N"], 200) for number in range(60)}
    codes = [f"{rng.integers(10)} {rng.integers(10, 20)}" if row % 2 else None for row in range(200)]
    columns = ticks | {"serial": [f"n{row}" for row in range(200)], "rare": ["x", "x", "y", "y"] + [None] * 196}
    fields = [*(MoField(name) for name in columns), MoField("codes", kind="codes")]
    kept = [key for key in features_of(in_a_row(200, fields, **columns, codes=codes)) if key.startswith("mo:")]
    assert len(kept) == MAX_MO_FIELDS
    assert [key for key in kept if "box" not in key] == ["mo:codes"]


def test_a_pile_at_one_place_and_time_makes_no_hub():
    everyone = np.arange(1000)
    left, right = candidate_pairs(everyone, SpaceTime.of(incidents_of(rows("a", 0, 0, 0 * everyone))).nearest(everyone))
    assert (left < right).all()
    assert np.bincount(np.concatenate([left, right])).max() <= 80
