"""Small map layers, written in each form that can be read."""

import json
import zipfile

import numpy as np
import pyogrio
import shapely
from pyproj import Transformer

STREETS = [
    shapely.LineString([(-71.10, 42.37), (-71.09, 42.37)]),
    shapely.LineString([(-71.09, 42.37), (-71.09, 42.38), (-71.085, 42.385)]),
]
BLOCKS = [shapely.box(-71.10, 42.37, -71.09, 42.38), shapely.box(-71.09, 42.37, -71.08, 42.38)]


def projected(shapes, crs):
    return shapely.transform(shapes, Transformer.from_crs(4326, crs, always_xy=True).transform, interleaved=False)


def geojson(path, shapes, members=None, **columns):
    features = [
        {
            "type": "Feature",
            "geometry": shape and shapely.geometry.mapping(shape),
            "properties": {name: values[row] for name, values in columns.items()},
        }
        for row, shape in enumerate(shapes)
    ]
    path.write_text(json.dumps({"type": "FeatureCollection", "features": features, **(members or {})}))
    return path


def with_gdal(path, shapes, crs="EPSG:4326", layer=None, **columns):
    values = [np.array(column, object if isinstance(column[0], str) else None) for column in columns.values()]
    shape_type = shapes[0].geom_type + " Z" * shapes[0].has_z
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), values, list(columns), layer=layer, geometry_type=shape_type, crs=crs
    )
    return path


def zipped_shapefile(path, shapes, crs="EPSG:4326", without=(), **columns):
    folder = path.with_suffix("")
    folder.mkdir()
    with_gdal(folder / "Layer.shp", shapes, crs, **columns)
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for part in folder.iterdir():
            if part.suffix not in without:
                archive.write(part, f"export/{part.name}")
    return path
