"""A case study that stands on its own, and its JSON file. One from elsewhere is checked before any is stored."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Literal

import numpy as np
from PIL import Image
from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from core.errors import InputError
from core.profiling.heat import Heat
from core.profiling.sites import MOST_SITES
from core.reports.map_picture import decode_png
from core.reports.snapshot import Backdrop, Snapshot
from core.series.dossier import MAX_CRIMES, Dossier

MAX_STEPS = 40
MAX_BUNDLE_MB = 30
MAX_PICTURE_PX = 2400
_REMEDY = "ask the sender to export it again from this version of Throughline."


@dataclass(frozen=True)
class Chapter:
    """A view with its own title and note, and the study's commentary on it."""

    title: str
    note: str
    commentary: str
    snapshot: Snapshot


@with_config(ConfigDict(allow_inf_nan=False))
@dataclass(frozen=True)
class Bundle:
    """A titled run of chapters. `format` names the layout of its file."""

    title: str
    summary: str
    chapters: Annotated[tuple[Chapter, ...], Field(min_length=1, max_length=MAX_STEPS)]
    format: Literal["throughline case study 1"] = "throughline case study 1"


_BUNDLE = TypeAdapter(Bundle)


def write_bundle(bundle: Bundle) -> bytes:
    """The file. One that could not be imported is refused here, where something can be done about it."""
    content = _BUNDLE.dump_json(_detached(bundle))
    if len(content) > MAX_BUNDLE_MB * 10**6:
        raise InputError(f"This case study is larger than a bundle's {MAX_BUNDLE_MB} MB; split it in two.")
    return content


def read_bundle(path: Path) -> Bundle:
    """A bundle whose every view can be drawn."""
    if path.stat().st_size > MAX_BUNDLE_MB * 10**6:
        raise InputError(f"This file is larger than a bundle's {MAX_BUNDLE_MB} MB; choose an exported bundle.")
    try:
        bundle = _BUNDLE.validate_json(path.read_bytes())
    except ValidationError as error:
        raise InputError(f"This file is not a case study bundle, or is damaged; {_REMEDY}") from error
    for number, chapter in enumerate(bundle.chapters, 1):
        if not _is_sound(chapter.snapshot):
            raise InputError(f"View {number} of this bundle is damaged; {_REMEDY}")
    return _detached(bundle)


def _detached(bundle: Bundle) -> Bundle:
    """A dataset's id means nothing in another workspace."""
    chapters = (replace(each, snapshot=replace(each.snapshot, dataset_id=None)) for each in bundle.chapters)
    return replace(bundle, chapters=tuple(chapters))


def _is_sound(snapshot: Snapshot) -> bool:
    heats = [profile.heat for profile in snapshot.profiles]
    pictures: list[Heat | Backdrop] = [*heats, snapshot.backdrop] if snapshot.backdrop else [*heats]
    boxes = [picture.bounds for picture in pictures] + [heat.view for heat in heats]
    points = [(mark.latitude, mark.longitude) for mark in snapshot.marks]
    points += [point for heat in heats for outline in heat.outlines for ring in outline.rings for point in ring]
    points += [(north, east) for box in boxes for north, east in box.corners]
    return (
        (snapshot.dossier is None or _hangs_together(snapshot.dossier))
        and 0 < len(snapshot.marks) <= MOST_SITES
        and bool((np.abs(points) <= (90, 540)).all())
        and all(box.south < box.north and box.west < box.east for box in boxes)
        and all(_is_picture(picture.png) for picture in pictures)
    )


def _hangs_together(dossier: Dossier) -> bool:
    crimes = (*dossier.members, *dossier.near_misses)
    times = [time for crime in crimes for time in (crime.occurred_from, crime.occurred_to)]
    if not (0 < len(dossier.members) <= MAX_CRIMES and all(not time.tzinfo and time.year < 5000 for time in times)):
        return False
    starts = [crime.occurred_from for crime in dossier.members]
    if (graph := dossier.inspection) is None:
        return starts == sorted(starts)
    linked = {end for edge in graph.edges for end in (edge.source, edge.target)}
    named = {name for core in graph.cores for name in core.incident_ids} | {each.incident_id for each in graph.doubts}
    return (
        starts == sorted(starts)
        and linked <= {node.incident_id for node in graph.nodes}
        and named <= {crime.incident_id for crime in crimes}
    )


def _is_picture(png: str) -> bool:
    try:
        picture = decode_png(png)
        return max(picture.size) <= MAX_PICTURE_PX and bool(picture.load())
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return False
