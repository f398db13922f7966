"""Bulletins and exported case studies, made with the workspace's masthead, layers and profiles."""

from dataclasses import asdict, replace
from typing import Literal

from core.casework.basemaps import tile_server
from core.casework.datasets import datasets
from core.casework.layers import layers_in, list_layers
from core.casework.preferences import units_of
from core.casework.profiles.profiles import MappedSurface, Profiling
from core.casework.sharing.studies import Study, bundle_of
from core.errors import InputError
from core.geography.bounds import Bounds
from core.profiling.sites import FEWEST_SITES
from core.reports import bulletin, offline
from core.reports.bulletin import BulletinText, Masthead
from core.reports.bundle_file import write_bundle
from core.reports.map_picture import backdrop_of, frame_of
from core.reports.redaction import for_others
from core.reports.snapshot import ShownProfile, Snapshot
from core.series.dossier import Dossier
from core.storage.workspace import Workspace
from core.units import Units

ExportKind = Literal["html", "json"]

SHARED_MAP_PX = (1100, 700)


def masthead_of(workspace: Workspace) -> Masthead:
    """The masthead last used. An agency that works in miles starts on US Letter."""
    paper = "us-letter" if units_of(workspace) is Units.MILES else "a4"
    return Masthead(**workspace.setting("masthead", {"paper": paper}))


def remember_masthead(workspace: Workspace, masthead: Masthead) -> None:
    """Keep a masthead for the next bulletin."""
    workspace.set_setting("masthead", asdict(masthead))


def shown_profile(title: str, mapped: MappedSurface, units: Units) -> ShownProfile:
    """A profile as a view keeps it."""
    if mapped.profile is None:
        return ShownProfile(title, mapped.heat)
    findings = tuple(
        f"{finding.describe(units)} ({finding.sureness})" if finding.sureness else finding.describe(units)
        for finding in mapped.profile.findings
    )
    return ShownProfile(title, mapped.heat, findings, mapped.profile.warnings)


def with_search_region(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    """With the series' default profile if it has none, and with its map free to fit the regions."""
    profiles = tuple(profile for profile in snapshot.profiles if not profile.heat.is_forecast)
    snapshot = replace(snapshot, position=None, profiles=profiles[:1], anchors=())
    if snapshot.profiles or (sites := bulletin.sites_of(series_in(snapshot))).distinct < FEWEST_SITES:
        return snapshot
    mapped = Profiling.of(workspace, snapshot.dataset_id, sites).mapped()
    return replace(snapshot, profiles=(shown_profile("Search region", mapped, units_of(workspace)),))


def with_backdrop(workspace: Workspace, snapshot: Snapshot, size_px: tuple[int, int], *, places: bool) -> Snapshot:
    """With its streets drawn. Where there are none, and `places` allows it, the dataset's incidents trace them."""
    frame = frame_of(snapshot, *size_px)
    layers, dots = layers_in(workspace, frame.bounds), None
    if places and snapshot.dataset_id and "streets" not in layers:
        table = datasets.load_all(workspace, datasets.latest_version(workspace, snapshot.dataset_id).id).table
        dots = table["latitude"].to_numpy(), table["longitude"].to_numpy()
    return replace(snapshot, backdrop=backdrop_of(layers, frame, dots)) if layers or dots else snapshot


def has_basemap(workspace: Workspace, view: Bounds) -> bool:
    """Whether everyone's map of this ground shows streets, from a layer or a tile server."""
    streets = (layer for layer in list_layers(workspace) if layer.kind == "streets")
    return bool(tile_server(workspace)) or any(layer.bounds.overlaps(view) for layer in streets)


def for_sharing(workspace: Workspace, snapshot: Snapshot) -> Snapshot:
    """With a picture of the places that traced the analyst's streets, which a viewer's map would lack."""
    if has_basemap(workspace, frame_of(snapshot, *SHARED_MAP_PX).bounds):
        return snapshot
    return with_backdrop(workspace, snapshot, SHARED_MAP_PX, places=True)


def series_in(snapshot: Snapshot) -> Dossier:
    """The series that a bulletin would be about."""
    if snapshot.dossier is None:
        raise InputError("A bulletin is about incidents, and these are only points; choose a series or a selection.")
    return snapshot.dossier


def draft_bulletin(workspace: Workspace, snapshot: Snapshot) -> BulletinText:
    """BulletinText for the analyst to start from."""
    return bulletin.draft(series_in(snapshot), with_search_region(workspace, snapshot))


def issue_bulletin(
    workspace: Workspace, snapshot: Snapshot, wording: BulletinText, masthead: Masthead, *, addresses: bool = True
) -> bytes:
    """The bulletin as a PDF."""
    mapped = with_backdrop(workspace, with_search_region(workspace, snapshot), bulletin.MAP_SIZE_PX, places=addresses)
    units = units_of(workspace)
    return bulletin.bulletin_pdf(series_in(snapshot), mapped, wording, masthead, units, addresses=addresses)


def export_study(workspace: Workspace, study: Study, kind: ExportKind, *, in_full: bool = False) -> bytes:
    """A study as an offline page or a bundle. Only one exported `in_full` keeps narratives and exact places."""
    bundle = bundle_of(workspace, study)
    if not in_full:
        bundle = for_others(bundle)
    chapters = tuple(
        replace(each, snapshot=with_backdrop(workspace, each.snapshot, offline.MAP_SIZE_PX, places=False))
        for each in bundle.chapters
    )
    bundle = replace(bundle, chapters=chapters)
    return offline.offline_html(bundle, units_of(workspace)) if kind == "html" else write_bundle(bundle)
