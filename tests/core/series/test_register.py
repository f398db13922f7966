from hypothesis import given
from hypothesis import strategies as st

from core.series.candidates import Candidate
from core.series.register import revised


def entered(held, *sets, lapsed=()):
    found = [Candidate(tuple(ids), 0.5) for ids in sets]
    return revised(held, found, lapsed, 1, len(held) + 1)


def summary(register):
    return [(each.number, "".join(each.candidate.incident_ids), each.history[-1].words) for each in register]


def test_numbers_follow_the_crimes():
    held = entered([], "abcd", "efg", "hij", "klm", "xyz")
    assert summary(entered(held, "uvw", "abcdefn", "hik", lapsed=[4])) == [
        (1, "abcdefn", "Grew: took in Candidate 2; gained 3 reports (e, f and n)"),
        (2, "efg", "Merged into Candidate 1"),
        (3, "hik", "Changed: gained 1 report (k); lost j"),
        (4, "klm", "Faded"),
        (5, "xyz", "Appeared"),
        (6, "uvw", "Appeared"),
    ]


def test_the_larger_part_of_a_split_keeps_the_number():
    assert [row[:2] for row in summary(entered(entered([], "abcdefg"), "abc", "defg"))] == [(1, "defg"), (2, "abc")]


@given(st.lists(st.lists(st.integers(0, 4), min_size=14, max_size=14), max_size=6))
def test_no_crime_is_ever_in_two_live_candidates_and_no_number_is_lost(mornings):
    register = []
    for labels in mornings:
        sets = [[chr(97 + k) for k, own in enumerate(labels) if own == label] for label in (1, 2, 3)]
        register = entered(register, *(sets := [ids for ids in sets if len(ids) >= 3]))
        live = [each.candidate.incident_ids for each in register if each.is_live]
        assert set(map(tuple, sets)) <= set(live)
        assert len(set().union(*live)) == sum(map(len, live))
        assert [each.number for each in register] == list(range(1, len(register) + 1))
