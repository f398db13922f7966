"""Who offends, where and when. Each function returns a plan: a row per crime, with its offender's habits.

A plan's other columns are `building`, `day` (from 0) and `series` (from 0; -1 for a crime on its own).
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from core.demo.habits import draw_habits
from core.demo.town import Town, headings, scatter

NEAR_REPEAT_SHARE = 0.08
ACTIVE_SHARE = 0.12
COMMUTER_SHARE = 0.15
TRIES = 4


@dataclass(frozen=True)
class SimulatedSeries:
    """The truth about one simulated series. `anchors` are latitudes and longitudes, the home first."""

    label: str
    incident_ids: tuple[str, ...]
    anchors: tuple[tuple[float, float], ...]
    story: str = ""


def plan_background(rng: np.random.Generator, town: Town, count: int, days: int) -> pd.DataFrame:
    """Unrelated crimes, with hot spots, a late-summer peak, and near repeats by other hands."""
    season = 1 + 0.18 * np.cos(2 * np.pi * (np.arange(days) - days + 130) / 365.25)
    day, building = rng.choice(days, count, p=season / season.sum()), town.draw(rng, count)
    repeats = int(count * NEAR_REPEAT_SHARE)
    earlier = rng.integers(repeats, count, repeats)
    day[:repeats] = (day[earlier] + rng.geometric(1 / 12, repeats)) % days
    building[:repeats] = town.nearest(town.places[building[earlier]] + 120 * scatter(rng, repeats))
    return draw_habits(rng, count).assign(building=building, day=day, series=-1)


def plan_series(rng: np.random.Generator, town: Town, count: int, days: int) -> tuple[pd.DataFrame, np.ndarray]:
    """Series by offenders who return to a few hunting grounds, and each offender's home in metres."""
    sizes = np.minimum(3 + rng.negative_binomial(2.5, 0.29, count), 26)
    series = np.repeat(np.arange(count), sizes)
    homes = town.places[town.draw(rng, count)]
    reach_m = rng.lognormal(np.log(520), 0.45, count)
    commute = (rng.random(count) < COMMUTER_SHARE) * rng.uniform(800, 2000, count) * headings(rng, count)
    trips = reach_m[:, None] * rng.gamma(4, 1 / 4, (count, 3)) * headings(rng, (count, 3))
    grounds = town.places[town.nearest((homes + commute)[:, None] + trips)]

    shape = (len(series), TRIES)
    ground = grounds[series, rng.choice(3, len(series), p=[0.55, 0.3, 0.15])]
    returning = ground[:, None] + rng.uniform(70, 220, count)[series, None] * scatter(rng, shape)
    roaming = (homes + commute)[series, None] + reach_m[series, None] * rng.gamma(3, 1 / 3, shape) * headings(
        rng, shape
    )
    returns = rng.random(len(series)) < rng.uniform(0.3, 0.9, count)[series]
    building = town.choose(rng, np.where(returns[:, None], returning, roaming))

    gaps = rng.gamma(0.9, rng.lognormal(np.log(5.5), 0.55, count)[series])
    elapsed = pd.Series(gaps).groupby(series).cumsum().to_numpy()
    length = elapsed[np.cumsum(sizes) - 1]
    squeeze = np.minimum(1, 0.8 * days / length)
    is_active = np.arange(count) < np.ceil(count * ACTIVE_SHARE)
    last_day = np.where(is_active, days - rng.uniform(1, 12, count), rng.uniform(length * squeeze, days - 1))
    day = np.maximum(last_day[series] - (length[series] - elapsed) * squeeze[series], 0).astype(int)
    habits = draw_habits(rng, count, evenness=0.4).iloc[series].reset_index(drop=True)
    return habits.assign(building=building, day=day, series=series), homes
