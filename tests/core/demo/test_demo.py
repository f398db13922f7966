import networkx as nx
import numpy as np
import pandas as pd
import pytest
import shapely

from core.demo.city import PROJECTION
from core.demo.demo import demo


@pytest.fixture(scope="module")
def city():
    return demo()


def crimes_of(city, story):
    return city.incidents.table.iloc[city.incidents.rows_of(city.story(story).incident_ids)]


def metres(latitudes, longitudes):
    x_m, y_m = PROJECTION.to_metres(latitudes, longitudes)
    return x_m + 1j * y_m


def test_a_seed_always_gives_the_same_city_and_another_seed_another(city):
    again, other = demo.__wrapped__(), demo.__wrapped__(7)
    assert again.incidents.fingerprint == city.incidents.fingerprint != other.incidents.fingerprint
    assert again.layers["streets"].fingerprint == city.layers["streets"].fingerprint


def test_the_streets_form_one_named_network_on_several_grids(city):
    streets = city.layers["streets"]
    starts, ends = (shapely.get_coordinates(shapely.get_point(streets.shapes, end)) for end in (0, -1))
    network = nx.Graph(zip(map(tuple, starts), map(tuple, ends), strict=True))
    assert len(max(nx.connected_components(network), key=len)) > 0.995 * len(network)
    assert all(streets.names)
    steps = (metres(*ends.T[::-1]) - metres(*starts.T[::-1]))[streets.values == 0]
    shares = np.histogram(np.degrees(np.angle(steps)) % 90, bins=9, range=(0, 90))[0] / len(steps)
    assert (shares > 0.05).sum() >= 3


def test_only_main_roads_bridge_the_river(city):
    streets = city.layers["streets"]
    bridges = shapely.intersects(streets.shapes, city.layers["water"].shapes[0])
    assert 4 <= bridges.sum() <= 8
    assert streets.values[bridges].all()


def test_crimes_happen_in_their_own_district_and_never_in_water_or_parks(city):
    table = city.incidents.table
    points = shapely.points(table["longitude"], table["latitude"])
    for kind in ("water", "parks"):
        assert city.layers[kind].index.query(points, predicate="within").shape[1] <= 2  # Rounding, at a boundary.
    crime, district = city.layers["districts"].index.query(points, predicate="within")
    assert (city.layers["districts"].names[district] == table["district"].to_numpy()[crime]).sum() > 0.999 * len(table)


def test_population_is_uneven(city):
    population = city.layers["population"]
    density = (population.values / shapely.area(population.shapes))[population.values > 0]
    assert np.quantile(density, 0.9) > 4 * np.quantile(density, 0.1)


def test_labels_agree_with_the_known_series_and_some_are_active(city):
    table = city.incidents.table
    assert (len(table), len(city.series), len(city.homes)) == (5000, 50, 50)
    assert table["incident_id"].is_unique
    assert (table["occurred_from"] <= table["occurred_to"]).all()
    labelled = table.groupby("series")["incident_id"].agg(tuple).to_dict()
    assert labelled == {series.label: series.incident_ids for series in city.series}
    last = table.groupby("series")["occurred_from"].max()
    assert (last > table["occurred_from"].max() - pd.Timedelta(days=14)).sum() >= 5


def test_two_runs_change_their_way_in_across_a_gap(city):
    crimes = crimes_of(city, "two_runs")
    gaps = crimes["occurred_from"].diff().dt.days.to_numpy()
    second = np.nanargmax(gaps)
    assert gaps[second] > 2 * np.nanmedian(gaps)
    assert crimes["mo:entry_point"].iloc[:second].mode()[0] != crimes["mo:entry_point"].iloc[second:].mode()[0]


def test_the_spree_is_in_one_building(city):
    assert crimes_of(city, "building_spree")["address"].nunique() == 1


def test_the_subway_rider_offends_along_the_line(city):
    crimes = crimes_of(city, "subway")
    places = metres(crimes["latitude"], crimes["longitude"])
    assert places.real.std() > 3 * places.imag.std()


def test_home_and_work_each_have_crimes_around_them(city):
    crimes = crimes_of(city, "home_and_work")
    anchors = metres(*np.transpose(city.story("home_and_work").anchors))
    near = np.abs(metres(crimes["latitude"], crimes["longitude"])[:, None] - anchors) < 1000
    assert near.any(axis=1).all()
    assert near.sum(axis=0).min() >= 6
