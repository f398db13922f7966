"""The crime sites of one series."""

from collections.abc import Mapping
from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from core.errors import InputError
from core.geography.projection import LocalProjection

FEWEST_SITES = 3
WEAK_BELOW_SITES = 5
MOST_SITES = 5_000
FARTHEST_M = 3_000_000


@dataclass(frozen=True, eq=False)
class Sites:
    """Where and, if known, when each crime happened. A weight is its probability of belonging to the series."""

    latitudes: np.ndarray
    longitudes: np.ndarray
    starts: np.ndarray
    ends: np.ndarray
    weights: np.ndarray

    @classmethod
    def build(
        cls,
        latitudes: ArrayLike,
        longitudes: ArrayLike,
        starts: ArrayLike | None = None,
        ends: ArrayLike | None = None,
        weights: ArrayLike | None = None,
    ) -> "Sites":
        """Check degrees and weights, and fill in what is not given."""
        north, east = np.asarray(latitudes, float), np.asarray(longitudes, float)
        if not ((abs(north) <= 90) & (abs(east) <= 360)).all():
            raise InputError("A site has no valid latitude and longitude; correct it or switch it off.")
        shares = np.ones(len(north)) if weights is None else np.asarray(weights, float)
        if not ((shares >= 0) & (shares <= 1)).all():
            raise InputError("A site's weight is not between 0 and 1; give its probability of belonging.")
        first = np.asarray(np.full(len(north), "NaT") if starts is None else starts, "datetime64[s]")
        last = first if ends is None else np.fmax(np.asarray(ends, "datetime64[s]"), first)
        return cls(north, east, first, last, shares)

    @classmethod
    def from_table(cls, table: pd.DataFrame, weights: ArrayLike | None = None) -> "Sites":
        """From rows with `latitude` and `longitude`, and perhaps the incident table's time columns."""
        starts, ends = table.get("occurred_from"), table.get("occurred_to")
        return cls.build(table["latitude"], table["longitude"], starts, ends, weights)

    def __len__(self) -> int:
        return len(self.latitudes)

    def take(self, rows: ArrayLike) -> "Sites":
        return Sites(*(getattr(self, field.name)[np.asarray(rows)] for field in fields(self)))

    @cached_property
    def projection(self) -> LocalProjection:
        """Centred near the sites, on a tenth of a degree so that neighbouring series share projected layers."""
        exact = LocalProjection.around(self.latitudes, self.longitudes)
        return LocalProjection(round(exact.latitude, 1), round(exact.longitude, 1))

    @cached_property
    def points(self) -> np.ndarray:
        """Metres east and north in `projection`, as (x, y) pairs."""
        return np.column_stack(self.projection.to_metres(self.latitudes, self.longitudes))

    @cached_property
    def places(self) -> np.ndarray:
        """A number for each site, shared by sites on the same square metre."""
        return np.unique(np.rint(self.points) @ [1, 1j], return_inverse=True)[1]

    @property
    def distinct(self) -> int:
        """How many different places count."""
        return len(np.unique(self.places[self.weights > 0])) if len(self) else 0

    @property
    def days(self) -> np.ndarray:
        """The middle of each time window in days since 1970, NaN where unknown."""
        return ((self.starts - np.datetime64(0, "s")) + (self.ends - self.starts) // 2) / np.timedelta64(1, "D")

    def for_profiling(self) -> "Sites":
        """Those that count, in an order that does not depend on the order given. Refuses what cannot be profiled."""
        if len(self) > MOST_SITES:
            raise InputError(f"A profile takes at most {MOST_SITES:,} sites, not {len(self):,}; choose one series.")
        order = np.lexsort((self.weights, self.starts, self.longitudes, self.latitudes))
        sites = self.take(order[self.weights[order] > 0])
        if sites.distinct < FEWEST_SITES:
            raise InputError(
                f"A profile needs at least three distinct sites and there {'is' if sites.distinct == 1 else 'are'} "
                f"{sites.distinct}; add crimes at other places."
            )
        if (farthest_m := np.hypot(*sites.points.T).max()) > FARTHEST_M:
            raise InputError(
                f"One site lies {farthest_m / 1000:,.0f} km from the rest; check its coordinates or switch it off."
            )
        return sites


@dataclass(frozen=True, eq=False)
class SolvedSeries:
    """A series whose offender's anchor is known."""

    name: str
    sites: Sites
    latitude: float
    longitude: float


def solved_series(table: pd.DataFrame, anchors: Mapping[str, tuple[float, float]]) -> list[SolvedSeries]:
    """Match located incidents' `series` to anchors, keeping those with enough sites."""
    by_series = table[table["series"].isin(list(anchors))].groupby("series")
    solved = [SolvedSeries(name, Sites.from_table(rows), *anchors[name]) for name, rows in by_series]
    return [series for series in solved if series.sites.distinct >= FEWEST_SITES]
