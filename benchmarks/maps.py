"""Reading a large street layer, drawing it, clustering incidents and building the demo."""

import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pyogrio
import shapely

from benchmarks.figures import Figure, median_seconds
from core.demo.demo import demo
from core.demo.simulate import simulate
from core.geography.basemap import draw_basemap
from core.geography.bounds import Bounds
from core.geography.clusters import cluster
from core.geography.layer_files import read_layer
from core.geography.layers import Layer
from core.geography.mercator import TILE_PX, Frame

BLOCKS_ACROSS = 320
BLOCK_DEGREES = 0.0011


def measure(shared: Path | None) -> Iterator[Figure]:
    """Tiles are timed before any cache has them."""
    yield Figure("Generate the fictional city", "the demo", f"{median_seconds(demo.__wrapped__, 3):.1f} s")
    with tempfile.TemporaryDirectory() as folder:
        path = _write_grid(Path(folder) / "streets.gpkg")
        yield from _streets(path, f"{2 * BLOCKS_ACROSS**2:,} simulated segments")
    if shared:
        yield from _streets(shared / "data/cambridge/TRANS_Centerlines.geojson", "Cambridge, real")
    table = simulate(100_000).incidents.table
    places = table["latitude"].to_numpy(), table["longitude"].to_numpy()
    seconds = median_seconds(partial(cluster, *places, Frame.fit(Bounds.around(*places), 1000, 700, scale=1)))
    yield Figure("Cluster incidents for one view", "100,000 simulated", f"{1000 * seconds:.0f} ms")


def _streets(path: Path, data: str) -> Iterator[Figure]:
    yield Figure("Read a street layer", data, f"{median_seconds(partial(read_layer, path, 'streets'), 3):.2f} s")
    streets = read_layer(path, "streets")
    times = (
        median_seconds(partial(draw_basemap, {"streets": streets}, _middle_tile(streets, zoom))) for zoom in (12, 15)
    )
    yield Figure("Draw a basemap tile, zoom 12 / 15", data, " / ".join(f"{1000 * each:.0f}" for each in times) + " ms")


def _middle_tile(layer: Layer, zoom: int) -> Frame:
    x, y = Frame(zoom, 0, 0, 1, 1, scale=1).pixels(*layer.bounds.centre)
    return Frame(zoom, x % (256 * 2**zoom) - TILE_PX / 2, y - TILE_PX / 2, TILE_PX, TILE_PX)


def _write_grid(path: Path) -> Path:
    columns, rows = (axis.ravel() for axis in np.indices((BLOCKS_ACROSS, BLOCKS_ACROSS)))
    corners = np.column_stack([columns, rows]) * BLOCK_DEGREES + (-36, 41)
    lines = [shapely.linestrings(np.stack([corners, corners + step], axis=1)) for step in BLOCK_DEGREES * np.eye(2)]
    names = np.array([f"Street {row}" for row in rows] + [f"Avenue {column}" for column in columns], object)
    shapes = shapely.to_wkb(np.concatenate(lines))
    pyogrio.raw.write(path, shapes, [names], ["name"], geometry_type="LineString", crs="EPSG:4326")
    return path
