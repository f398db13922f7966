"""Patterns of every type planted in a background. Each row's `series` is "type/number"."""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.incidents.table import Incidents
from core.series.evaluation.planting import plant_series
from core.series.evidence.features.traits import Traits
from core.series.evidence.verdicts.rivals import TARGETS
from core.series.offence_groups import OffenceGroup

SHARES = {
    "series": 0.36,
    "series in a few blocks": 0.18,
    "spree": 0.07,
    "series at one site": 0.04,
    "hot place": 0.12,
    "hot spot": 0.1,
    "hot setting": 0.04,
    "hot product": 0.03,
    "hot prey": 0.03,
    "mass event": 0.03,
}
"""Assumed, for want of real patterns with known types. They are the prior odds of the explanations."""
_PLACE = ["latitude", "longitude", "x_m", "y_m", "precision_m", "address", "district"]


class _Planter:
    def __init__(self, incidents: Incidents, group: OffenceGroup, rng: np.random.Generator) -> None:
        self.table, self.group, self.rng = incidents.table, group, rng
        self.at_address = self.table.groupby(["x_m", "y_m"])["x_m"].transform("size").to_numpy(float)
        self.traits = Traits.build(incidents, np.arange(len(incidents)))

    def made(self, kind: str, series: pd.DataFrame) -> pd.DataFrame | None:
        """A pattern of this kind, from a planted series where it has one offender. None if the file cannot have it."""
        rng = self.rng
        match kind:
            case "series":
                return series
            case "series at one site":
                return self._at(series, self._site(len(series), -1))
            case "series in a few blocks":
                return self._at(series, self._near(len(series), rng.uniform(80, 400)))
            case "spree":
                size = 2 + rng.geometric(1 / max(self.group.spree_crimes - 2, 1.5))
                crimes = self._at(
                    series.iloc[rng.integers(len(series), size=size)], self._near(size, rng.uniform(100, 900))
                )
                return self._within_hours(crimes, rng.uniform(1, 10))
            case "mass event":
                size = int(np.clip(rng.lognormal(np.log(18), 0.5), 8, 60))
                models = series if rng.random() < 0.6 else self.table
                crimes = self._at(
                    models.iloc[rng.integers(len(models), size=size)], self._near(size, rng.uniform(150, 2000))
                )
                return self._within_hours(crimes, rng.uniform(2, 36))
            case "hot place":
                site = self._site(3 + rng.geometric(0.15), 1)
                return self._within_days(self._at(self._like(site), site), rng.uniform(2, 7) * len(site))
            case "hot spot":
                sites = self._near(6 + rng.geometric(0.12), rng.uniform(120, 400))
                return self._within_days(self.table.iloc[sites], rng.uniform(7, 40))
        traits = self.traits
        subjects = np.array([mark.subject if mark else "" for mark in traits.marks], object)
        rare = np.flatnonzero((subjects == TARGETS[kind]) & (traits.has.sum(axis=0) >= 8) & (traits.frequencies < 0.08))
        if not len(rare):
            return None
        rows = traits.has[:, [rng.choice(rare)]].nonzero()[0]
        size = 5 + rng.geometric(0.25)
        crimes = self.table.iloc[rng.choice(rows, size, replace=size > len(rows))]
        return self._within_days(self._at(crimes, self._near(size, rng.uniform(1000, 4000))), rng.uniform(7, 30))

    def _near(self, count: int, reach_m: float) -> np.ndarray:
        points_m = self.table[["x_m", "y_m"]].to_numpy()
        pull = np.exp(-0.5 * (np.hypot(*(points_m - self.rng.choice(points_m)).T) / (reach_m + 1)) ** 2)
        pull /= self.at_address
        return self.rng.choice(len(pull), count, p=pull / pull.sum())

    def _site(self, count: int, power: float) -> np.ndarray:
        """Rows at one address, but for a few close by. A higher power favours busier addresses."""
        points_m = self.table[["x_m", "y_m"]].to_numpy()
        appeal = self.at_address**power
        site = self.rng.choice(len(appeal), p=appeal / appeal.sum())
        close = np.flatnonzero(np.hypot(*(points_m - points_m[site]).T) < 600)
        return np.where((self.rng.random(count) < 0.15) & (np.arange(count) > 0), self.rng.choice(close, count), site)

    def _like(self, site: np.ndarray) -> pd.DataFrame:
        """Unrelated reports from a site, or if it has few, from the kind of premises that it is."""
        points_m = self.table[["x_m", "y_m"]].to_numpy()
        if len(there := np.flatnonzero((points_m == points_m[site[0]]).all(axis=1))) >= 2 * len(site):
            return self.table.iloc[self.rng.choice(there, len(site), replace=False)]
        has, marks = self.traits.has, self.traits.marks
        premises = [t for t in self.traits.of(site[0]) if (mark := marks[t]) and mark.subject == "premises"]
        rows = has[:, premises[:1]].nonzero()[0] if premises else np.arange(len(self.table))
        return self.table.iloc[self.rng.choice(rows, len(site))]

    def _at(self, crimes: pd.DataFrame, sites: np.ndarray) -> pd.DataFrame:
        return crimes.assign(**{name: self.table[name].to_numpy()[sites] for name in _PLACE})

    def _moment(self) -> pd.Timestamp:
        return self.table["occurred_from"].iloc[self.rng.integers(len(self.table))]

    def _within_days(self, crimes: pd.DataFrame, days: float) -> pd.DataFrame:
        first, last = self.table["occurred_from"].iloc[[0, -1]]
        days = min(days, (last - first).days + 1)
        start = min(self._moment(), last - pd.Timedelta(days=days - 1)).normalize()
        dates = start + pd.to_timedelta(np.floor(self.rng.uniform(0, days, len(crimes))), "D")
        return _starting(crimes, dates + (crimes["occurred_from"] - crimes["occurred_from"].dt.normalize()).to_numpy())

    def _within_hours(self, crimes: pd.DataFrame, hours: float) -> pd.DataFrame:
        times = self._moment() + pd.to_timedelta(np.round(self.rng.uniform(0, hours * 60, len(crimes))), "min")
        return _starting(crimes, times.where(crimes["hour_known"].to_numpy(), times.normalize()))


def _starting(crimes: pd.DataFrame, times: pd.DatetimeIndex) -> pd.DataFrame:
    windows = (crimes["occurred_to"] - crimes["occurred_from"]).to_numpy()
    return crimes.assign(occurred_from=times.to_numpy(), occurred_to=times.to_numpy() + windows)


def plant_patterns(incidents: Incidents, group: OffenceGroup, count: int, rng: np.random.Generator) -> Incidents:
    """The incidents, whose own labels are series, and about `count` more patterns."""
    table, planter = incidents.table, _Planter(incidents, group, rng)
    parts = [table.assign(series="series/" + table["series"])]
    planted = plant_series(incidents, rng, count).table.dropna(subset="series")
    for number, (_, series) in enumerate(planted.groupby("series")):
        kind = str(rng.choice(list(SHARES), p=list(SHARES.values())))
        if (crimes := planter.made(kind, series)) is not None:
            ids = [f"planted-{number}-{k}" for k in range(len(crimes))]
            parts.append(crimes.assign(incident_id=ids, series=f"{kind}/{number}"))
    whole = pd.concat(parts).astype(table.dtypes.to_dict())
    return replace(incidents, table=whole.sort_values(["occurred_from", "incident_id"], ignore_index=True))
