import base64
import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pytest
import shapely

from core import limits
from core.errors import InputError
from core.geography import layer_files
from core.geography.layer_files import read_layer
from tests.core.geography.layer_files import BLOCKS, STREETS, geojson, projected, with_gdal, zipped_shapefile

NAMES = ["Rue de l'Église", "<b>大通り</b>"]
UTM = "EPSG:26919"
EXTRACT = """<?xml version="1.0" encoding="UTF-8"?>
<osm version="0.6" generator="test">
  <node id="1" lat="42.37" lon="-71.10"/><node id="2" lat="42.37" lon="-71.09"/><node id="3" lat="42.38" lon="-71.09"/>
  <way id="1"><nd ref="1"/><nd ref="2"/><tag k="highway" v="primary"/><tag k="name" v="High Street"/></way>
  <way id="2"><nd ref="2"/><nd ref="3"/><tag k="highway" v="residential"/></way>
  <way id="3"><nd ref="1"/><nd ref="3"/><tag k="waterway" v="stream"/></way>
  <way id="4"><nd ref="3"/><nd ref="1"/><tag k="highway" v="proposed"/></way>
</osm>"""
SAME_EXTRACT_AS_PBF = base64.b64decode(
    "AAAADQoJT1NNSGVhZGVyGDsQLxo3eJxT4vMvzg1OzkjNTdQNM9AzU+JySc0rTvXLT0ktbmIUyMlMyi/OzSzN1TfSMzLWMwQAX2cOkwAA"
    "AAsKB09TTURhdGEYRxBFGkN4nONi4WLgYhCyFbLmYmZiYtKS5GJmYGAQAhFSIEIJRGgxMzEwOHEemNE5hZnhwCweL87//9qXsQJZDEEg"
    "eQDudAsOAAAADAoHT1NNRGF0YRiVARDAARqPAXicXcuxDoIwFIXh3tta6mUxnUgnwuRzODnrEzThRmoskNKE8PYWN1zPd356kKBqCK9h"
    "9Rup0Uemak4h+rRRfS97+8yJOZdbnXgJPY85+A+Z1WdOe6SXcvCRzJymeVq4t2/nDFgEdChVR0ZcRCNacT3dENE1Bi2AA30UtYu0UDkw"
    "f40qon7N+ShafgG4/yDN"
)


def same_place(layer, shapes):
    return np.allclose(shapely.get_coordinates(layer.shapes), shapely.get_coordinates(shapes), rtol=0, atol=1e-7)


@pytest.mark.parametrize(
    "write",
    [
        lambda folder: geojson(folder / "a.json", STREETS, NAME=NAMES),
        lambda folder: geojson(
            folder / "a.geojson",
            projected(STREETS, UTM),
            {"crs": {"type": "name", "properties": {"name": "urn:ogc:def:crs:EPSG::26919"}}},
            NAME=NAMES,
        ),
        lambda folder: with_gdal(folder / "a.gpkg", projected(STREETS, UTM), UTM, NAME=NAMES),
        lambda folder: zipped_shapefile(folder / "a.zip", projected(STREETS, UTM), UTM, NAME=NAMES),
        lambda folder: with_gdal(folder / "a.gpkg", shapely.force_3d(STREETS), NAME=NAMES).rename(folder / "b!.dat"),
    ],
)
def test_every_form_gives_the_same_streets(tmp_path, write):
    layer = read_layer(write(tmp_path), "streets")
    assert same_place(layer, STREETS)
    assert layer.names.tolist() == NAMES


@pytest.mark.parametrize("content", [EXTRACT.encode(), SAME_EXTRACT_AS_PBF], ids=["xml", "pbf"])
def test_an_openstreetmap_extract_gives_its_built_roads(tmp_path, content):
    (tmp_path / "map.osm").write_bytes(content)
    layer = read_layer(tmp_path / "map.osm", "streets")
    assert (layer.names.tolist(), layer.values.tolist()) == (["High Street", ""], [1, 0])
    assert np.allclose(shapely.get_coordinates(layer.shapes[0]), shapely.get_coordinates(STREETS[0]))


@pytest.mark.parametrize(
    "write",
    [
        lambda folder, shapes: zipped_shapefile(folder / "a.zip", shapes, UTM, without=[".prj"], NAME=NAMES),
        lambda folder, shapes: geojson(folder / "a.geojson", shapes),
        lambda folder, shapes: with_gdal(folder / "a.gpkg", shapes, None, NAME=NAMES),
    ],
)
@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_coordinate_system_is_asked_for_and_never_guessed(tmp_path, write):
    path = write(tmp_path, projected(STREETS, UTM))
    with pytest.raises(InputError, match="give its coordinate system"):
        read_layer(path, "streets")
    assert same_place(read_layer(path, "streets", crs=UTM), STREETS)


def test_a_link_to_a_coordinate_system_is_not_followed(tmp_path):
    (tmp_path / "system.txt").write_text(UTM)
    link = {"crs": {"type": "link", "properties": {"href": (tmp_path / "system.txt").as_uri()}}}
    with pytest.raises(InputError, match="does not say"):
        read_layer(geojson(tmp_path / "a.geojson", projected(STREETS, UTM), link), "streets")


def test_a_file_that_points_at_another_file_is_refused(tmp_path):
    other = geojson(tmp_path / "other.geojson", STREETS)
    layer = f'<OGRVRTLayer name="other"><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>'
    pointer = f"<OGRVRTDataSource>{layer}</OGRVRTDataSource>"
    (tmp_path / "a.gpkg").write_text(pointer)
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        for suffix in ("shp", "shx", "dbf"):
            archive.writestr(f"a.{suffix}", pointer)
    for name in ("a.gpkg", "a.zip"):
        with pytest.raises(InputError, match="not a map layer"):
            read_layer(tmp_path / name, "streets")


def test_a_geopackage_view_is_not_run(tmp_path):
    path = with_gdal(tmp_path / "a.gpkg", STREETS, layer="roads", NAME=NAMES)
    with closing(sqlite3.connect(path)) as db:
        db.executescript("ALTER TABLE roads RENAME TO hidden; CREATE VIEW roads AS SELECT * FROM hidden;")
    with pytest.raises(InputError):
        read_layer(path, "streets")


def test_a_geopackage_of_several_layers_gives_the_one_that_fits_or_asks(tmp_path):
    path = with_gdal(tmp_path / "a.gpkg", STREETS, layer="roads", NAME=NAMES)
    with_gdal(path, BLOCKS, layer="blocks", POP=[5, 7])
    with_gdal(path, [shapely.Point(-71.1, 42.37)], layer="stops", STATION=["CENTRAL"])
    assert read_layer(path, "population").values.tolist() == [5, 7]
    assert read_layer(path, "transit").names.tolist() == [*NAMES, "Central"]
    with_gdal(path, STREETS[:1], layer="rail", NAME=["Red"])
    with pytest.raises(InputError, match="roads, rail"):
        read_layer(path, "streets")
    assert read_layer(path, "streets", table="Roads").names.tolist() == NAMES


def test_the_column_of_residents_is_asked_for_when_several_could_be_meant(tmp_path):
    path = geojson(tmp_path / "a.geojson", BLOCKS, POP2010=[1, 2], POP2020=["1,200", 30], POP_DENSITY=[9, 9])
    with pytest.raises(InputError, match=r"\(POP2010, POP2020\);"):
        read_layer(path, "population")
    assert read_layer(path, "population", "pop2020").values.tolist() == [1200, 30]


@pytest.mark.parametrize("unknown", [None, -999, "n/a"])
def test_a_block_with_no_count_is_unknown_rather_than_empty(tmp_path, unknown):
    layer = read_layer(geojson(tmp_path / "a.geojson", BLOCKS, population=[12, unknown]), "population")
    assert same_place(layer, BLOCKS[:1])


def test_missing_and_other_shapes_are_left_out_and_crossed_ones_mended(tmp_path):
    bow_tie = shapely.Polygon([(0, 0), (2, 2), (2, 0), (0, 2)])
    layer = read_layer(geojson(tmp_path / "a.geojson", [None, shapely.Point(1, 1), bow_tie]), "parks")
    assert shapely.area(layer.shapes).tolist() == [2]


def test_the_wrong_kind_of_shape_is_named(tmp_path):
    with pytest.raises(InputError, match="needs lines"):
        read_layer(geojson(tmp_path / "a.geojson", BLOCKS), "streets")


@pytest.mark.parametrize(
    "content",
    [
        b"",
        b"id,name\n1,a",
        b'{"type": "FeatureCollection", "features": [',
        b'{"a": 1}',
        b"PK\x03\x04cut",
        b"SQLite format 3\0cut",
    ],
)
def test_a_damaged_file_gets_a_sentence(tmp_path, content):
    (tmp_path / "layer").write_bytes(content)
    with pytest.raises(InputError, match="damaged"):
        read_layer(tmp_path / "layer", "streets")


def test_a_shapefile_without_its_parts_says_which_is_missing(tmp_path):
    with pytest.raises(InputError, match=r"no \.dbf"):
        read_layer(zipped_shapefile(tmp_path / "a.zip", STREETS, without=[".dbf"], NAME=NAMES), "streets")


@pytest.mark.parametrize(
    ("module", "name"), [(limits, "UNPACKED_MB"), (layer_files, "SHAPES"), (layer_files, "VERTICES")]
)
def test_a_layer_past_a_limit_is_refused(tmp_path, monkeypatch, module, name):
    monkeypatch.setattr(module, name, getattr(module, name)._replace(most=0))
    with pytest.raises(InputError, match="over the limit"):
        read_layer(zipped_shapefile(tmp_path / "a.zip", STREETS, NAME=NAMES), "streets")
