"""The date that the data runs to. Silences, forecasts and trends count from it, never from the calendar."""

from datetime import date

import numpy as np
import pandas as pd

from core.incidents.table import Incidents
from core.timing.parameters import MISSED_INCIDENTS, PERIOD_DAYS, STRAY_INCIDENTS


def start_days(incidents: Incidents) -> np.ndarray:
    """The day on which each incident's window opens, counted from 1970, ascending."""
    return incidents.table["occurred_from"].to_numpy().astype("datetime64[D]").astype(int)


def dated_by_month(crimes: pd.DataFrame) -> bool:
    """Whether most of them are known only to the month."""
    return (crimes["occurred_to"] - crimes["occurred_from"]).median() > pd.Timedelta(days=7)


def _last_steady(days: np.ndarray) -> int:
    trailing = np.searchsorted(days, days, "right") - np.searchsorted(days, days - PERIOD_DAYS, "right")
    daily_rate = np.median(trailing) / PERIOD_DAYS
    silent_days = days[STRAY_INCIDENTS:] - days[:-STRAY_INCIDENTS] - 1
    steady = days[STRAY_INCIDENTS:][silent_days * daily_rate < MISSED_INCIDENTS]
    return int(steady[-1] if steady.size else days[-1])


def covered(days: np.ndarray) -> tuple[int, int]:
    """The start of the first of these days and the end of the last, ignoring a few mistyped ones at either end."""
    whole = np.sort(np.floor(days))
    return -_last_steady(-whole[::-1]), _last_steady(whole) + 1


def runs_to(incidents: Incidents) -> date:
    """The last day with incidents, ignoring a few mistyped later dates."""
    days, believed = start_days(incidents), ~incidents.table["doubtful_date"].to_numpy()
    last = incidents.table[days == _last_steady(days[believed] if believed.any() else days)]
    return last["occurred_to" if dated_by_month(incidents.table) else "occurred_from"].median().date()
