import json

import pytest
from pyproj import Transformer

from core.errors import InputError
from core.incidents.formats.cells import read_cells

RECORDS = [
    {"id": 1, "location": {"latitude": "42.3"}, ":@computed_region_1": "4", "items": [{"kind": "TV"}, {"kind": "Sac"}]},
    {"id": 240000000001.0, "point": {"type": "Point", "coordinates": [-71.1, 42.3]}, "location": None},
]
FEATURE = {"type": "Feature", "properties": {"id": 1}, "geometry": {"type": "Point", "coordinates": [-71.1, 42.3]}}


@pytest.fixture
def cells_of(tmp_path):
    def read(content):
        (tmp_path / "file").write_text(content if isinstance(content, str) else json.dumps(content), "utf-8-sig")
        return read_cells(tmp_path / "file")

    return read


@pytest.mark.parametrize(
    "content",
    [
        RECORDS,
        json.dumps(RECORDS, indent=2),
        {"count": 2, "warnings": [], "incidents": RECORDS},
        {"result": {"fields": [{"id": "id"}], "records": RECORDS}},
        "".join(json.dumps(record) + "\r\n" for record in RECORDS),
    ],
    ids=["array", "indented", "object", "with fields", "lines"],
)
def test_records_are_flattened(cells_of, content):
    assert cells_of(content).to_dict("list") == {
        "id": ["1", "240000000001"],
        "location.latitude": ["42.3", ""],
        "items.kind": ["TV; Sac", ""],
        "point": ["", "POINT (-71.1 42.3)"],
        "location": ["", ""],
    }


def test_a_socrata_download_takes_its_names_from_its_view(cells_of):
    view = {"columns": [{"fieldName": ":sid"}, {"fieldName": "case"}]}
    assert cells_of({"meta": {"view": view}, "data": [["row-1", "C1"]]}).to_dict("list") == {"case": ["C1"]}


@pytest.mark.parametrize(("wkid", "epsg"), [(4326, 4326), (102100, 3857), (102686, 2249), (2249, 2249)])
def test_esri_points_are_placed_by_their_spatial_reference(cells_of, wkid, epsg):
    x, y = Transformer.from_crs(4326, epsg, always_xy=True).transform(-71.1, 42.3)
    geometries = [{"x": x, "y": y}, {"x": "NaN", "y": "NaN"}, None]
    features = [{"attributes": {"when": 1709676000000}, "geometry": geometry} for geometry in geometries]
    cells = cells_of({"spatialReference": {"wkid": wkid}, "fields": [{"name": "when"}], "features": features})
    assert cells.loc[1, ["latitude", "longitude"]].astype(float).tolist() == pytest.approx([42.3, -71.1], abs=1e-6)
    assert (cells["latitude"].tolist()[1:], cells["when"].tolist()) == (["", ""], ["1709676000000"] * 3)


def test_geojson_features_one_to_a_line(cells_of):
    assert cells_of(f"{json.dumps(FEATURE)}\n" * 2).to_numpy().tolist() == [["42.3", "-71.1", "1"]] * 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"features": [{"attributes": {"a": 1}}], "exceededTransferLimit": True}, "incomplete"),
        ({"error": {"code": 499, "message": "Token Required"}}, "ArcGIS error.*Token Required"),
        ({"features": [{"attributes": {"a": 1}, "geometry": {"paths": [[[0, 0], [1, 1]]]}}]}, "lines or areas"),
        ({"incidents": RECORDS, "arrests": RECORDS}, "one list of records"),
        ({"a": 1}, "one list of records"),
        ([[1, 2]], "one list of records"),
        ([{"a": 1}, 2], "one list of records"),
        ([{str(number): 1} for number in range(501)], "500 columns"),
        ([], "empty"),
        ({"fields": [{"name": "a"}], "features": []}, "empty"),
        ('[{"a": 1}, {"a"', "cut short"),
        pytest.param("[" * 100_000, "damaged", id="deep"),
    ],
)
def test_json_without_usable_records_names_the_cause(cells_of, content, message):
    with pytest.raises(InputError, match=message):
        cells_of(content)


def test_names_in_brackets_are_not_json(cells_of):
    assert list(cells_of("[Case],[Date]\n1,2\n")) == ["[Case]", "[Date]"]
