"""Each type of pattern among ordinary crime, and what must not pass for a series."""

import numpy as np
import pandas as pd
import pytest

from core.incidents.table import MoField
from core.series.detection import detect
from core.series.evidence.events import Events
from core.series.evidence.features.tick_boxes import telling_fields
from core.series.evidence.search import Lessons
from core.series.evidence.verdicts.scans import _log_marginal
from tests.core.series.evidence.scenes import built, ordinary, run_of, together


def found_for(run, *others, background=None):
    """The candidate that holds most of the run."""
    candidates = detect(built(together(ordinary(700) if background is None else background, run, *others)))
    best = max(candidates, key=lambda each: run["incident_id"].isin(each.incident_ids).sum())
    assert 2 * run["incident_id"].isin(best.incident_ids).sum() > len(run)
    return best


def unrelated(count, first_day, days, spread_m, seed=3):
    """Crimes that share only an area and a period."""
    places = run_of(count, 0, seed=seed, spread_m=spread_m)[["latitude", "longitude"]]
    rows = ordinary(count, seed=seed, days=days).assign(**places)
    return rows.assign(occurred_from=rows["occurred_from"] + pd.Timedelta(days=first_day))


def test_a_series_and_a_spree():
    series = found_for(run_of(8, 100))
    spree = found_for(run_of(4, 100, gap_days=0))
    assert [(each.pattern_type, each.confidence >= 0.8) for each in (series, spree)] == [
        ("series", True),
        ("spree", True),
    ]
    assert series.name == "Evening crimes by roof (key)"


def test_a_flare_up_at_a_busy_address_is_a_hot_place():
    best = found_for(unrelated(16, 300, 35, 0), unrelated(25, 0, 290, 0, seed=4))
    assert (best.pattern_type, best.sureness >= 0.8, best.confidence < 0.2) == ("hot place", True, True)
    assert "at one address, which has had others" in best.reason


def test_a_rounded_point_is_not_an_address():
    rows = together(ordinary(700), unrelated(16, 300, 35, 0)).round({"latitude": 2, "longitude": 2})
    assert "hot place" not in {each.pattern_type for each in detect(built(rows.assign(precision_m=1100.0)))}


def test_many_unalike_crimes_in_a_few_blocks_are_a_hot_spot():
    best = found_for(unrelated(30, 100, 30, 200))
    assert (best.pattern_type, best.confidence < 0.5) == ("hot spot", True)


@pytest.mark.parametrize(
    ("field", "pattern_type"),
    [
        (MoField("premises"), "hot setting"),
        (MoField("property"), "hot product"),
        (MoField("job", topic="victim"), "hot prey"),
    ],
)
def test_a_run_on_one_target_all_over_town(field, pattern_type):
    background = ordinary(700).assign(
        **{field.name: np.random.default_rng(11).choice(list("ABCR"), 700, p=[0.4, 0.3, 0.29, 0.01])}
    )
    run = unrelated(14, 100, 20, 1800).assign(**{field.name: "R"})
    rows = together(background, run).replace({field.name: {"R": "Florist"}})
    best = detect(built(rows, *[field] * (field.name != "premises")))
    best = max(best, key=lambda each: run["incident_id"].isin(each.incident_ids).sum())
    assert (best.pattern_type, best.confidence < 0.5, "(florist)" in best.reason) == (pattern_type, True, True)


@pytest.mark.parametrize(("count", "spread_m", "offence"), [(13, 200, "Assault"), (35, 1500, "Burglary")])
def test_a_brawl_and_a_night_of_looting_are_mass_events(count, spread_m, offence):
    best = found_for(
        run_of(count, 100, spread_m=spread_m, gap_days=0).assign(offence=offence),
        background=ordinary(700).assign(offence=offence),
    )
    assert (best.pattern_type, best.confidence < 0.2, len(best.incident_ids) >= count) == ("mass event", True, True)


def test_several_reports_of_one_event_are_no_series_and_count_once_in_one():
    run, background = run_of(6, 100), ordinary(300)
    victims = together(*(run.head(1).assign(incident_id=f"victim {k}") for k in range(4)))
    assert not [
        each
        for each in detect(built(together(background, victims)))
        if each.confidence > 0.2 and "victim 0" in each.incident_ids
    ]
    alone, with_victims = found_for(run, background=background), found_for(run, victims, background=background)
    assert set(with_victims.incident_ids) == {*alone.incident_ids, *victims["incident_id"]}
    assert with_victims.confidence == pytest.approx(alone.confidence, abs=0.01)


def test_what_is_one_event():
    def events(minutes, **columns):
        times = pd.Timestamp("2025-01-01") + pd.to_timedelta(minutes, "min")
        return len(Events.of(built(run_of(3, 0, spread_m=0).assign(occurred_from=times, **columns))).firsts)

    assert [events([0, 5, 12]), events([0, 5, 60]), events([0, 0, 0], latitude=[48, 48, 48.001])] == [1, 2, 2]
    assert [events([0, 0, 0], hour_known=False, precision_m=metres) for metres in (10.0, 1100.0)] == [1, 3]


def test_how_the_victim_knew_the_suspect_links_nothing():
    run = run_of(6, 100, spread_m=2000, gap_days=6).assign(entry=None, means=None, hour_known=False)
    background = ordinary(700).assign(act=np.random.default_rng(11).choice(["Pushed", "Shouted"], 700))

    def best(value):
        found = detect(built(together(background, run.assign(act=value)), MoField("act")))
        return max(
            (each.confidence for each in found if run["incident_id"].isin(each.incident_ids).sum() > 3), default=0
        )

    assert best("Suspect is roommate") < 0.5 < best("Threw paint")


def test_a_group_of_values_is_a_habit():
    rng, windows = np.random.default_rng(11), [f"Window {k}" for k in range(8)]
    background = ordinary(700).assign(way=np.where(rng.random(700) < 0.06, rng.choice(windows, 700), "Door"))
    rows = together(background, run_of(8, 100, spread_m=900, gap_days=4).assign(way=windows)).drop(
        columns=["entry", "means"]
    )

    def best(groups):
        found = detect(built(rows, MoField("way", groups=groups)))
        return max(found, key=lambda each: sum(name.startswith("R") for name in each.incident_ids) * each.confidence)

    grouped = best(dict.fromkeys(windows, "Any window"))
    assert "(any window)" in grouped.name
    assert grouped.confidence > best({}).confidence + 0.2


def test_a_tick_box_earns_its_place_among_many():
    rows, rng = ordinary(900), np.random.default_rng(11)
    boxes = {f"box {k}": rng.choice(["Yes", "No"], len(rows)) for k in range(20)}
    boxes["ladder"] = np.where((rows["entry"] == "Window") ^ (rng.random(len(rows)) < 0.2), "Yes", "No")
    boxes["north"] = np.where(rows["latitude"] > rows["latitude"].median(), "Yes", "No")
    kept = telling_fields(built(rows.assign(**boxes), *map(MoField, boxes)))
    assert [field.name for field in kept] == ["entry", "means", "ladder", "north"]


def test_nothing_is_strong_where_shuffled_dates_give_as_much():
    """In three days of data, a shop's usual crimes cannot be told from a series."""
    shops = [run_of(6, 0, seed=k, spread_m=100, gap_days=0.5, entry=f"Way {k}", means=f"Tool {k}") for k in range(1, 7)]
    shops = [shop.assign(latitude=shop["latitude"] + 0.006 * (k - 3)) for k, shop in enumerate(shops)]
    found = detect(built(together(ordinary(500, days=3), *shops)))
    assert max(each.beyond_chance for each in found) > 0.9 > 0.65 > max(each.confidence for each in found)
    assert [Lessons(1, {}, by_chance, 10).trust for by_chance in (0, 2, 5, 10)] == pytest.approx([1, 1, 0.8, 0.6])


def test_the_marginal_of_a_steady_rate_against_numerical_integration():
    rates = np.linspace(0, 60, 600_001)
    prior = 0.5**2 * rates * np.exp(-0.5 * rates)  # Gamma(2, 0.5)
    integral = np.trapezoid(rates**3 * np.exp(-0.7 * rates) * prior, rates)
    assert _log_marginal(np.array(3), 0.7, 2, 0.5) == pytest.approx(np.log(integral))


def test_a_rare_offence_is_judged_against_all_crime():
    def fires(rows):
        found = detect(built(together(ordinary(700).assign(offence="Burglary"), rows.assign(offence="Arson"))))
        return [each.incident_ids for each in found if each.offence_group == "Arson" and each.confidence >= 0.5]

    run = run_of(6, 100)
    assert fires(run) == [tuple(run["incident_id"])]
    assert sum(len(fires(ordinary(25, seed=seed))) for seed in range(5, 10)) <= 1
