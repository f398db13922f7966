"""Invented series added to real incidents, so that detection can be measured where no series is labelled.

They are varied on purpose, and made by other rules than the ones the method assumes.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from core.errors import InputError
from core.incidents.table import Incidents, MoField
from core.series.offence_groups import Grouping

FEWEST_SERIES = 8
"""A test needs this many series, known or planted."""
CRIMES_A_SERIES = 60
"""By default, one series is planted for this many incidents."""
_MOST_SERIES = 400
_DAY = np.timedelta64(86_400, "s")


def _sites(points_m: np.ndarray, size: int, rng: np.random.Generator) -> np.ndarray:
    """Rows whose places are struck: round one hunting ground or two, with the odd return and the odd stray."""
    reach_m = rng.lognormal(np.log(550), 0.7)
    ground = points_m[rng.integers(len(points_m))]
    metres = np.hypot(*(points_m - ground).T)
    reach_m = max(reach_m, np.partition(metres, min(12, len(metres) - 1))[min(12, len(metres) - 1)] / 2)
    pull = np.exp(-0.5 * (metres / reach_m) ** 2)
    if rng.random() < 0.25:
        further = np.exp(-metres / (4 * reach_m))
        second = points_m[rng.choice(len(metres), p=further / further.sum())]
        pull += np.exp(-0.5 * (np.hypot(*(points_m - second).T) / reach_m) ** 2)
    sites = rng.choice(len(metres), size, p=pull / pull.sum())
    for k, luck in enumerate(rng.random(size)):
        if luck > 0.96:
            sites[k] = rng.integers(len(metres))
        elif k and luck < 0.06:
            sites[k] = rng.choice(sites[:k])
    return sites


def _days(size: int, span_days: float, rng: np.random.Generator) -> np.ndarray:
    """Whole days from the start of the file, in bursts."""
    gaps = rng.gamma(0.9, rng.lognormal(np.log(5), 0.7), size) * (rng.random(size) > 0.2)
    days = np.cumsum(gaps) - gaps[0]
    days *= min(1, span_days / max(days[-1], 1))
    return np.floor(days + rng.uniform(0, span_days - days[-1] + 1e-9))


def _timed(crimes: pd.DataFrame, table: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """New dates and hours, recorded as roughly as the copied reports were."""
    starts = table["occurred_from"].to_numpy()
    first = starts[0].astype("datetime64[D]")
    dates = first + _days(len(crimes), (starts[-1] - first) / _DAY, rng).astype(int) * _DAY
    windows, timed = (crimes["occurred_to"] - crimes["occurred_from"]).to_numpy(), crimes["hour_known"].to_numpy()
    clock = (crimes["occurred_from"] - crimes["occurred_from"].dt.normalize()).to_numpy() / _DAY
    if rng.random() < 0.75:
        habit = clock[0] + windows[0] / _DAY / 2 + rng.normal(0, rng.uniform(1, 3.5) / 24, len(crimes))
        clock = np.round((habit % 1 - rng.random(len(crimes)) * windows / _DAY) * 288) / 288
    # Where only the month is recorded, borrow the window of a report from that month.
    borrowed = table.iloc[np.maximum(np.searchsorted(starts, dates, "right") - 1, 0)]
    vague = ~timed & (windows > 7 * _DAY)
    begins = np.where(vague, borrowed["occurred_from"], dates + np.where(timed, clock, 0) * _DAY)
    return crimes.assign(occurred_from=begins, occurred_to=np.where(vague, borrowed["occurred_to"], begins + windows))


def _habitual(values: pd.Series, habit: str, field: MoField, keeping: float, rng: np.random.Generator) -> list[str]:
    """The offender's habit written over the copied reports' own values, as often as it is kept."""
    if field.kind == "category":
        return [habit if pd.notna(value) and rng.random() < keeping else value for value in values]
    lists = []
    for value in values.fillna(""):
        kept = {code for code in habit.split() if rng.random() < keeping}
        lists.append(" ".join(sorted(kept | {code for code in value.split() if rng.random() > keeping / 2})) or habit)
    return lists


def _series(peers: Incidents, rng: np.random.Generator) -> pd.DataFrame:
    table, size = peers.table, min(2 + rng.geometric(0.22), 25)
    sites = table.iloc[_sites(table[["x_m", "y_m"]].to_numpy(), size, rng)]
    crimes = table.iloc[rng.integers(len(table), size=size)]
    place = {name: sites[name].to_numpy() for name in ("latitude", "longitude", "x_m", "y_m", "address", "district")}
    crimes = _timed(crimes.assign(**place), table, rng)
    model, keeping = table.iloc[rng.integers(len(table))], rng.uniform(0.5, 0.95)
    for field in peers.fields:
        if pd.notna(model[field.column]) and rng.random() < 0.8:
            crimes[field.column] = _habitual(crimes[field.column], model[field.column], field, keeping, rng)
    return crimes


def plant_series(incidents: Incidents, rng: np.random.Generator, count: int | None = None) -> Incidents:
    """The incidents plus `count` invented series, each of one offence. Only the planted rows have a `series` label."""
    located = incidents.located()
    if len(located) < 20:
        raise InputError("Series can be planted only among 20 or more searched incidents with a place; load more.")
    offences, planted = pd.factorize(located.table["offence"])[0], []
    common = np.flatnonzero(np.bincount(offences + 1)[offences + 1] >= 20)
    peers_by_offence: dict[int, Incidents] = {}
    if count is None:
        count = min(max(len(located) // CRIMES_A_SERIES, 3), _MOST_SERIES)
    for number in range(1, count + 1):
        offence = offences[rng.choice(common)] if len(common) else -2
        if offence not in peers_by_offence:
            peers_by_offence[offence] = located.take(offences == offence) if len(common) else located
        crimes = _series(peers_by_offence[offence], rng)
        ids = [f"planted-{number}-{k + 1}" for k in range(len(crimes))]
        planted.append(crimes.assign(incident_id=ids, series=f"planted-{number}"))
    table = pd.concat([incidents.table.assign(series=None), *planted]).astype(
        incidents.table.dtypes.to_dict() | {"series": "str"}
    )
    return replace(incidents, table=table.sort_values(["occurred_from", "incident_id"], ignore_index=True))


def planted_for_testing(incidents: Incidents, grouping: Grouping) -> Incidents:
    """The incidents that are searched, with the same series planted among them every time."""
    searched = grouping.without_left_out(incidents).located()
    count = int(np.clip(len(searched) // CRIMES_A_SERIES, FEWEST_SERIES, _MOST_SERIES))
    return plant_series(searched, np.random.default_rng(0), count)
