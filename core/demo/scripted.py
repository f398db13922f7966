"""Six series that each show one thing, for the case studies. The engine has to find them like any other."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.demo.city import City
from core.demo.habits import draw_habits, habits_named
from core.demo.offenders import TRIES
from core.demo.town import Town, headings, scatter


@dataclass(frozen=True)
class ScriptedSeries:
    """A plan of crimes whose `day` counts back from the end, and the offender's anchors in metres."""

    plan: pd.DataFrame
    anchors: tuple[complex, ...]


def plan_stories(rng: np.random.Generator, city: City) -> dict[str, ScriptedSeries]:
    return {
        "two_runs": _two_runs(rng, city.town),
        "building_spree": _building_spree(rng, city.town),
        "plain": _plain(rng, city.town),
        "marauder": _marauder(rng, city.town),
        "subway": _subway(rng, city),
        "home_and_work": _home_and_work(rng, city.town),
    }


def _run(
    rng: np.random.Generator, buildings: np.ndarray, first_day: int, last_day: int, hour: float, **habits: str
) -> pd.DataFrame:
    """Crimes by one steady offender. Those done in working hours fall on weekdays."""
    count = len(buildings)
    days = np.round(np.linspace(first_day, last_day, count) + rng.uniform(-1, 1, count)).astype(int)
    if 8 < hour < 17:
        days -= np.maximum(days % 7 - 4, 0)
    offender = draw_habits(rng, 1).assign(hour=hour, consistency=0.93, **habits_named(**habits))
    return offender.iloc[np.zeros(count, int)].assign(building=buildings, day=days)


def _home(town: Town, near: complex) -> complex:
    return complex(town.places[town.nearest(near)])


def _near(rng: np.random.Generator, town: Town, places: np.ndarray, spread_m: float) -> np.ndarray:
    return town.choose(rng, places[:, None] + spread_m * scatter(rng, (len(places), TRIES)))


def _around(rng: np.random.Generator, town: Town, anchor: complex, count: int, reach_m: float) -> np.ndarray:
    """Trips in every direction that shun the anchor's own doorstep."""
    trips = reach_m * rng.gamma(7, 1 / 7, (count, TRIES)) * headings(rng, count)[:, None]
    return town.choose(rng, anchor + trips)


def _two_runs(rng: np.random.Generator, town: Town) -> ScriptedSeries:
    """Rear windows, a pause, then rear doors: the streets, the hours, the goods and a man in a van stay the same."""
    ground = -2900 + 1550j
    same = {"ransacked": "yes", "residents_in": "no", "first_taken": "silverware", "also_taken": "jewellery"}
    same |= {"suspect_count": "1", "suspect_sex": "male", "suspect_age": "45 and over", "suspect_vehicle": "white van"}
    buildings = _near(rng, town, np.full(13, ground), 110)
    first = _run(rng, buildings[:7], -238, -214, 11, entry_point="rear window", entry_means="cut screen", **same)
    second = _run(rng, buildings[7:], -196, -172, 11, entry_point="rear door", entry_means="pried", **same)
    seen = np.isin(np.arange(len(buildings)), (1, 5, 6, 7, 8, 11)).astype(float)
    return ScriptedSeries(pd.concat([first, second]).assign(witnessed=seen), (_home(town, ground + 450 - 200j),))


def _building_spree(rng: np.random.Generator, town: Town) -> ScriptedSeries:
    flats = np.flatnonzero(town.flats)
    block = flats[np.abs(town.places[flats] - (1450 + 1650j)).argmin()]
    habits = {"entry_point": "front door", "entry_means": "slipped lock", "residents_in": "no", "ransacked": "no"}
    plan = _run(rng, np.full(7, block), -97, -88, 14, first_taken="laptop", also_taken="medicines", **habits)
    return ScriptedSeries(plan, (_home(town, town.places[block] - 500 - 300j),))


def _plain(rng: np.random.Generator, town: Town) -> ScriptedSeries:
    home = _home(town, -1650 - 1750j)
    habits = {"entry_point": "basement window", "entry_means": "broke glass", "residents_in": "no", "ransacked": "no"}
    plan = _run(rng, _around(rng, town, home, 9, 330), -36, -3, 19, first_taken="tools", also_taken="bicycle", **habits)
    return ScriptedSeries(plan, (home,))


def _marauder(rng: np.random.Generator, town: Town) -> ScriptedSeries:
    home = _home(town, 650 + 1450j)
    habits = {"entry_point": "patio door", "entry_means": "drilled lock", "residents_in": "no", "ransacked": "yes"}
    buildings = _around(rng, town, home, 14, 560)
    return ScriptedSeries(
        _run(rng, buildings, -58, -2, 13, first_taken="jewellery", also_taken="passports", **habits), (home,)
    )


def _subway(rng: np.random.Generator, city: City) -> ScriptedSeries:
    """A short walk from a station, up to two stops either side of the offender's own."""
    stops = 3 + rng.permutation([-2, -2, -1, -1, -1, -1, 0, 0, 0, 1, 1, 1, 1, 2, 2])
    buildings = _near(rng, city.town, city.stations[stops], 150)
    habits = {"entry_point": "fire escape window", "entry_means": "pried", "residents_in": "no", "ransacked": "no"}
    plan = _run(rng, buildings, -420, -350, 15, first_taken="camera", also_taken="laptop", **habits)
    return ScriptedSeries(plan, (_home(city.town, city.stations[3] + 120 + 30j),))


def _home_and_work(rng: np.random.Generator, town: Town) -> ScriptedSeries:
    """Evenings near home and lunch hours near work, over the same weeks."""
    home, work = _home(town, 800 - 1750j), _home(town, -1500 + 1350j)
    habits = {"entry_point": "side door", "entry_means": "kicked", "first_taken": "medicines", "also_taken": "cash"}
    runs = [
        _run(
            rng, _around(rng, town, anchor, count, 340), -610, -530, hour, residents_in="no", ransacked="yes", **habits
        )
        for anchor, count, hour in ((home, 10, 20.5), (work, 8, 12.5))
    ]
    return ScriptedSeries(pd.concat(runs), (home, work))
