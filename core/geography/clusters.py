"""Points gathered into clusters for one view, so that a browser never holds more than it can show."""

from dataclasses import dataclass

import numpy as np

from core.geography.mercator import Frame

CELL_PX = 64


@dataclass(frozen=True, eq=False)
class Clusters:
    """Each cluster's middle and size, and the row of one of its points."""

    latitudes: np.ndarray
    longitudes: np.ndarray
    counts: np.ndarray
    rows: np.ndarray


def cluster(latitudes: np.ndarray, longitudes: np.ndarray, frame: Frame) -> Clusters:
    """Gather points by cells that are fixed to the world, so that clusters stay put as the map pans."""
    x, y = frame.pixels(latitudes, longitudes)
    size = CELL_PX * frame.scale
    column = (x + frame.left_px % CELL_PX * frame.scale) // size + 1
    row = (y + frame.top_px % CELL_PX * frame.scale) // size + 1
    columns = frame.width_px // CELL_PX + 4
    near = np.flatnonzero((column >= 0) & (column < columns) & (row >= 0) & (row < frame.height_px // CELL_PX + 4))
    cells = (row[near] * columns + column[near]).astype(int)
    counts = np.bincount(cells)
    filled = np.flatnonzero(counts)
    one_row = np.zeros(len(counts), int)
    one_row[cells] = near
    middles = (np.bincount(cells, axis[near])[filled] / counts[filled] for axis in (x, y))
    return Clusters(*frame.degrees(*middles), counts[filled], one_row[filled])
