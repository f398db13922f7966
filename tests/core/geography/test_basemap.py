import numpy as np
import pytest
import shapely
from PIL import ImageColor

from core.geography.basemap import DARK, LIGHT, draw_basemap
from core.geography.bounds import Bounds
from core.geography.layers import Layer
from core.geography.mercator import Frame

FRAME = Frame.fit(Bounds(41.995, -71.005, 42.005, -70.995), 300, 300)
STREET = shapely.LineString([(-71.004, 42.003), (-70.996, 42.003)])


def colour_at(image, latitude, longitude, frame=FRAME):
    return "#{:02x}{:02x}{:02x}".format(*image.getpixel(tuple(map(int, frame.pixels(latitude, longitude)))))


@pytest.mark.parametrize("palette", [LIGHT, DARK])
def test_shapes_are_drawn_where_they_lie_and_an_island_stays_dry(palette):
    lake = shapely.box(-71.003, 41.997, -70.997, 42.001) - shapely.box(-71.001, 41.998, -70.999, 42.0)
    layers = {"water": Layer.build("water", [lake]), "streets": Layer.build("streets", [STREET])}
    image = draw_basemap(layers, FRAME, dark=palette is DARK)
    assert colour_at(image, 41.999, -71.002) == palette.water
    assert colour_at(image, 41.999, -71.0) == palette.land
    assert colour_at(image, 42.003, -71.0) == palette.street


def test_a_name_is_written_along_its_street():
    image = draw_basemap({"streets": Layer.build("streets", [STREET], ["Elm Street"])}, FRAME)
    rows, columns = np.nonzero(np.abs(np.asarray(image, int) - ImageColor.getrgb(LIGHT.words)).sum(axis=2) < 60)
    assert (columns.mean(), rows.mean()) == pytest.approx(FRAME.pixels(42.003, -71.0), abs=8)
    assert np.ptp(columns) > 4 * np.ptp(rows)


def test_places_stand_in_only_where_there_are_no_streets():
    places = np.array([41.998, np.nan]), np.array([-71.0, np.nan])
    assert colour_at(draw_basemap({}, FRAME, places=places), 41.998, -71.0) == LIGHT.place
    streets = {"streets": Layer.build("streets", [STREET])}
    assert colour_at(draw_basemap(streets, FRAME, places=places), 41.998, -71.0) == LIGHT.land


def test_layers_on_both_sides_of_the_antimeridian_are_drawn():
    frame = Frame.fit(Bounds(-16.81, 179.99, -16.79, 180.01), 200, 200)
    ponds = [shapely.Point(longitude, -16.8).buffer(0.002) for longitude in (179.995, -179.995)]
    image = draw_basemap({"water": Layer.build("water", ponds)}, frame)
    colours = [colour_at(image, -16.8, longitude, frame) for longitude in (179.995, 180, -179.995)]
    assert colours == [LIGHT.water, LIGHT.land, LIGHT.water]
