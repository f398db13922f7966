"""Regions and surfaces in the formats that a GIS opens, all in WGS 84."""

import io
import json
from collections.abc import Sequence
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np
import shapely

from core.profiling.regions import Region
from core.profiling.surface import Surface

_PIXELS = 1024
_PIXEL_SCALE, _TIE_POINT, _GEO_KEYS = 33550, 33922, 34735
# Version 1.1.0 with three keys: a geographic model, pixels as areas, EPSG:4326.
_WGS_84_KEYS = (1, 1, 0, 3, 1024, 0, 1, 2, 1025, 0, 1, 1, 2048, 0, 1, 4326)


def regions_geojson(regions: Sequence[Region]) -> bytes:
    """A feature per region."""
    features = [
        {"type": "Feature", "properties": _properties(region), "geometry": _within_180(region).__geo_interface__}
        for region in regions
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}).encode()


def regions_kml(regions: Sequence[Region], title: str) -> bytes:
    """A placemark per region."""
    root = Element("kml", xmlns="http://www.opengis.net/kml/2.2")
    document = SubElement(root, "Document")
    SubElement(document, "name").text = "".join(filter(str.isprintable, title))
    for region in regions:
        placemark = SubElement(document, "Placemark")
        SubElement(placemark, "name").text = region.label
        SubElement(SubElement(SubElement(placemark, "Style"), "PolyStyle"), "color").text = "55005ed5"
        extended = SubElement(placemark, "ExtendedData")
        for name, value in _properties(region).items():
            SubElement(SubElement(extended, "Data", name=name), "value").text = "" if value is None else str(value)
        parts = SubElement(placemark, "MultiGeometry")
        for part in _within_180(region).geoms:
            polygon = SubElement(parts, "Polygon")
            for side, ring in [("outer", part.exterior), *(("inner", hole) for hole in part.interiors)]:
                line = SubElement(SubElement(polygon, f"{side}BoundaryIs"), "LinearRing")
                SubElement(line, "coordinates").text = " ".join(f"{x:.7f},{y:.7f}" for x, y in ring.coords)
    return tostring(root, encoding="utf-8", xml_declaration=True)


def surface_geotiff(surface: Surface) -> bytes:
    """One band of density per km², over the ground that holds 99% of the surface."""
    import tifffile

    south, west, north, east = surface.bounds(0.99)
    height, width = (north - south) / _PIXELS, (east - west) / _PIXELS
    centres = np.arange(_PIXELS) + 0.5
    density = surface.density_on(north - height * centres, west + width * centres).astype(np.float32)
    tags = [
        (_PIXEL_SCALE, "d", 3, (width, height, 0.0), True),
        (_TIE_POINT, "d", 6, (0.0, 0.0, 0.0, west, north, 0.0), True),
        (_GEO_KEYS, "H", len(_WGS_84_KEYS), _WGS_84_KEYS, True),
    ]
    meaning = "Probability per square kilometre" if surface.is_probability else "Search order: highest first"
    picture = io.BytesIO()
    tifffile.imwrite(picture, density, compression="zlib", description=meaning, metadata=None, extratags=tags)
    return picture.getvalue()


def _properties(region: Region) -> dict[str, str | float | None]:
    area_km2 = float(f"{region.area_km2:.4g}")
    return {"region": region.label, "level": region.level, "area_km2": area_km2, "residents": region.residents}


def _within_180(region: Region) -> shapely.MultiPolygon:
    """Valid polygons, cut at the antimeridian and wound as RFC 7946 asks."""
    shape, pieces = shapely.make_valid(region.shape, method="structure", keep_collapsed=False), []
    for turn in (-360, 0, 360):
        side = shapely.intersection(shape, shapely.box(turn - 180, -90, turn + 180, 90))
        pieces += [*shapely.get_parts(shapely.transform(side, lambda degrees, turn=turn: degrees - [turn, 0]))]
    return shapely.orient_polygons(shapely.MultiPolygon([piece for piece in pieces if piece.area > 0]))
