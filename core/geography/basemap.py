"""The offline basemap: layers drawn as an image, for tiles on screen and for maps on paper."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from PIL import Image, ImageDraw

from core.geography.labels import Lettering
from core.geography.layers import Layer, Layers
from core.geography.mercator import Frame

OVERSCAN_PX = 24
MINOR_STREETS_FROM_ZOOM = 11
MAJOR_NAMES_FROM_ZOOM = 12.8
MINOR_NAMES_FROM_ZOOM = 14.4
DISTRICT_NAME_ZOOMS = (11, 14.4)


@dataclass(frozen=True)
class Palette:
    """Quiet colours, so that crimes and search regions stand out."""

    land: str
    homes: str
    water: str
    park: str
    street: str
    major_street: str
    kerb: str
    transit: str
    border: str
    place: str
    words: str


LIGHT = Palette(
    land="#f1f1ed",
    homes="#e9e8e3",
    water="#bcd6e6",
    park="#d0e2c6",
    street="#ffffff",
    major_street="#fbf1cf",
    kerb="#cfcdc5",
    transit="#7f94b8",
    border="#aaa2b8",
    place="#c3c7cd",
    words="#545b66",
)
DARK = Palette(
    land="#1b1e24",
    homes="#20242b",
    water="#152c40",
    park="#1d3027",
    street="#353a44",
    major_street="#4a505c",
    kerb="#16181d",
    transit="#5d7299",
    border="#605a73",
    place="#414753",
    words="#aab1bd",
)


@dataclass(frozen=True)
class _InView:
    """The parts of a layer that touch a frame, in image pixels."""

    shapes: np.ndarray
    names: np.ndarray
    values: np.ndarray

    def where(self, wanted: np.ndarray) -> "_InView":
        return _InView(self.shapes[wanted], self.names[wanted], self.values[wanted])

    def of_dimension(self, dimension: int) -> "_InView":
        return self.where(shapely.get_dimensions(self.shapes) == dimension)


def draw_basemap(
    layers: Layers, frame: Frame, dark: bool = False, places: tuple[np.ndarray, np.ndarray] | None = None
) -> Image.Image:
    """The map under a frame. With no street layer, `places` (latitudes, longitudes) trace the streets faintly."""
    palette = DARK if dark else LIGHT
    image = Image.new("RGB", frame.size, palette.land)
    streets, transit, districts, parks, water, population = (
        _in_view(layers.get(kind), frame)
        for kind in ("streets", "transit", "districts", "parks", "water", "population")
    )
    _fill(image, population.where(population.values > 0), palette.homes)
    _fill(image, parks, palette.park)
    _fill(image, water, palette.water)
    _stroke(image, water.of_dimension(1).shapes, palette.water, 2 * frame.scale)
    if places is not None and "streets" not in layers:
        _dots(image, frame, places, palette.place)
    _stroke(image, shapely.get_rings(districts.shapes), palette.border, 1.2 * frame.scale)
    _streets(image, frame, streets, palette)
    _transit(image, frame, transit, palette)

    lettering = Lettering(image, frame.scale, palette.words, palette.land)
    if DISTRICT_NAME_ZOOMS[0] <= frame.zoom < DISTRICT_NAME_ZOOMS[1]:
        lettering.name_areas(districts.shapes, [name.upper() for name in districts.names], size_px=10.5)
    if frame.zoom >= MAJOR_NAMES_FROM_ZOOM + 1:
        stations = transit.of_dimension(0)
        lettering.name_points(stations.shapes, stations.names, size_px=10.5)
        for areas in (parks.of_dimension(2), water.of_dimension(2)):
            lettering.name_areas(areas.shapes, areas.names, size_px=10.5)
    for major, from_zoom in ((True, MAJOR_NAMES_FROM_ZOOM), (False, MINOR_NAMES_FROM_ZOOM)):
        if frame.zoom >= from_zoom:
            named = streets.where(((streets.values > 0) == major) & (streets.names != ""))
            lettering.name_lines(named.shapes, named.names, size_px=11 if major else 10)
    return image


def _in_view(layer: Layer | None, frame: Frame) -> _InView:
    if layer is None:
        return _InView(np.empty(0, object), np.empty(0, object), np.empty(0))
    spare = OVERSCAN_PX * frame.scale
    (north, south), (west, east) = frame.degrees([-spare, frame.size[0] + spare], [-spare, frame.size[1] + spare])
    turns = np.array([-360, 0, 360])
    rows = np.unique(layer.index.query(shapely.box(west + turns, south, east + turns, north))[1])
    if layer.kind == "streets" and frame.zoom < MINOR_STREETS_FROM_ZOOM and layer.values.any():
        rows = rows[layer.values[rows] > 0]
    parts, owners = shapely.get_parts(layer.shapes[rows], return_index=True)
    shapes = shapely.transform(parts, lambda points: np.column_stack(frame.pixels(points[:, 1], points[:, 0])))
    return _InView(shapes, layer.names[rows[owners]], layer.values[rows[owners]])


def _paths(lines: np.ndarray) -> Iterator[list[float]]:
    """Each line's coordinates as the flat list that Pillow takes."""
    flat = shapely.get_coordinates(lines).ravel().tolist()
    start = 0
    for end in (2 * np.cumsum(shapely.get_num_coordinates(lines))).tolist():
        if end - start >= 4:
            yield flat[start:end]
        start = end


def _fill(image: Image.Image, areas: _InView, colour: str) -> None:
    polygons = areas.of_dimension(2).shapes
    if not len(polygons):
        return
    mask = Image.new("1", image.size)
    pen = ImageDraw.Draw(mask)
    # Largest first, so that a pond on an island is drawn after the island is cut out of its lake.
    order = np.argsort(-shapely.area(shapely.envelope(polygons)))
    rings, owners = shapely.get_rings(polygons[order], return_index=True)
    for path, is_shell in zip(_paths(rings), np.diff(owners, prepend=-1) > 0, strict=True):
        pen.polygon(path, fill=int(is_shell))
    image.paste(colour, mask=mask)


def _stroke(image: Image.Image, lines: np.ndarray, colour: str, width: float) -> None:
    pen, whole_width = ImageDraw.Draw(image), max(1, round(width))
    for path in _paths(lines):
        pen.line(path, fill=colour, width=whole_width)
    if whole_width > 5:
        _discs(image, shapely.get_coordinates(lines), colour, whole_width / 2 - 0.8)


def _discs(image: Image.Image, centres: np.ndarray, colour: str, radius: float) -> None:
    pen = ImageDraw.Draw(image)
    near = ((centres > -radius) & (centres < np.add(image.size, radius))).all(axis=1)
    for x, y in centres[near].tolist():
        pen.ellipse((x - radius, y - radius, x + radius, y + radius), fill=colour)


def _dots(image: Image.Image, frame: Frame, places: tuple[np.ndarray, np.ndarray], colour: str) -> None:
    inside = frame.bounds.holds(*places)
    x, y = frame.pixels(places[0][inside], places[1][inside])
    # One dot for each pair of pixels bounds the work, however many incidents there are.
    spots = np.unique((x // 2).astype(int) * image.height + (y // 2).astype(int))
    radius = frame.scale * float(np.clip(1.6 * 1.3 ** (frame.zoom - 14), 0.8, 4))
    _discs(image, 2.0 * np.column_stack(np.divmod(spots, image.height)) + 1, colour, radius)


def _streets(image: Image.Image, frame: Frame, streets: _InView, palette: Palette) -> None:
    minor, major = streets.shapes[streets.values == 0], streets.shapes[streets.values > 0]
    width = frame.scale * min(2.0 * 1.75 ** (frame.zoom - 14), 16)
    major_width = width * 1.35 + 1.2 * frame.scale
    if frame.zoom >= 13.5:
        _stroke(image, minor, palette.kerb, width + frame.scale)
    _stroke(image, major, palette.kerb, major_width + 1.5 * frame.scale)
    _stroke(image, minor, palette.street, width)
    _stroke(image, major, palette.major_street, major_width)


def _transit(image: Image.Image, frame: Frame, transit: _InView, palette: Palette) -> None:
    _stroke(image, transit.of_dimension(1).shapes, palette.transit, 1.5 * frame.scale)
    if frame.zoom >= 12:
        stations = shapely.get_coordinates(transit.of_dimension(0).shapes)
        _discs(image, stations, palette.transit, 4 * frame.scale)
        _discs(image, stations, palette.land, 2.3 * frame.scale)
