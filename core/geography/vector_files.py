"""The shapes and attributes in a GIS file.

GDAL follows links in some formats, to other files and to the web. So it only ever sees a private copy of a
format that has none, recognised by its content, and GeoJSON does not go through it at all.
"""

import json
import re
import shutil
import sqlite3
import sys
import warnings
import zlib
from collections.abc import Collection
from contextlib import closing
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import Any
from zipfile import BadZipFile, ZipFile

import chardet
import numpy as np
import pyarrow as pa
import shapely

from core import limits
from core.errors import Answer, InputError

SHAPE_WORDS = ("points", "lines", "areas")
_DAMAGED = "The file is damaged or is not a map layer; save it again as GeoJSON, a GeoPackage or a zipped shapefile."
_MISENCODED = "The layer's text is not in the encoding that it states; save it again in UTF-8."
_SHAPEFILE_MAGIC = b"\x00\x00\x27\x0a"
_OSM_OPENING = re.compile(rb"(\xef\xbb\xbf)?\s*(<\?xml[^>]*>\s*)?<osm\b[^>]*>")
_GDAL_SNIFFS_BYTES = 65_536
_NOT_SPACE = re.compile(r"\S")
# Programs write these language codes in a .dbf whatever its encoding: none, Windows Western and "ANSI".
_DEFAULT_LANGUAGES = (b"\x00", b"\x03", b"\x57")


@dataclass(frozen=True, eq=False)
class FeatureTable:
    """One table of a file. A shape is None where it is missing; `crs` is None where the file names none."""

    shapes: np.ndarray
    attributes: pa.Table
    crs: str | None
    is_openstreetmap: bool = False


@dataclass(frozen=True)
class _Source:
    name: str
    path: Path
    table: str
    dimension: int | None


def read_features(path: Path, dimensions: Collection[int] = (0,), table: str | None = None) -> list[FeatureTable]:
    """The file's points (0), lines (1) or areas (2): at most one table of each. `table` chooses among several."""
    try:
        limits.FILE_MB.check(path.stat().st_size / 1e6)
        with path.open("rb") as file:
            opening = file.read(1024)
        if re.match(rb"(\xef\xbb\xbf)?\s*\{", opening):
            return [geojson_features(read_json(path))]
        with TemporaryDirectory() as folder:
            return _read_with_gdal(_private_copies(path, opening, Path(folder)), dimensions, table)
    except (BadZipFile, zlib.error, EOFError, NotImplementedError, sqlite3.Error, pa.ArrowException) as error:
        raise InputError(_DAMAGED) from error
    except OSError as error:
        raise InputError(f"{path.name} cannot be read ({error.strerror or 'damaged'}); check the file.") from error


def check_shape(rows: int, columns: int) -> None:
    """Refuse a table that is past the limits."""
    limits.ROWS.check(rows)
    limits.COLUMNS.check(columns)
    limits.CELLS.check(rows * columns)


def read_json(path: Path) -> Any:
    """A JSON document, or the list of those in JSON Lines. A GeoJSON feature's geometry is made a shape."""
    limits.JSON_MB.check(path.stat().st_size / 1e6)
    decoder, documents, end = json.JSONDecoder(object_hook=_with_shape), [], 0
    try:
        text = path.read_text("utf-8-sig")
        while start := _NOT_SPACE.search(text, end):
            document, end = decoder.raw_decode(text, start.start())
            documents.append(document)
    except (ValueError, RecursionError) as error:
        raise InputError("The JSON is damaged, cut short or not in UTF-8; export it again.") from error
    for document in documents:
        if isinstance(document, dict):
            _check_reply(document)
    return documents[0] if len(documents) == 1 else documents


def _check_reply(reply: dict[str, Any]) -> None:
    """ArcGIS sends a failure, or the first page of many, as a download that looks like any other."""
    if isinstance(error := reply.get("error"), dict) and len(reply) == 1:
        message = " ".join(str(error.get("message") or error.get("code")).split())[:200]
        raise InputError(
            f'The file is an ArcGIS error reply ("{message}"), not data; correct the query and run it again.'
        )
    if any(isinstance(part, dict) and part.get("exceededTransferLimit") for part in (reply, reply.get("properties"))):
        raise InputError(
            "The file is incomplete, as ArcGIS cut its reply short at the server's limit (exceededTransferLimit); "
            "export the whole layer instead."
        )


def geojson_features(document: Any) -> FeatureTable:
    """The table in a collection, a list of features or one feature, as `read_json` gives them."""
    try:
        if isinstance(document, list):
            document = {"type": "FeatureCollection", "features": document}
        features = document["features"] if document["type"] == "FeatureCollection" else [document]
        shapes = np.array([feature["geometry"] for feature in features], object)
        if not shapely.is_valid_input(shapes).all():
            raise ValueError("not a feature")
        rows = [feature.get("properties") or {} for feature in features]
        names = dict.fromkeys(name for row in rows for name in row)
        check_shape(len(rows), len(names))
        attributes = pa.table(
            {name: pa.array([json_text(row.get(name)) for row in rows], pa.string()) for name in names}
        )
        # The standard fixes WGS 84. Older files may name another system; a link to one is never followed.
        named = document.get("crs") or {"properties": {"name": "EPSG:4326"}}
        crs = named["properties"].get("name")
    except InputError:
        raise
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError, shapely.errors.ShapelyError) as error:
        raise InputError(_DAMAGED) from error
    return FeatureTable(shapes, attributes, crs if re.fullmatch(r"[\w:.]+", str(crs)) else None)


def _with_shape(member: dict[str, Any]) -> dict[str, Any]:
    """Make each shape as it is parsed, which takes a fraction of the memory of its lists."""
    if member.get("type") == "Feature" and isinstance(member.get("geometry"), dict):
        try:
            member["geometry"] = shapely.geometry.shape(member["geometry"])
        except (ValueError, LookupError, TypeError, AttributeError, shapely.errors.ShapelyError):
            member["geometry"] = None
    return member


def json_text(value: Any) -> str | None:
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, list):
        return " ".join(map(str, value))
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _private_copies(path: Path, opening: bytes, folder: Path) -> dict[str, Path]:
    """Files that GDAL may open, by the name that the user knows them by, if they have one."""
    if opening.startswith(b"PK\x03\x04"):
        return _unpack_shapefiles(path, folder)
    if opening.startswith(b"SQLite format 3\x00"):
        return {"": _without_views(shutil.copyfile(path, folder / "layer.gpkg"))}
    if opening.startswith(b"\x00\x00") and opening[6:15] == b"OSMHeader":
        return {"": shutil.copyfile(path, folder / "extract.pbf")}
    if root := _OSM_OPENING.match(opening):
        with path.open("rb") as original, (folder / "extract.osm").open("wb") as copy:
            copy.write(b'<osm version="0.6">'.ljust(_GDAL_SNIFFS_BYTES))
            original.seek(root.end())
            shutil.copyfileobj(original, copy)
        return {"": folder / "extract.osm"}
    if opening.startswith(_SHAPEFILE_MAGIC):
        raise InputError("A shapefile is several files; zip the .shp with its .shx, .dbf and .prj and load the zip.")
    raise InputError(_DAMAGED)


def _unpack_shapefiles(path: Path, folder: Path) -> dict[str, Path]:
    copies = {}
    with ZipFile(path) as archive:
        limits.UNPACKED_MB.check(sum(member.file_size for member in archive.infolist()) / 1e6)
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError("The archive has a password; unpack it and zip the shapefile without one.")
        members = {name.lower(): name for name in archive.namelist() if not name.startswith("__MACOSX")}
        for number, shp in enumerate([name for name in members if name.endswith(".shp")][:100]):
            for suffix in (".shp", ".shx", ".dbf", ".prj", ".cpg"):
                if member := members.get(shp.removesuffix(".shp") + suffix):
                    with archive.open(member) as original, (folder / f"{number}{suffix}").open("wb") as copy:
                        if suffix == ".shp" and original.read(4) != _SHAPEFILE_MAGIC:
                            raise InputError(_DAMAGED)
                        original.seek(0)
                        shutil.copyfileobj(original, copy)
                elif suffix in (".shx", ".dbf"):
                    raise InputError(f"The shapefile has no {suffix} file; zip all of its files together.")
            if not (folder / f"{number}.cpg").exists():
                _name_encoding(folder / f"{number}.dbf")
            copies[PurePosixPath(members[shp]).stem] = folder / f"{number}.shp"
    if not copies:
        raise InputError("The archive holds no shapefile; unpack it and load the layer inside.")
    return copies


def _name_encoding(dbf: Path) -> None:
    """Write the missing .cpg, unless the table names a code page of its own."""
    content = dbf.read_bytes()
    if content[29:30] in _DEFAULT_LANGUAGES:
        header_bytes = int.from_bytes(content[8:10], "little")
        names = [content[start : start + 11].partition(b"\0")[0] for start in range(32, header_bytes - 32, 32)]
        text = b" ".join([*names, content[header_bytes:]]).translate(None, bytes(range(32)))
        found = chardet.detect(text, max_bytes=sys.maxsize, include_encodings=["utf-8", "cp1252"])
        dbf.with_suffix(".cpg").write_text(found["encoding"] or "")


def _without_views(geopackage: Path) -> Path:
    """A view is a program and a virtual table can name any file, so only plain tables and their indexes stay."""
    with closing(sqlite3.connect(geopackage)) as db:
        db.executescript("""
            PRAGMA writable_schema = ON;
            DELETE FROM sqlite_master WHERE sql NOT LIKE 'CREATE TABLE%' AND type != 'index';
        """)
    return geopackage


def _read_with_gdal(copies: dict[str, Path], dimensions: Collection[int], table: str | None) -> list[FeatureTable]:
    import pyogrio

    try:
        with warnings.catch_warnings(action="ignore"):
            sources = [
                _Source(name or inner, copy, inner, _dimension(shape_type))
                for name, copy in copies.items()
                for inner, shape_type in pyogrio.list_layers(copy)
                if shape_type and (copy.stem != "extract" or inner == "lines")
            ]
            return [_read_table(source) for source in _choose(sources, dimensions, table)]
    except UnicodeError as error:
        raise InputError(_MISENCODED) from error
    except RuntimeError as error:
        raise InputError(_DAMAGED) from error


def _dimension(shape_type: str) -> int | None:
    return next((size for size, word in enumerate(("Point", "LineString", "Polygon")) if word in shape_type), None)


def _choose(sources: list[_Source], dimensions: Collection[int], table: str | None) -> list[_Source]:
    fitting = [source for source in sources if source.dimension is None or source.dimension in dimensions]
    if not fitting:
        wanted = " or ".join(SHAPE_WORDS[dimension] for dimension in dimensions)
        raise InputError(f"The file holds no {wanted}; check that it is the right file for this kind of layer.")
    chosen = [source for source in fitting if not table or source.name.lower() == table.lower()]
    if not chosen or len({source.dimension for source in chosen}) < len(chosen):
        names = ", ".join(source.name for source in fitting[:12])
        raise InputError(f"The file's layers are {names}", Answer.LAYER_TABLE)
    return chosen


def _read_table(source: _Source) -> FeatureTable:
    import pyogrio

    is_openstreetmap = source.path.stem == "extract"
    only_roads = {"columns": ["name", "highway"], "where": "highway IS NOT NULL"} if is_openstreetmap else {}
    batches, rows, unpacked_bytes = [], 0, 0
    # As timestamps, a GeoPackage's local times would all be labelled UTC.
    opened = pyogrio.open_arrow(source.path, source.table, use_pyarrow=True, datetime_as_string=True, **only_roads)
    with opened as (about, reader):
        for batch in reader:
            rows, unpacked_bytes = rows + len(batch), unpacked_bytes + batch.nbytes
            check_shape(rows, batch.num_columns - 1)
            limits.UNPACKED_MB.check(unpacked_bytes / 1e6)
            batches.append(batch)
        table = pa.Table.from_batches(batches, reader.schema)
    try:
        table.validate(full=True)
    except pa.ArrowInvalid as error:
        raise InputError(_MISENCODED) from error
    geometry = about["geometry_name"] or "wkb_geometry"
    shapes = shapely.from_wkb(table[geometry].to_numpy(), on_invalid="ignore")
    crs = None if "undefined" in (about["crs"] or "undefined").lower() else about["crs"]
    return FeatureTable(shapes, table.drop_columns(geometry), crs, is_openstreetmap)
