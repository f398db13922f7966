import numpy as np

from core.series.evaluation import replay as replaying
from core.series.evaluation.planting import planted_for_testing
from core.series.evaluation.replay import Catch, Replay, replay
from core.series.offence_groups import Grouping
from tests.core.series.crime_tables import background, incidents_of, rows

HABITS = {"entry": "roof", "means": "drill", "premises": "bank", "taken": "gold"}


def town(days, window_h=0.0):
    """One plain series on these days, and one of five crimes that have nothing in common."""
    plain = rows("p", 1000 + 20 * np.arange(len(days)), 1000, np.array(days) + 0.1, window_h, series="plain", **HABITS)
    scattered = background(5, seed=1).assign(incident_id=list("vwxyz"), series="scattered")
    return incidents_of(background(200), plain, scattered)


def test_a_plain_series_is_caught_at_its_third_crime_and_a_scattered_one_never():
    result = replay(town([200, 202, 204, 206, 208, 210]), Grouping())
    assert set(result.catches) == {Catch(6, 3), Catch(5, None)}
    assert result.feed_count == 1 + 3


def test_every_crime_of_the_day_of_the_catch_counts():
    assert Catch(6, 5) in replay(town([200, 202, 204, 204.2, 204.4, 210]), Grouping()).catches


def test_the_search_sees_no_crime_before_its_window_ends(monkeypatch):
    seen, search = [], replaying.search_changes

    def recording(fed, changed, *rest):
        incidents = fed.incidents
        seen.append((incidents.ids.str.startswith("p").sum(), len(incidents), len(changed)))
        return search(fed, changed, *rest)

    monkeypatch.setattr(replaying, "search_changes", recording)
    monkeypatch.setattr(replaying, "series_listed", lambda *_: set())
    incidents = town([1, 2, 3, 4, 5], window_h=np.array([0, 0, 0, 240, 0]))
    replay(incidents, Grouping())
    ends = incidents.table["occurred_to"].dt.normalize()
    totals = [(ends <= ends[incidents.ids.get_loc(each)]).sum() for each in ("p002", "p004", "p003")]
    assert seen[:2] == [(4, totals[1], totals[1] - totals[0]), (5, totals[2], totals[2] - totals[1])]


def test_only_so_many_series_are_followed():
    result = replay(town([200, 202, 204]), Grouping(), most=1)
    assert (len(result.catches), result.series_count) == (1, 2)


def test_the_verdict_keeps_short_series_apart():
    result = Replay((Catch(9, 5), Catch(9, 6), Catch(5, None), Catch(6, 3), Catch(3, 3), Catch(4, None)), 6, 20)
    assert result.verdict("known") == (
        "Of 4 known series of five or more crimes, the search caught 2 (50%) by their fifth crime and 1 later, "
        "and missed 1. It caught 1 of 2 series of three or four."
    )


def test_series_are_planted_only_in_offences_that_the_dataset_searches():
    incidents = incidents_of(background(300).assign(offence=["Burglary", "Drug possession", "Robbery"] * 100))
    table = planted_for_testing(incidents, Grouping(switched={"Robbery": False})).table
    assert (set(table["offence"]), table["series"].nunique()) == ({"Burglary"}, 8)
