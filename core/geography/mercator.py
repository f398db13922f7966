"""Web Mercator, the projection of every map on screen and on paper."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from core.geography.bounds import METRES_PER_DEGREE, Bounds, unwrapped

WORLD_PX_AT_ZOOM_0 = 256
MAX_LATITUDE = 85.0511287798
TILE_PX = 512


def _to_world(latitudes: ArrayLike, longitudes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
    """Across and down the world's square, each from 0 to 1."""
    north = np.radians(np.clip(np.asarray(latitudes, float), -MAX_LATITUDE, MAX_LATITUDE))
    return np.asarray(longitudes, float) / 360 + 0.5, 0.5 - np.arcsinh(np.tan(north)) / (2 * np.pi)


@dataclass(frozen=True)
class Frame:
    """A window on the world at a zoom level, in screen pixels. Its image has `scale` pixels to each of those."""

    zoom: float
    left_px: float
    top_px: float
    width_px: int
    height_px: int
    scale: int = 2

    @classmethod
    def fit(cls, bounds: Bounds, width_px: int, height_px: int, scale: int = 2) -> "Frame":
        """The closest frame of this size that holds the bounds."""
        across, down = _to_world([bounds.north, bounds.south], [bounds.west, bounds.east])
        world_px = 1 / max(np.ptp(across) / width_px, np.ptp(down) / height_px, 1e-12)
        left_px, top_px = across.mean() * world_px - width_px / 2, down.mean() * world_px - height_px / 2
        zoom = np.log2(world_px / WORLD_PX_AT_ZOOM_0)
        return cls(float(zoom), float(left_px), float(top_px), width_px, height_px, scale)

    @classmethod
    def of_tile(cls, zoom: int, column: int, row: int) -> "Frame":
        """One tile of the basemap."""
        return cls(zoom, column * TILE_PX, row * TILE_PX, TILE_PX, TILE_PX)

    @property
    def size(self) -> tuple[int, int]:
        return self.width_px * self.scale, self.height_px * self.scale

    @property
    def bounds(self) -> Bounds:
        """The ground that it shows."""
        (north, south), (west, east) = self.degrees([0, self.size[0]], [0, self.size[1]])
        return Bounds(float(south), float(west), float(north), float(east))

    @property
    def metres_per_pixel(self) -> float:
        """The ground under one pixel of the image, at its middle."""
        return float(360 * METRES_PER_DEGREE * np.cos(np.radians(self.bounds.centre[0])) / self._world_px / self.scale)

    @property
    def _world_px(self) -> float:
        return WORLD_PX_AT_ZOOM_0 * 2**self.zoom

    def pixels(self, latitudes: ArrayLike, longitudes: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """Image pixels right and down from the top left corner."""
        across, down = _to_world(latitudes, unwrapped(longitudes, self.bounds.centre[1]))
        return (across * self._world_px - self.left_px) * self.scale, (down * self._world_px - self.top_px) * self.scale

    def degrees(self, x: ArrayLike, y: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        """The latitudes and longitudes under image pixels."""
        across = (np.asarray(x, float) / self.scale + self.left_px) / self._world_px
        down = (np.asarray(y, float) / self.scale + self.top_px) / self._world_px
        return np.degrees(np.arctan(np.sinh((0.5 - down) * 2 * np.pi))), (across - 0.5) * 360
