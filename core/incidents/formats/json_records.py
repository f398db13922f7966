"""The records in a JSON file: GeoJSON, Esri JSON, or plain objects as open-data portals give them."""

from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely

from core import limits
from core.errors import InputError
from core.geography.vector_files import check_shape, geojson_features, json_text, read_json
from core.incidents.formats.typed_tables import with_points

_NO_RECORDS = "The JSON does not hold one list of records; export the incidents alone, or as CSV."
_RECORD_LISTS = ("features", "records", "results", "rows", "data", "items", "value")
_LAST_EPSG_CODE = 32_767


def json_table(path: Path) -> pa.Table:
    document = read_json(path)
    try:
        return _table(document)
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, OverflowError, RecursionError) as error:
        raise InputError(_NO_RECORDS) from error


def _table(document: Any) -> pa.Table:
    if not (records := _records(document)):
        return pa.table({})
    if records[0].get("type") == "Feature":
        layer = geojson_features(document if "type" in document else records)
        return with_points(layer.attributes, layer.shapes, layer.crs)
    if "attributes" in records[0] and records[0].keys() <= {"attributes", "geometry", "centroid"}:
        return _esri_table(records, document.get("spatialReference") if isinstance(document, dict) else None)
    return _flat_table(records)


def _records(document: Any) -> list[Any]:
    if isinstance(document, list):
        return document
    if document.get("type") == "Feature":
        return [document]
    if isinstance(meta := document.get("meta"), dict) and "view" in meta:  # Socrata's download names its columns once.
        names = [column["fieldName"] for column in meta["view"]["columns"]]
        return [dict(zip(names, row, strict=True)) for row in document["data"]]
    lists = list(_lists(document))
    # Beside the records, a reply may list its fields or its links.
    found = [items for name, items in lists if name in _RECORD_LISTS] or [items for _, items in lists if items]
    if len(found) != 1:
        raise InputError(_NO_RECORDS)
    return found[0]


def _lists(member: dict[str, Any]) -> Iterator[tuple[str, list[Any]]]:
    """The lists of objects within an object, at any depth."""
    for name, value in member.items():
        if isinstance(value, dict):
            yield from _lists(value)
        elif isinstance(value, list) and all(isinstance(item, dict) for item in value):
            yield name, value


def _esri_table(features: list[dict[str, Any]], system: dict[str, Any] | None) -> pa.Table:
    geometries = [feature.get("geometry") or {} for feature in features]
    system = system or next(filter(None, (geometry.get("spatialReference") for geometry in geometries)), {})
    code = int(system.get("latestWkid") or system.get("wkid") or 0)
    crs = f"{'ESRI' if code > _LAST_EPSG_CODE else 'EPSG'}:{code}" if code else None
    shapes = np.array([_esri_shape(geometry) for geometry in geometries], object)
    return with_points(_flat_table([feature["attributes"] for feature in features]), shapes, crs)


def _esri_shape(geometry: dict[str, Any]) -> shapely.Geometry | None:
    if "paths" in geometry or "rings" in geometry:
        return shapely.LineString()  # Enough for the layer to be refused as not of points.
    point = np.array((geometry.get("points") or [[geometry.get("x"), geometry.get("y")]])[0][:2], float)
    return shapely.Point(point) if np.isfinite(point).all() else None


def _flat_table(records: list[dict[str, Any]]) -> pa.Table:
    """A record may leave out any field. The values of a list share one cell."""
    limits.ROWS.check(len(records))
    columns: dict[str, list[str | None]] = {}
    for row, record in enumerate(records):
        cells = defaultdict(list)
        for field, value in record.items():
            # Socrata's own bookkeeping, such as ":@computed_region_1", is no part of the record.
            for name, text in () if field.startswith(":") else _leaves(field, value):
                cells[name].append(text)
        for name, texts in cells.items():
            if name not in columns:
                check_shape(len(records), len(columns) + 1)
                columns[name] = [None] * len(records)
            columns[name][row] = "; ".join(filter(None, texts))
    return pa.table({name: pa.array(texts, pa.large_string()) for name, texts in columns.items()})


def _leaves(name: str, value: Any) -> Iterator[tuple[str, str | None]]:
    if isinstance(value, list):
        for item in value:
            yield from _leaves(name, item)
    elif not isinstance(value, dict):
        yield name, json_text(value)
    elif value.get("type") == "Point" and isinstance(value.get("coordinates"), list):
        yield name, f"POINT ({json_text(value['coordinates'][:2])})"
    else:
        for field, inner in value.items():
            yield from _leaves(f"{name[:200]}.{field}", inner)
