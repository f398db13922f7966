"""A box of latitudes and longitudes."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

METRES_PER_DEGREE = 111_320.0


def unwrapped(longitudes: ArrayLike, near: float) -> np.ndarray:
    """The same longitudes within 180 degrees of `near`, so that neighbours across the antimeridian stay neighbours."""
    values = np.asarray(longitudes, float)
    return values + 360 * np.round((near - values) / 360)


@dataclass(frozen=True)
class Bounds:
    """Degrees. A box across the antimeridian runs past 180 or -180, so `west` is always below `east`."""

    south: float
    west: float
    north: float
    east: float

    @classmethod
    def around(
        cls, latitudes: ArrayLike, longitudes: ArrayLike, margin: float = 0.15, at_least_m: float = 600, trim: float = 0
    ) -> "Bounds":
        """The points, with a share of their span as margin. `trim` is the share of outliers left off each side."""
        north, east = np.asarray(latitudes, float), np.asarray(longitudes, float)
        known = np.isfinite(north) & np.isfinite(east)
        if not known.any():
            return cls(-60, -170, 70, 170)
        north, east = north[known], unwrapped(east[known], east[known][0])
        low, high = np.quantile([north, east], [trim, 1 - trim], axis=1)
        middle = (low + high) / 2
        least = at_least_m / METRES_PER_DEGREE / np.array([1, max(np.cos(np.radians(middle[0])), 0.01)])
        half = np.maximum((high - low) * (1 + 2 * margin), least) / 2
        return cls(*(middle - half).tolist(), *(middle + half).tolist())

    @property
    def centre(self) -> tuple[float, float]:
        """Latitude and longitude."""
        return (self.south + self.north) / 2, (self.west + self.east) / 2

    @property
    def span_m(self) -> float:
        """Its longer side."""
        across = (self.east - self.west) * math.cos(math.radians(self.centre[0]))
        return METRES_PER_DEGREE * max(self.north - self.south, across)

    @property
    def corners(self) -> list[list[float]]:
        """South-west and north-east, as Leaflet takes them."""
        return [[self.south, self.west], [self.north, self.east]]

    def holds(self, latitudes: ArrayLike, longitudes: ArrayLike) -> np.ndarray:
        north, east = np.asarray(latitudes, float), unwrapped(longitudes, self.centre[1])
        return (self.south <= north) & (north <= self.north) & (self.west <= east) & (east <= self.east)

    def grown(self, metres: float) -> "Bounds":
        """With this much more on every side."""
        up = metres / METRES_PER_DEGREE
        across = up / max(math.cos(math.radians(self.centre[0])), 0.01)
        return Bounds(self.south - up, self.west - across, self.north + up, self.east + across)

    def overlaps(self, other: "Bounds") -> bool:
        apart = abs(float(unwrapped(other.centre[1], self.centre[1])) - self.centre[1])
        across = 2 * apart <= self.east - self.west + other.east - other.west
        return across and self.south <= other.north and other.south <= self.north
