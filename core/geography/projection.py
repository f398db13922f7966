"""Degrees to metres and back, around one origin."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike
from pyproj import Proj


@lru_cache(maxsize=64)
def _azimuthal_equidistant(latitude: float, longitude: float) -> Proj:
    return Proj(proj="aeqd", lat_0=latitude, lon_0=longitude, ellps="WGS84")


@dataclass(frozen=True)
class LocalProjection:
    """Metres east and north of an origin. It works at any latitude and across the antimeridian."""

    latitude: float
    longitude: float

    @classmethod
    def around(cls, latitudes: ArrayLike, longitudes: ArrayLike) -> "LocalProjection":
        """Centre on the points' median, which a far outlier does not move. Missing points are skipped."""
        east = np.radians(np.asarray(longitudes, float))
        longitude = np.degrees(np.arctan2(np.nanmedian(np.sin(east)), np.nanmedian(np.cos(east))))
        return cls(round(float(np.nanmedian(np.asarray(latitudes, float))), 4), round(float(longitude), 4))

    def to_metres(self, latitudes: ArrayLike, longitudes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        project = _azimuthal_equidistant(self.latitude, self.longitude)
        x_m, y_m = project(np.asarray(longitudes, float), np.asarray(latitudes, float))
        return np.asarray(x_m), np.asarray(y_m)

    def to_degrees(self, x_m: ArrayLike, y_m: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        project = _azimuthal_equidistant(self.latitude, self.longitude)
        longitudes, latitudes = project(np.asarray(x_m, float), np.asarray(y_m, float), inverse=True)
        return np.asarray(latitudes), np.asarray(longitudes)
