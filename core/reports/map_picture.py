"""A street map with numbered crimes and search regions as one SVG, for paper, slides and offline files."""

import base64
import io
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from PIL import Image

from core.geography.basemap import draw_basemap
from core.geography.bounds import Bounds
from core.geography.layers import Layers
from core.geography.mercator import WORLD_PX_AT_ZOOM_0, Frame
from core.profiling.heat import Heat, Outline
from core.reports.markup import render
from core.reports.snapshot import Backdrop, Site, Snapshot
from core.units import METRES_PER_FOOT, Units

MOST_NUMBERED = 100
LABEL_RADIUS_PX = 8.5
MOST_AT_FULL_SIZE = 25
MOST_ZOOM_GIVEN_UP = 0.5
# The screen's quiet greys vanish on an office printer or a projector.
_DARKER = [round(255 * (level / 255) ** 1.5) for level in range(256)] * 3
_TURNS = np.arange(600)
# A sunflower spiral: the places tried for a label, nearest first, in label radii.
_NEARBY = 0.9 * np.sqrt(_TURNS) * np.exp(1j * np.pi * (3 - np.sqrt(5)) * _TURNS)


@dataclass(frozen=True)
class _Label:
    site: Site
    at: complex
    label_at: complex


def frame_of(snapshot: Snapshot, width_px: int, height_px: int) -> Frame:
    """The snapshot's own position if it has one, or else its crimes and as much of its regions as stays legible."""
    if position := snapshot.position:
        world_px = round(WORLD_PX_AT_ZOOM_0 * 2**position.zoom)
        x, y = Frame(position.zoom, 0, 0, world_px, world_px, 1).pixels(*position.center)
        return Frame(position.zoom, float(x) - width_px / 2, float(y) - height_px / 2, width_px, height_px)

    def around(points: list[Sequence[float]], margin: float) -> Frame:
        latitudes, longitudes = np.reshape(points, (-1, 2)).T
        return Frame.fit(Bounds.around(latitudes, longitudes, margin), width_px, height_px)

    heats = [profile.heat for profile in snapshot.profiles]
    core: list[Sequence[float]] = [(mark.latitude, mark.longitude) for mark in snapshot.marks]
    core += [point for heat in heats for inner in heat.outlines[:1] for ring in inner.rings for point in ring]
    close, whole = around(core, 0.15), around([*core, *(at for heat in heats for at in heat.view.corners)], 0.04)
    # A wide outer region would shrink the streets that matter to a blot under the numbers.
    return whole if heats and close.zoom - whole.zoom < MOST_ZOOM_GIVEN_UP else close


def backdrop_of(layers: Layers, frame: Frame, places: tuple[np.ndarray, np.ndarray] | None = None) -> Backdrop:
    """The streets under a frame."""
    image = draw_basemap(layers, frame, places=places).point(_DARKER)
    return Backdrop(encode_png(image.quantize(128, Image.Quantize.FASTOCTREE)), frame.bounds, "streets" in layers)


def encode_png(image: Image.Image) -> str:
    content = io.BytesIO()
    image.save(content, "PNG", compress_level=4)
    return base64.b64encode(content.getvalue()).decode()


def decode_png(png: str) -> Image.Image:
    """A base64 PNG, with only its header read so far."""
    return Image.open(io.BytesIO(base64.b64decode(png, validate=True)), formats=["PNG"])


def map_picture(snapshot: Snapshot, heat: Heat | None, frame: Frame, units: Units, *, shaded: bool = False) -> str:
    """The map as SVG. Regions are flat tints, which survive a photocopier, unless `shaded` with the profile's heat."""
    pictures = [snapshot.backdrop, heat if shaded else None]
    size = 1 if len(snapshot.marks) <= MOST_AT_FULL_SIZE else 0.72
    return render(
        "map.svg",
        width=frame.width_px,
        height=frame.height_px,
        pictures=[(each.png, *_points(frame, each.bounds.corners)) for each in pictures if each],
        regions=[_path(frame, outline) for outline in heat.outlines] if heat else [],
        shaded=shaded,
        labels=_labels(frame, snapshot.marks, size * LABEL_RADIUS_PX),
        size=size,
        numbered=len(snapshot.marks) <= MOST_NUMBERED,
        radius=LABEL_RADIUS_PX,
        anchors=_points(frame, snapshot.anchors),
        scale=_scale_bar(frame, units),
    )


def region_words(outline: Outline, units: Units) -> str:
    """For example "50% region: 1.2 km², about 3,400 residents"."""
    residents = f", about {float(f'{outline.residents:.2g}'):,.0f} residents" if outline.residents else ""
    return f"{outline.label}: {units.area(outline.area_km2)}{residents}"


def _points(frame: Frame, degrees: Sequence[Sequence[float]]) -> list[complex]:
    x, y = frame.pixels(*np.reshape(degrees, (-1, 2)).T)
    return np.round((x + 1j * y) / frame.scale, 1).tolist()


def _path(frame: Frame, outline: Outline) -> str:
    rings = (" ".join(f"{at.real:g},{at.imag:g}" for at in _points(frame, ring)) for ring in outline.rings if ring)
    return "".join(f"M{ring}Z" for ring in rings)


def _labels(frame: Frame, sites: Sequence[Site], radius_px: float) -> list[_Label]:
    """Each number takes the nearest free place, so that crimes at one address can all be read."""
    labels: list[_Label] = []
    for site, at in zip(sites, _points(frame, [(site.latitude, site.longitude) for site in sites]), strict=True):
        label_at = at
        if labels and len(sites) <= MOST_NUMBERED:
            places = at + radius_px * _NEARBY
            room = np.abs(places[:, None] - [label.label_at for label in labels]).min(axis=1)
            label_at = complex(places[np.argmax(room >= 2 * radius_px)].round(1))
        labels.append(_Label(site, at, label_at))
    return labels


def _scale_bar(frame: Frame, units: Units) -> tuple[float, str]:
    """A round distance of at most a quarter of the map's width: its length in pixels, and its name."""
    metres_per_px = frame.metres_per_pixel * frame.scale
    most_m = metres_per_px * frame.width_px / 4
    unit_m = METRES_PER_FOOT if units is Units.MILES and most_m < units.metres / 5 else units.metres
    decade_m = unit_m * 10 ** np.floor(np.log10(most_m / unit_m))
    metres = max(step * decade_m for step in (1, 2, 5) if step == 1 or step * decade_m <= most_m)
    return round(metres / metres_per_px, 1), units.distance(metres)
