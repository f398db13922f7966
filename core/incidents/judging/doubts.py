"""Places that are geocoding faults rather than crime scenes, and dates that are slips."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pandas as pd

from core.incidents.options import ReadOptions
from core.incidents.places import AREA_M, Extent
from core.words import counted, day, some_of

_UNUSED = "left out of detection and profiling"
_NO_ADDRESS = r"(?i)unknown|\bunk\b|nk.loc|no (?:location|address)|protect privacy|redacted|withheld"
_AXES = ["latitude", "longitude"]
_STEADY_RUN = 4
"""So many more incidents soon after one show that the records had begun."""


@dataclass(frozen=True)
class Doubts:
    """Doubtful `points`, and the first and last believable day since 1970. Without `places`, no place is doubted."""

    points: tuple[tuple[float, float], ...] = ()
    days: tuple[float, float] | None = None
    places: bool = True


def judge_doubts(table: pd.DataFrame, options: ReadOptions, notes: list[str]) -> Doubts:
    """From a row for each incident. A file that says which places are doubtful is believed."""
    says_which = any(role == "fallback_place" for role, _ in options.roles.values())
    points = () if options.trust_places or says_which else _doubtful_points(table.dropna(subset=_AXES), notes)
    if not options.trust_places and (count := (table["precision_m"] >= AREA_M).sum()):
        notes.append(f"Placed only to a town or district, {_UNUSED}: {counted(count, 'incident')}.")
    days = None if options.trust_dates else _believable_days(np.sort(_days(table)))
    if len(strays := table[_outside(table, days)].sort_values(["occurred_from", "incident_id"])):
        named = [f"{row.incident_id} ({day(row.occurred_from)})" for row in strays.itertuples()]
        notes.append(f"Dates in the future or far outside the rest, {_UNUSED}: {some_of(named)}.")
    return Doubts(points, days, not options.trust_places)


def with_doubts(table: pd.DataFrame, doubts: Doubts) -> pd.DataFrame:
    """The incidents with `fallback_place` and `doubtful_date` marked."""
    points = table["latitude"].to_numpy() + 1j * table["longitude"].to_numpy()
    at_points = np.isin(points, [complex(*point) for point in doubts.points])
    doubtful = (at_points | table["fallback_place"] | (table["precision_m"] >= AREA_M)) & doubts.places
    return table.assign(fallback_place=doubtful, doubtful_date=_outside(table, doubts.days))


def points_of(table: pd.DataFrame) -> tuple[tuple[float, float], ...]:
    return tuple(sorted(map(tuple, table[_AXES].dropna().drop_duplicates().to_numpy().tolist())))


def _doubtful_points(placed: pd.DataFrame, notes: list[str]) -> tuple[tuple[float, float], ...]:
    if placed.empty:
        return ()
    far = _far_outliers(placed[_AXES])
    piled = _fallback_points(placed) & ~far
    if far.any():
        notes.append(f"Far outliers, {_UNUSED}: {counted(int(far.sum()), 'incident')} a long way from all the rest.")
    for (latitude, longitude), count in placed.loc[piled, _AXES].value_counts().sort_index().head(10).items():
        notes.append(
            f"A likely geocoder's fallback, {_UNUSED}: {count:,} incidents at {latitude:.5f}, {longitude:.5f}."
        )
    return points_of(placed[far | piled])


def _far_outliers(points: pd.DataFrame) -> pd.Series:
    """Lone points far beyond the area that holds the rest. A second town, with places of its own, is not one."""
    north, east = points["latitude"], points["longitude"]
    far = Extent.of(north, east).excludes(north, east)
    far &= far.sum() < (len(far) - 1) / 2
    if far.any():
        towns = points[far].drop_duplicates().round().value_counts().loc[lambda count: count >= 10].index
        far[far] = ~pd.MultiIndex.from_frame(points[far].round()).isin(towns)
    return far


def _fallback_points(placed: pd.DataFrame) -> pd.Series:
    """Incidents at a point where a geocoder puts what it cannot find: one that holds implausibly many.

    A block of flats or a shopping centre is busy too, but it has one street address.
    """
    point = placed.groupby(_AXES).ngroup()
    counts = point.value_counts().sort_index().sort_values(ascending=False, kind="stable")
    if len(counts) < 2:
        return pd.Series(False, index=placed.index)
    busy = point.isin(counts.index[counts >= 10])
    addresses, at = placed.loc[busy, "address"], point[busy]
    spellings = addresses.groupby(at).nunique()
    usual = placed["address"].groupby(point).nunique()[counts.index[:20]].median()
    unaddressed = addresses.str.contains(_NO_ADDRESS).groupby(at).mean() > 0.5
    commonest = addresses.groupby([at, addresses]).transform("size") > at.map(counts) / 2
    one_address = (commonest & addresses.str.contains(r"\d| [&/] ")).groupby(at).any()
    crowded = counts[spellings.index] >= max(15, 5 * counts.iloc[min(5, len(counts) // 2)])
    fallback = (crowded & ~one_address) | (spellings >= max(10, 8 * usual)) | unaddressed
    return point.isin(fallback.index[fallback])


def _believable_days(days: np.ndarray) -> tuple[float, float] | None:
    """The span in which incidents come steadily, with a margin, and no later than tomorrow."""
    if len(days) <= _STEADY_RUN:
        return None
    low, high = np.quantile(days, (0.25, 0.75))
    reach = 3652 + 3 * (high - low)
    first, last = low - reach, high + reach
    if len(days) >= 20:
        runs = days[_STEADY_RUN:] - days[:-_STEADY_RUN]
        longest_run = max(14, 10 * np.median(runs))
        steady, margin = (runs <= longest_run) & (days[_STEADY_RUN:] >= first), max(90, longest_run)
        steady &= days[:-_STEADY_RUN] <= last
        first = max(first, days[:-_STEADY_RUN][steady][0] - margin)
        last = min(last, days[_STEADY_RUN:][steady][-1] + margin)
    tomorrow = (date.today() - date(1970, 1, 1)).days + 1
    last = min(last, tomorrow) if high <= tomorrow else last
    return (float(first), float(last)) if days[0] < first or days[-1] > last else None


def _days(table: pd.DataFrame) -> np.ndarray:
    return table["occurred_from"].to_numpy().astype("datetime64[D]").astype(int)


def _outside(table: pd.DataFrame, span: tuple[float, float] | None) -> np.ndarray:
    first, last = span or (-np.inf, np.inf)
    return (_days(table) < first) | (_days(table) > last)
