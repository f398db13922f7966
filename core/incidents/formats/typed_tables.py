"""Parquet files, point layers and DataFrames, as the same text that a CSV of them would hold."""

import json
from contextlib import suppress
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely
from pyproj import Transformer
from pyproj.exceptions import ProjError

from core import limits
from core.errors import Answer, InputError
from core.geography.vector_files import check_shape, read_features


def parquet_table(path: Path) -> pa.Table:
    """A Parquet file. Its size is checked as it stays compressed, then as dictionaries, before it is spelled out."""
    metadata = pq.read_metadata(path)
    check_shape(metadata.num_rows, metadata.num_columns)
    limits.UNPACKED_MB.check(sum(metadata.row_group(i).total_byte_size for i in range(metadata.num_row_groups)) / 1e6)
    leaves = [metadata.schema.column(i) for i in range(metadata.num_columns)]
    chunks = (metadata.row_group(i).column(j) for i in range(metadata.num_row_groups) for j in range(len(leaves)))
    limits.CELLS.check(sum(chunk.num_values for chunk in chunks))
    table = pq.ParquetFile(path, read_dictionary=[leaf.path for leaf in leaves]).read()
    limits.UNPACKED_MB.check(sum(_spelled_out_bytes(chunk) for column in table for chunk in column.chunks) / 1e6)
    geo = json.loads((table.schema.metadata or {}).get(b"geo", "{}"))
    if (name := geo.get("primary_column")) in table.column_names:
        shapes = shapely.from_wkb(table[name].cast(pa.binary()).to_numpy(), on_invalid="ignore")
        crs = geo["columns"][name].get("crs", "EPSG:4326")
        return with_points(table.drop_columns(name), shapes, crs and json.dumps(crs).strip('"'))
    return _as_text(table)


def layer_table(path: Path) -> pa.Table:
    """A GeoPackage or zipped shapefile of points."""
    layer = read_features(path)[0]
    return with_points(layer.attributes, layer.shapes, layer.crs)


def frame_table(frame: pd.DataFrame) -> pa.Table:
    """A DataFrame. An index that has a name is one of its columns."""
    frame = frame.reset_index(allow_duplicates=True) if any(frame.index.names) else frame
    check_shape(*frame.shape)
    columns = []
    for _, column in frame.items():
        try:
            columns.append(pa.array(column.astype(object) if column.dtype.kind == "O" else column, from_pandas=True))
        except (pa.ArrowException, OverflowError):  # mixed types, or shapes
            columns.append(pa.array(column.astype("str")))
    return _as_text(pa.table(columns, [str(name) for name in frame.columns]))


def _spelled_out_bytes(values: pa.Array) -> int:
    if isinstance(values, pa.ListArray | pa.LargeListArray):
        return _spelled_out_bytes(values.values)
    if isinstance(values, pa.DictionaryArray) and not pa.types.is_primitive(values.dictionary.type):
        return pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0
    return values.nbytes


def with_points(attributes: pa.Table, shapes: np.ndarray, crs: str | None) -> pa.Table:
    """The geometry becomes the coordinates, ahead of any attributes of the same name."""
    if (shapely.get_dimensions(shapes) > 0).any():
        raise InputError("This layer holds lines or areas, not incident points", Answer.POINTS)
    coordinates, owners = shapely.get_coordinates(shapes, return_index=True)
    if not len(owners):
        return _as_text(attributes)
    points = np.full((len(shapes), 2), np.nan)
    points[owners[::-1]] = coordinates[::-1]
    east, north = points.T
    # Points whose system is unknown or misstated stay as they are, and the analyst is asked for it.
    with suppress(ProjError):
        degrees = Transformer.from_crs(crs, 4326, always_xy=True).transform(east, north)
        east, north = degrees if np.isfinite(degrees).any() else (east, north)
    columns = [pa.array(axis, from_pandas=True) for axis in (north, east)]
    return _as_text(pa.table([*columns, *attributes.columns], ["latitude", "longitude", *attributes.column_names]))


def _as_text(table: pa.Table) -> pa.Table:
    return pa.table([_text(column) for column in table.columns], table.column_names)


def _text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    text, kind = pa.large_string(), column.type
    values = kind.value_type if pa.types.is_dictionary(kind) else kind
    if isinstance(kind, pa.ListType | pa.LargeListType) and not pa.types.is_nested(kind.value_type):
        return pc.binary_join(column.cast(pa.large_list(text)), pa.scalar("; ", text))
    if pa.types.is_nested(values) or "binary" in str(values):
        return pa.chunked_array([pa.nulls(len(column), text)])
    if pa.types.is_timestamp(kind):  # Rounded in UTC, where no hour happens twice.
        column = pc.round_temporal(column.cast(pa.timestamp(kind.unit)), unit="second").cast(pa.timestamp("s", kind.tz))
    if pa.types.is_floating(kind):  # One blank makes floats of long case numbers, which Arrow would write as 2.1e+11.
        with suppress(pa.ArrowInvalid):
            column = column.cast(pa.int64())
    return column.cast(text)
