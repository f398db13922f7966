import numpy as np
import pytest
from pyproj import Transformer

from core.geography.bounds import Bounds
from core.geography.clusters import cluster
from core.geography.mercator import Frame

EQUATOR_M = 40_075_016.686


@pytest.mark.parametrize(("latitude", "longitude"), [(42.37, -71.11), (-33.87, 151.21), (78.22, 15.65)])
def test_pixels_are_those_of_epsg_3857(latitude, longitude):
    x_m, y_m = Transformer.from_crs(4326, 3857).transform(latitude, longitude)
    world_px = 256 * 2**15
    x, y = (0.5 + x_m / EQUATOR_M) * world_px, (0.5 - y_m / EQUATOR_M) * world_px
    tile = Frame.of_tile(15, int(x // 512), int(y // 512))
    assert tile.pixels(latitude, longitude) == pytest.approx((2 * (x % 512), 2 * (y % 512)), abs=0.01)
    assert tile.degrees(*tile.pixels(latitude, longitude)) == pytest.approx((latitude, longitude))


def test_points_across_the_antimeridian_make_a_small_box_and_stay_neighbours():
    latitudes, longitudes = [-16.80, -16.81], [179.99, -179.99]
    bounds = Bounds.around(latitudes, longitudes, margin=0.1)
    assert bounds.east - bounds.west == pytest.approx(0.024)
    assert bounds.holds(latitudes, longitudes).all()
    assert bounds.overlaps(Bounds(-17, -179.995, -16, -179))
    assert not bounds.overlaps(Bounds(-17, 0, -16, 1))
    x, _ = Frame.fit(bounds, 240, 400, scale=1).pixels(latitudes, longitudes)
    assert x == pytest.approx([20, 220])


def test_clusters_count_every_point_in_view_once_and_stay_put_as_the_map_pans():
    rng = np.random.default_rng(0)
    latitudes, longitudes = rng.normal(42, 0.002, 500), rng.normal(-71, 0.002, 500)
    latitudes[:10], latitudes[10:20] = np.nan, 50
    frame = Frame.fit(Bounds(41.98, -71.02, 42.02, -70.98), 800, 800, scale=1)
    panned = Frame(frame.zoom, frame.left_px + 37, frame.top_px - 90, 800, 800, scale=1)
    before, after = (cluster(latitudes, longitudes, view) for view in (frame, panned))
    assert before.counts.sum() == 480
    assert before.counts.tolist() == after.counts.tolist()
    assert before.latitudes == pytest.approx(after.latitudes)
    assert np.abs(latitudes[before.rows] - before.latitudes).max() < 0.0032
