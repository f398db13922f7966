import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pyogrio.raw
import pytest
import shapely

from core.errors import InputError
from core.geography.vector_files import read_features
from tests.core.geography.layer_files import STREETS, geojson

POINT = shapely.Point(-71.1, 42.3).wkb


def write_points(path, name, values, **options):
    shapes = np.array([POINT] * len(values), object)
    pyogrio.raw.write(path, shapes, [values], [name], geometry_type="Point", crs="EPSG:4326", **options)


def shapefile(folder, name, values, encoding, language=0, cpg=None):
    write_points(folder / "a.shp", name, np.array(values, object), encoding=encoding)
    dbf = bytearray((folder / "a.dbf").read_bytes())
    dbf[29] = language
    with zipfile.ZipFile(folder / "a.zip", "w") as archive:
        archive.writestr("a.dbf", bytes(dbf))
        for part in ("a.shp", "a.shx"):
            archive.write(folder / part, part)
        if cpg:
            archive.writestr("a.cpg", cpg)
    return folder / "a.zip"


@pytest.mark.parametrize("language", [0, 0x03, 0x57])
@pytest.mark.parametrize("encoding", ["cp1252", "utf-8"])
@pytest.mark.parametrize(
    ("name", "values"), [("año", ["Sur"]), ("rue", ["Cœur d’été"]), ("rue", ["Main"] * 5_000 + ["É"]), ("a", ["b"])]
)
def test_a_shapefile_without_a_cpg_keeps_its_accents(tmp_path, language, encoding, name, values):
    path = shapefile(tmp_path, name, values, encoding, language)
    assert read_features(path)[0].attributes.to_pydict() == {name: values}


def test_a_code_page_named_in_the_dbf_is_used(tmp_path):
    path = shapefile(tmp_path, "street", ["Тверская"], "cp1251", language=0xC9)
    assert read_features(path)[0].attributes["street"].to_pylist() == ["Тверская"]


@pytest.mark.parametrize("name", ["rue", "año"])
def test_a_wrong_cpg_is_named(tmp_path, name):
    with pytest.raises(InputError, match="encoding"):
        read_features(shapefile(tmp_path, name, ["Église"], "cp1252", cpg="UTF-8"))


def test_a_geopackage_gives_its_times_as_stored(tmp_path):
    stored = ["2024-03-05T21:35:00", "2024-03-05T21:35:00.000Z", "2024-03-05T21:35:00-05:00", None]
    write_points(tmp_path / "a.gpkg", "seen", np.zeros(4, "datetime64[ms]"), layer_options={"SPATIAL_INDEX": "NO"})
    with closing(sqlite3.connect(tmp_path / "a.gpkg")) as db, db:
        db.executemany("UPDATE a SET seen = ? WHERE fid = ?", [(text, fid) for fid, text in enumerate(stored, 1)])
    assert read_features(tmp_path / "a.gpkg")[0].attributes["seen"].to_pylist() == stored


@pytest.mark.parametrize("members", [{"exceededTransferLimit": True}, {"properties": {"exceededTransferLimit": True}}])
def test_a_layer_that_arcgis_cut_short_is_refused(tmp_path, members):
    with pytest.raises(InputError, match="incomplete"):
        read_features(geojson(tmp_path / "a.json", STREETS, members), (1,))


def test_a_whole_arcgis_reply_is_read(tmp_path):
    path = geojson(tmp_path / "a.json", STREETS, {"properties": {"exceededTransferLimit": False}})
    assert read_features(path, (1,))[0].shapes.tolist() == STREETS


def test_an_arcgis_error_is_named(tmp_path):
    (tmp_path / "a.json").write_text('{"error": {"code": 400, "message": "Invalid query", "details": []}}')
    with pytest.raises(InputError, match=r"ArcGIS error.*Invalid query"):
        read_features(tmp_path / "a.json", (1,))
