"""The demo: three years of housebreaks in a fictional city, all from one seed."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from core.demo.city import build_city
from core.demo.offenders import SimulatedSeries, plan_background, plan_series
from core.demo.records import record
from core.demo.scripted import plan_stories
from core.geography.layers import Layers
from core.incidents.table import Incidents

DEMO_NAME = "Alderport (fictional city)"
DEMO_SEED = 1
INCIDENT_COUNT = 5000
SERIES_COUNT = 50
DAYS = 1092


@dataclass(frozen=True)
class Demo:
    """The city, its incidents, and the truth about their series."""

    layers: Layers
    incidents: Incidents
    series: tuple[SimulatedSeries, ...]

    def story(self, name: str) -> SimulatedSeries:
        """The series that a case study is about."""
        return {series.story: series for series in self.series}[name]

    @property
    def homes(self) -> pd.DataFrame:
        """Where each series' offender lives: `series_id`, `latitude` and `longitude`."""
        rows = [(series.label, *series.anchors[0]) for series in self.series]
        return pd.DataFrame(rows, columns=["series_id", "latitude", "longitude"])


@lru_cache(maxsize=1)
def demo(seed: int = DEMO_SEED) -> Demo:
    """The same demo whenever the seed is the same."""
    city_rng, story_rng, rng = np.random.default_rng(seed).spawn(3)
    city = build_city(city_rng)
    stories = plan_stories(story_rng, city)
    ordinary, homes = plan_series(rng, city.town, SERIES_COUNT - len(stories), DAYS)
    plans, anchors = [ordinary], homes[:, None].tolist()
    for story in stories.values():
        plans.append(story.plan.assign(series=len(anchors), day=story.plan["day"] + DAYS))
        anchors.append(story.anchors)
    plans.append(plan_background(rng, city.town, INCIDENT_COUNT - sum(map(len, plans)), DAYS))
    plan = pd.concat(plans, ignore_index=True)
    return Demo(city.layers, *record(rng, city.town, plan, DAYS, anchors, dict(enumerate(stories, len(homes)))))
