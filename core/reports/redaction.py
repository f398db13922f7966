"""What a case study leaves out when it is exported for others: narratives, addresses and exact places."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
import shapely
from PIL import Image

from core.geography.bounds import METRES_PER_DEGREE, Bounds
from core.profiling.heat import Heat, Outline
from core.reports.bundle import Bundle, Chapter
from core.reports.map_picture import decode_png, encode_png
from core.reports.snapshot import Position, Snapshot
from core.series.dossier import Crime, Dossier
from core.series.naming import street_of
from core.series.reasons import Reason

SQUARE_M = 200
CLOSEST_ZOOM = 16
WITHHELD = "[address withheld]"
REMARK = ("Left out", f"narratives, addresses and address lists; places are rounded to {SQUARE_M} m")
_MOST_SQUARES_ACROSS = 400


@dataclass(frozen=True)
class _Squares:
    """A lattice fixed to the globe, so that exporting twice reveals no more than exporting once."""

    size: np.ndarray

    @classmethod
    def near(cls, latitude: float) -> "_Squares":
        narrowing = max(np.cos(np.radians(5 * round(latitude / 5))), 0.05)
        return cls(SQUARE_M / METRES_PER_DEGREE / np.array([1, narrowing]))

    def centre_of(self, latitude: float, longitude: float) -> tuple[float, float]:
        north, east = (np.floor([latitude, longitude] / self.size) + 0.5) * self.size
        return round(float(np.clip(north, -90, 90)), 5), round(float(east), 5)

    def around(self, bounds: Bounds) -> Bounds:
        box = Bounds(*self.centre_of(bounds.south, bounds.west), *self.centre_of(bounds.north, bounds.east))
        return box if box.north > box.south and box.east > box.west else box.grown(SQUARE_M / 2)


def for_others(bundle: Bundle) -> Bundle:
    """The same study, fit to leave the agency."""
    scrub = _address_scrubber(bundle)
    chapters = tuple(
        Chapter(scrub(each.title), scrub(each.note), scrub(each.commentary), _snapshot(each.snapshot, scrub))
        for each in bundle.chapters
    )
    return replace(bundle, title=scrub(bundle.title), summary=scrub(bundle.summary), chapters=chapters)


def without_narrative(reasons: tuple[Reason, ...]) -> tuple[Reason, ...]:
    return tuple(reason for reason in reasons if reason.feature != "narrative")


def _address_scrubber(bundle: Bundle) -> Callable[[str], str]:
    """Analysts quote the crimes' addresses in names and commentary, and a pattern is named for its street."""
    dossiers = [chapter.snapshot.dossier for chapter in bundle.chapters if chapter.snapshot.dossier]
    addresses = {crime.address for dossier in dossiers for crime in (*dossier.members, *dossier.near_misses)}
    addresses |= set(map(street_of, addresses))
    longest_first = sorted(
        (address.split() for address in addresses if len(address.strip()) > 4), key=len, reverse=True
    )
    pattern = re.compile("|".join(r"\s+".join(map(re.escape, parts)) for parts in longest_first), re.IGNORECASE)
    return lambda text: pattern.sub(WITHHELD, text) if longest_first else text


def _snapshot(snapshot: Snapshot, scrub: Callable[[str], str]) -> Snapshot:
    squares = _Squares.near(snapshot.marks[0].latitude if snapshot.marks else 0)
    position = snapshot.position
    sites = []
    for site in snapshot.sites:
        latitude, longitude = squares.centre_of(site.latitude, site.longitude)
        sites.append(replace(site, latitude=latitude, longitude=longitude))
    # Built afresh, so that a field added to Snapshot is left out until someone decides that it is safe.
    return Snapshot(
        dossier=snapshot.dossier and _dossier(snapshot.dossier, squares, scrub),
        profiles=tuple(
            replace(each, title=scrub(each.title), heat=_heat(each.heat, squares)) for each in snapshot.profiles
        ),
        sites=tuple(sites),
        listings=tuple(listing for listing in snapshot.listings if listing.for_others),
        position=position and Position(squares.centre_of(*position.center), min(position.zoom, CLOSEST_ZOOM)),
        settings=(*((name, scrub(value)) for name, value in snapshot.settings if name != REMARK[0]), REMARK),
        source=snapshot.source,
    )


def _dossier(dossier: Dossier, squares: _Squares, scrub: Callable[[str], str]) -> Dossier:
    def crime(each: Crime) -> Crime:
        each = replace(each, narrative="", address="", reasons=without_narrative(each.reasons))
        if each.latitude is None or each.longitude is None:
            return each
        latitude, longitude = squares.centre_of(each.latitude, each.longitude)
        return replace(each, latitude=latitude, longitude=longitude)

    return replace(
        dossier,
        title=scrub(dossier.title),
        members=tuple(map(crime, dossier.members)),
        near_misses=tuple(map(crime, dossier.near_misses)),
        shared=without_narrative(dossier.shared),
    )


def _heat(heat: Heat, squares: _Squares) -> Heat:
    """A sharp profile has rings or peaks on its crimes, and would give their places away."""
    picture, bounds = decode_png(heat.png).convert("RGBA"), heat.bounds
    across = np.ceil([bounds.east - bounds.west, bounds.north - bounds.south] / squares.size[::-1]).astype(int)
    coarse = picture.resize(np.clip(across, 1, picture.size).tolist(), Image.Resampling.BOX)
    smooth = coarse.resize(picture.size, Image.Resampling.BICUBIC).reduce(2)
    return replace(
        heat,
        png=encode_png(smooth),
        bounds=squares.around(bounds),
        view=squares.around(heat.view),
        outlines=tuple(_outline(outline, squares) for outline in heat.outlines),
    )


def _outline(outline: Outline, squares: _Squares) -> Outline:
    """The squares whose centres lie in the region, with their corners rounded."""
    rings = [np.divide(ring, squares.size) for ring in outline.rings if len(ring) >= 4]
    if not rings:
        return replace(outline, rings=())
    low, high = np.floor(np.vstack(rings).min(axis=0)), np.ceil(np.vstack(rings).max(axis=0))
    step = np.ceil((high - low).max() / _MOST_SQUARES_ACROSS) or 1
    north, east = np.meshgrid(*(np.arange(a, b + 1, step) + 0.5 for a, b in zip(low, high, strict=True)), indexing="ij")
    inside = np.logical_xor.reduce([shapely.contains_xy(shapely.Polygon(ring), north, east) for ring in rings])
    if not inside.any():
        inside.flat[np.hypot(north - rings[0][0, 0], east - rings[0][0, 1]).argmin()] = True
    # One box for each unbroken run of squares along a row.
    edges = np.diff(inside.astype(int), prepend=0, append=0)
    (rows, starts), (_, ends) = np.nonzero(edges > 0), np.nonzero(edges < 0)
    shape = shapely.union_all(shapely.box(rows, starts, rows + 1, ends))
    shape = shape.buffer(0.45, quad_segs=3).buffer(-0.9, quad_segs=3).buffer(0.45, quad_segs=3)
    paths = (shapely.get_coordinates(ring) for ring in shapely.get_rings(shapely.get_parts(shape)))
    degrees = (((low + step * path) * squares.size).round(5).tolist() for path in paths)
    return replace(outline, rings=tuple(tuple(map(tuple, ring)) for ring in degrees))
