import pytest

from core.series.candidates import Candidate
from core.series.evaluation.tally import Tally, by_labels, checkable, series_listed

KNOWN = dict.fromkeys("abcd", 0) | dict.fromkeys("efg", 1)


def candidate(crimes, confidence=0.9, pattern_type="series"):
    return Candidate(tuple(crimes), confidence, pattern_type=pattern_type, beyond_chance=0.95)


@pytest.mark.parametrize(
    ("crimes", "outcome"),
    [("abx", "matching"), ("abef", "mixed"), ("abxy", "unchecked"), ("axy", "unchecked"), ("xyz", "unchecked")],
)
def test_labels_judge_only_what_they_cover(crimes, outcome):
    assert by_labels(candidate(crimes), KNOWN) == outcome


def test_a_hot_spot_of_several_offenders_is_no_mistake():
    assert by_labels(candidate("abef", pattern_type="hot spot"), KNOWN) == "unchecked"


def test_a_candidate_is_scored_only_with_two_labelled_crimes():
    assert checkable(map(candidate, ("xyz", "axy", "aex")), KNOWN) == [candidate("aex")]


def test_a_series_is_listed_by_a_shown_one_offender_candidate_that_is_mostly_its_own():
    assert series_listed([candidate("abx", 0.2), candidate("efg", pattern_type="spree")], KNOWN) == {0, 1}
    others = candidate("abc", 0.19), candidate("abxy"), candidate("efg", pattern_type="hot place")
    assert series_listed(others, KNOWN) == set()


def test_the_tally_goes_by_strength_and_leaves_out_faint_candidates_that_nobody_reviewed():
    candidates = [candidate("xyz", confidence) for confidence in (0.1, 0.1, 0.6, 0.9, 0.85)]
    tally = Tally.of(candidates, ["unchecked", "dismissed", "unchecked", "confirmed", "matching"])
    assert list(tally.rows.items()) == [
        ("Strong", {"confirmed": 1, "matching": 1}),
        ("Possible", {"unchecked": 1}),
        ("Weak", {"dismissed": 1}),
    ]
    assert tally.words.startswith("Of 3 candidates checked so far, 2 held up and 1 did not. That leaves 1 unchecked")
