"""A case study as one HTML file that opens with no network and runs no script."""

from pathlib import Path

from core.profiling.heat import Heat
from core.reports.bundle import Bundle
from core.reports.map_picture import frame_of, map_picture, region_words
from core.reports.markup import render
from core.reports.snapshot import Snapshot
from core.reports.writing import CAUTION
from core.units import Units

MAP_SIZE_PX = (760, 520)
_ASSETS = Path(__file__).parents[2] / "assets" / "styles"
_STYLES = ("00-theme.css", "panels.css", "shell.css", "tables.css", "dossier.css", "sharing.css")


def offline_html(bundle: Bundle, units: Units) -> bytes:
    """Every chapter in turn, in the application's own styles."""
    page = render(
        "study.html",
        bundle=bundle,
        caution=CAUTION,
        maps=[_maps(chapter.snapshot, units) for chapter in bundle.chapters],
        styles="\n".join((_ASSETS / name).read_text(encoding="utf-8") for name in _STYLES),
        region_words=lambda outline: region_words(outline, units),
    )
    return page.encode()


def _maps(snapshot: Snapshot, units: Units) -> list[str]:
    frame = frame_of(snapshot, *MAP_SIZE_PX)
    heats: list[Heat | None] = [profile.heat for profile in snapshot.profiles]
    return [map_picture(snapshot, heat, frame, units, shaded=True) for heat in heats or [None]]
