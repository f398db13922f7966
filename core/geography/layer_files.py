"""From a GIS file to a map layer: the right shapes, in degrees, with their names and values."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError

from core.errors import Answer, InputError
from core.geography.crs import find_crs
from core.geography.layers import Layer, LayerKind
from core.geography.vector_files import SHAPE_WORDS, FeatureTable, read_features
from core.limits import Limit

SHAPES = Limit(1_000_000, "shapes in a layer", "clip it to your area")
VERTICES = Limit(10_000_000, "vertices in a layer", "clip it to your area or simplify it")
DIMENSIONS: dict[LayerKind, tuple[int, ...]] = {
    "streets": (1,),
    "transit": (0, 1),
    "population": (2,),
    "water": (1, 2),
    "parks": (2,),
    "districts": (2,),
}
MAJOR_SHARE_OF_LENGTH = 0.2

_NAME_COLUMN = re.compile(r"name|nom|label|street|station|^line$|route|district|sector|beat|precinct|division|ward")
_RESIDENTS_COLUMN = re.compile(r"(tot(al)?_?)?(pop(ulation)?|residents|inhabitants)(_?(tot(al)?|\d+))?")
_MAJOR_ROAD = r"(?:motorway|trunk|primary|secondary)(?:_link)?"
_NOT_A_STREET = ("proposed", "construction", "abandoned", "razed", "platform", "corridor", "raceway", "elevator")


def read_layer(
    path: Path | str, kind: LayerKind, field: str | None = None, crs: str | None = None, table: str | None = None
) -> Layer:
    """Read GeoJSON, a GeoPackage, a zipped shapefile or, for streets, an OpenStreetMap extract.

    `field` is the column of residents in a population layer and of names in any other. `crs` overrides the
    file's coordinate system, and `table` chooses among a file's layers.
    """
    tables = read_features(Path(path), DIMENSIONS[kind], table)
    return Layer.joined([_layer(features, kind, field, crs) for features in tables])


def _layer(features: FeatureTable, kind: LayerKind, field: str | None, crs: str | None) -> Layer:
    if features.is_openstreetmap and kind != "streets":
        raise InputError("An OpenStreetMap extract gives streets only; add it as a street layer.")
    SHAPES.check(len(features.shapes))
    VERTICES.check(shapely.get_num_coordinates(features.shapes).sum())
    plain = [name for name in features.attributes.schema if not pa.types.is_nested(name.type)]
    columns = features.attributes.select([column.name for column in plain]).to_pandas()
    columns = columns.reindex(range(len(features.shapes)))
    if field and field.lower() not in map(str.lower, columns):
        raise InputError(f'The layer has no column "{field}"; choose one of {", ".join(columns.columns[:30])}.')
    field = next((name for name in columns if field and name.lower() == field.lower()), None)

    shapes = _usable(features.shapes, kind)
    kept = ~shapely.is_missing(shapes)
    if features.is_openstreetmap:
        kept &= ~columns["highway"].isin(_NOT_A_STREET).to_numpy()
    if not kept.any():
        wanted = " or ".join(SHAPE_WORDS[dimension] for dimension in DIMENSIONS[kind])
        raise InputError(f"A layer of {kind} needs {wanted}, and this file has none; check the file and its kind.")
    shapes, columns = _in_degrees(shapes[kept], find_crs(crs).to_wkt() if crs else features.crs), columns[kept]
    if kind == "population":
        residents = _residents(columns, field)
        counted = residents >= 0  # A blank or a negative code is unknown ground, not empty ground.
        return Layer.build(kind, shapes[counted], values=residents[counted])
    names = _names(columns, field, kind)
    return Layer.build(kind, shapes, names, _importance(columns, shapes, names) if kind == "streets" else None)


def _usable(shapes: np.ndarray, kind: LayerKind) -> np.ndarray:
    """Flat, valid shapes of the kind's dimensions; None in place of the rest."""
    shapes = shapely.force_2d(shapes)
    coordinates, owners = shapely.get_coordinates(shapes, return_index=True)
    shapes[owners[~np.isfinite(coordinates).all(axis=1)]] = None
    broken = ~shapely.is_valid(shapes) & ~shapely.is_missing(shapes)
    shapes[broken] = shapely.make_valid(shapes[broken], method="structure", keep_collapsed=False)
    for row in np.flatnonzero(shapely.get_type_id(shapes) == shapely.GeometryType.GEOMETRYCOLLECTION):
        parts = shapely.get_parts(shapes[row])
        shapes[row] = shapely.union_all(parts[shapely.get_dimensions(parts) == shapely.get_dimensions(shapes[row])])
    shapes[shapely.is_empty(shapes) | ~np.isin(shapely.get_dimensions(shapes), DIMENSIONS[kind])] = None
    return shapes


def _in_degrees(shapes: np.ndarray, crs: str | None) -> np.ndarray:
    if crs is None:
        raise InputError("The layer does not say how its coordinates are measured", Answer.LAYER_CRS)
    try:
        to_degrees = Transformer.from_crs(crs, 4326, always_xy=True)
    except ProjError as error:
        raise InputError("The layer's coordinate system is not a known one", Answer.LAYER_CRS) from error
    shapes = shapely.transform(shapes, to_degrees.transform, interleaved=False)
    if not (np.abs(shapely.get_coordinates(shapes)) <= (360, 90)).all():
        raise InputError("The layer's coordinates do not fit the system that it names", Answer.LAYER_CRS)
    return shapes


def _residents(columns: pd.DataFrame, field: str | None) -> np.ndarray:
    likely = [field] if field else [name for name in columns if _RESIDENTS_COLUMN.fullmatch(name.lower())]
    if len(likely) != 1:
        choices = ", ".join(likely or columns.columns[:30])
        raise InputError(f"It is not clear which column counts residents ({choices})", Answer.LAYER_FIELD)
    text = columns[likely[0]].astype("str").str.strip()
    grouped = text.str.fullmatch(r"\d{1,3}(?:[, ]\d{3})+").fillna(False)
    residents = pd.to_numeric(text.mask(grouped, text.str.replace(r"[, ]", "", regex=True)), errors="coerce")
    residents = residents.where(np.isfinite(residents))
    if not (residents > 0).any():
        raise InputError(f'The column "{likely[0]}" holds no count of residents', Answer.LAYER_FIELD)
    return residents.to_numpy(float)


def _names(columns: pd.DataFrame, field: str | None, kind: LayerKind) -> np.ndarray:
    """From the column called `name`, else from the fullest one that sounds like a name."""
    likely = [field] if field else [name for name in columns if name.lower() == "name"]
    likely = likely or [name for name in columns if _NAME_COLUMN.search(name.lower()) and name[-2:].lower() != "id"]
    choices = [columns[name].astype("str").fillna("").str.strip() for name in likely]
    if not choices:
        return np.full(len(columns), "", object)
    names = max(choices, key=lambda choice: (choice.str.count(r"[^\W\d]").sum(), choice.str.len().sum()))
    return (names.str.title() if kind != "districts" and names.str.upper().equals(names) else names).to_numpy(object)


def _importance(columns: pd.DataFrame, shapes: np.ndarray, names: np.ndarray) -> np.ndarray:
    """Major roads by OpenStreetMap's classes where the layer has them; otherwise the longest named streets."""
    for name in {"highway", "fclass"}.intersection(columns):
        if (major := columns[name].astype("str").str.fullmatch(_MAJOR_ROAD).fillna(False)).any():
            return major.to_numpy(float)
    lengths = pd.Series(shapely.length(shapes))
    by_street = lengths.groupby(names).sum().drop("", errors="ignore").sort_values(ascending=False)
    return (
        pd.Series(names)
        .isin(by_street.index[by_street.cumsum() <= MAJOR_SHARE_OF_LENGTH * lengths.sum()])
        .to_numpy(float)
    )
