from concurrent.futures import ThreadPoolExecutor

import pytest

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change, get_series, history, list_series
from core.errors import InputError
from tests import town

BY = Change("analyst", "same shoe mark")


@pytest.fixture
def confirm(workspace, tmp_path):
    dataset_id = town.load(workspace, town.town_rows().head(20), tmp_path).dataset_id
    return lambda ids, **details: curation.confirm(workspace, dataset_id, list(ids), BY, **details)


def test_numbers_are_never_reused(workspace, confirm):
    first = confirm("abc")
    curation.undo(workspace, first, "analyst")
    assert (first.number, confirm("abc").number) == (1, 2)
    assert [series.number for series in list_series(workspace, first.dataset_id)] == [2]


def test_history_says_who_changed_what_and_why(workspace, confirm):
    series = curation.add(workspace, confirm("abc"), ["d"], Change("second analyst", "CCTV"))
    curation.describe(workspace, series, BY, name="Skylights", status="closed")
    assert [(event.change.by, event.words, event.change.reason) for event in history(workspace, series.id)] == [
        ("analyst", "Edited name “Skylights” and status “closed”", "same shoe mark"),
        ("second analyst", "Added +d", "CCTV"),
        ("analyst", "Confirmed", "same shoe mark"),
    ]
    assert get_series(workspace, series.id).closed_at is not None


def test_undo_walks_back_through_every_kind_of_change(workspace, confirm):
    other, states = confirm("xy"), [confirm("abcd")]
    states.append(curation.add(workspace, states[-1], ["e"], BY))
    states.append(curation.reject(workspace, states[-1], ["a"], BY))
    states.append(curation.merge(workspace, states[-1], other, BY))
    offshoot = curation.split(workspace, states[-1], ["b", "c"], BY)
    series = get_series(workspace, states[0].id)
    assert (series.members, offshoot.members) == (set("dexy"), set("bc"))
    for earlier in reversed(states):
        series = curation.undo(workspace, series, "analyst")
        assert series == earlier
    assert list_series(workspace, series.dataset_id) == [states[0], other]


def test_undo_does_not_discard_later_work_on_the_other_series(workspace, confirm):
    series = confirm("abcd")
    offshoot = curation.split(workspace, series, ["c", "d"], BY)
    curation.add(workspace, offshoot, ["e"], BY)
    with pytest.raises(InputError, match="Series 2 has changed since"):
        curation.undo(workspace, get_series(workspace, series.id), "analyst")


def test_of_several_editing_at_once_one_wins_and_the_rest_are_told(workspace, confirm):
    seen = confirm("abc")

    def edit(name):
        try:
            return curation.describe(workspace, seen, Change(name), notes=name).notes
        except InputError as error:
            return error

    with ThreadPoolExecutor(4) as pool:
        outcomes = list(pool.map(edit, ["one", "two", "three", "four"]))
    (winner,) = [outcome for outcome in outcomes if isinstance(outcome, str)]
    assert get_series(workspace, seen.id).notes == winner
    assert all(f"because {winner} changed" in str(outcome) for outcome in outcomes if outcome != winner)


def test_a_crime_belongs_to_one_series(workspace, confirm):
    series = confirm("abc")
    with pytest.raises(InputError, match="c is already in Series 1"):
        confirm("cde")
    assert list_series(workspace, series.dataset_id) == [series]


def test_a_series_keeps_at_least_two_crimes(workspace, confirm):
    with pytest.raises(InputError, match="at least two"):
        curation.reject(workspace, confirm("abc"), ["a", "b"], BY)


def test_confidence_lapses_once_a_third_of_the_crimes_differ(workspace, confirm):
    series = curation.add(workspace, confirm("abcd", confidence=0.9), "ef", BY)
    assert series.confidence == 0.9
    assert curation.add(workspace, series, "g", BY).confidence is None
    assert curation.remove(workspace, confirm("stuvwx", confidence=0.9), "stu", BY).confidence is None


def test_a_merge_or_another_kind_of_pattern_loses_the_score_until_it_is_undone(workspace, confirm):
    merged = curation.merge(workspace, confirm("abcdefgh", confidence=0.9), confirm("xy"), BY)
    assert merged.confidence is None
    series = curation.undo(workspace, merged, "analyst")
    series = curation.describe(workspace, series, BY, pattern="spree")
    assert series.confidence == 0.9
    hot_place = curation.describe(workspace, series, BY, pattern="hot place")
    assert (hot_place.title, hot_place.confidence) == ("Hot place 1", None)


def test_removing_a_crime_that_is_not_a_member_is_refused(workspace, confirm):
    series = confirm("abcd")
    with pytest.raises(InputError, match="does not hold z"):
        curation.remove(workspace, series, "az", BY)
    assert get_series(workspace, series.id) == series


def test_each_dataset_numbers_its_own_series_from_one(workspace, confirm, tmp_path):
    other = town.load(workspace, town.town_rows().head(20), tmp_path)
    assert [confirm("abc").number, confirm("xyz").number] == [1, 2]
    assert curation.confirm(workspace, other.dataset_id, list("abc"), BY).number == 1
