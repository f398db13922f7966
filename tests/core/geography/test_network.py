import numpy as np
import pytest
import shapely
from shapely.affinity import rotate

from core.errors import InputError
from core.geography.network import BOARDING_M, RIDE_COST, grid_bearing_deg, street_network, with_transit
from tests.core.profiling.towns import HERE, layer, river_town

LONG_STREETS = [
    shapely.LineString(ends)
    for at in range(-930, 931, 310)
    for ends in ([(at, -999), (at, 999)], [(-999, at), (999, at)])
]


def path_m(network, start, end):
    nodes = network.nearest(np.array([start, end], float))[1]
    return network.distances_from(nodes[:1])[0, nodes[1]]


def test_a_river_is_crossed_at_its_bridge():
    assert path_m(street_network(river_town(), HERE), (0, 0), (200, 0)) == pytest.approx(2200, abs=1)


def test_streets_drawn_without_junctions_are_joined_where_they_cross():
    network = street_network(layer("streets", LONG_STREETS), HERE)
    assert path_m(network, (-620, -310), (310, 620)) == pytest.approx(1860, abs=10)


def test_a_street_drawn_twice_is_no_longer():
    line = shapely.LineString([(0, 0), (400, 0)])
    assert path_m(street_network(layer("streets", [line, line]), HERE), (0, 0), (400, 0)) == pytest.approx(400, abs=1)


def test_a_ride_is_taken_only_between_stations():
    stations = [shapely.Point(-800, 0), shapely.Point(800, 0)]
    transit = layer("transit", [shapely.LineString([(-800, 0), (800, 0)]), *stations])
    network, ride_m = with_transit(street_network(river_town(), HERE), transit, HERE), 1600 * RIDE_COST + 2 * BOARDING_M
    assert path_m(network, (-800, 0), (800, 0)) == pytest.approx(ride_m, abs=1)
    assert path_m(network, (-800, 0), (400, 0)) == pytest.approx(ride_m + 400, abs=1)


def test_the_grid_bearing_is_clockwise_from_north():
    turned = layer("streets", [rotate(line, -25, origin=(0, 0)) for line in LONG_STREETS])
    assert grid_bearing_deg(turned, HERE, np.zeros((1, 2))) == pytest.approx(25, abs=0.1)


def test_a_layer_without_lines_is_refused():
    with pytest.raises(InputError, match="no lines"):
        street_network(layer("streets", [shapely.Point(0, 0)]), HERE)
