"""Names on the basemap. Each lies whole inside its image and clear of the others, so tiles need not agree."""

import math
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache

import numpy as np
import shapely
from noto_cjk_sans_jp_regular import FONT_PATH
from PIL import Image, ImageDraw, ImageFont

MAX_LINES_TRIED = 120
MAX_NAME_CHARACTERS = 40
MIN_STRAIGHTNESS = 0.985


@lru_cache(maxsize=16)
def map_font(size_px: int) -> ImageFont.FreeTypeFont:
    """Noto Sans, which covers Latin, Greek, Cyrillic, Chinese, Japanese and Korean."""
    return ImageFont.truetype(str(FONT_PATH), size_px)


@lru_cache(maxsize=2048)
def _stencils(name: str, size_px: int) -> tuple[Image.Image, Image.Image]:
    """Masks of a name's halo and of its letters."""
    name, font, halo_px = " ".join(name[:MAX_NAME_CHARACTERS].split()), map_font(size_px), size_px // 7
    size = (int(font.getlength(name)) + 2 * halo_px + 2, int(size_px * 1.5))
    halo, letters = Image.new("L", size), Image.new("L", size)
    for mask, stroke_px in ((halo, halo_px), (letters, 0)):
        ImageDraw.Draw(mask).text((size[0] / 2, size[1] / 2), name, 255, font, "mm", stroke_width=stroke_px)
    return halo, letters


class Lettering:
    """Writes names on one image, first come first served. Shapes are in its pixels."""

    def __init__(self, image: Image.Image, scale: int, colour: str, halo: str) -> None:
        self._image, self._scale, self._colours = image, scale, (halo, colour)
        self._page = shapely.box(0, 0, *image.size)
        self._taken: list[shapely.Geometry] = []

    def name_points(self, points: np.ndarray, names: Iterable[str], size_px: float) -> None:
        """Under each point."""
        for point, name in zip(points, names, strict=True):
            self._write(name, size_px, point.x, point.y + 12 * self._scale)

    def name_areas(self, areas: np.ndarray, names: Iterable[str], size_px: float) -> None:
        """In the middle of each area that is wide enough."""
        for area, name in zip(areas, names, strict=True):
            if name and math.sqrt(area.area) > 0.3 * len(name) * size_px * self._scale:
                middle = area.centroid if area.contains(area.centroid) else area.point_on_surface()
                self._write(name, size_px, middle.x, middle.y)

    def name_lines(self, lines: np.ndarray, names: Iterable[str], size_px: float) -> None:
        """Along a straight stretch of each line, longest first."""
        pieces = defaultdict(list)
        for line, name in zip(shapely.clip_by_rect(lines, *self._page.bounds), names, strict=True):
            if line.geom_type == "LineString":
                pieces[name].append(line)
        longest = sorted(pieces, key=lambda name: -shapely.length(pieces[name]).sum())[:MAX_LINES_TRIED]
        for name in longest:
            runs = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(pieces[name])))
            if len(runs):
                self._write_along(name, size_px, runs[shapely.length(runs).argmax()])

    def _write_along(self, name: str, size_px: float, line: shapely.LineString) -> None:
        if line.length < 0.45 * len(name) * size_px * self._scale:
            return
        width = _stencils(name, round(size_px * self._scale))[0].width
        for share in (0.5, 0.25, 0.75, 0.05, 0.95) if line.length > width else ():
            start = share * (line.length - width)
            ends = shapely.get_coordinates(shapely.line_interpolate_point(line, [start, start + width]))
            (x0, y0), (x1, y1) = sorted(ends.tolist())
            straight = math.hypot(x1 - x0, y1 - y0) > MIN_STRAIGHTNESS * width
            if straight and self._write(name, size_px, (x0 + x1) / 2, (y0 + y1) / 2, math.atan2(y1 - y0, x1 - x0)):
                return

    def _write(self, name: str, size_px: float, x: float, y: float, slope: float = 0) -> bool:
        if not name:
            return False
        stencils = _stencils(name, round(size_px * self._scale))
        along = np.array([math.cos(slope), math.sin(slope)]) * stencils[0].width / 2
        footprint = shapely.buffer(
            shapely.linestrings(np.add((x, y), [-along, along])), stencils[0].height * 0.55, quad_segs=1
        )
        if not self._page.contains(footprint) or shapely.intersects(footprint, np.array(self._taken, object)).any():
            return False
        self._taken.append(footprint)
        for stencil, colour in zip(stencils, self._colours, strict=True):
            turned = stencil.rotate(-math.degrees(slope), Image.Resampling.BICUBIC, expand=True)
            self._image.paste(colour, (round(x - turned.width / 2), round(y - turned.height / 2)), turned)
        return True
