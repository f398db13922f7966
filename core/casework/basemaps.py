"""The workspace's basemap: tiles drawn from its layers, or a tile server that it has opted into."""

import io
import re

from core.casework.datasets import datasets
from core.casework.layers import layers_in
from core.errors import InputError
from core.geography.basemap import draw_basemap
from core.geography.mercator import TILE_PX, WORLD_PX_AT_ZOOM_0, Frame
from core.storage.cache import cached
from core.storage.workspace import Workspace

MIN_ZOOM, MAX_ZOOM = 1, 19
OPENSTREETMAP = "https://tile.openstreetmap.org/{z}/{x}/{y}.png"
_TILE_ADDRESS = re.compile(r"https?://(\{s\}\.)?[a-z0-9.-]+(:\d+)?/(\{(-?y|[xzrs])\}|[^\s{}<>\"'])+")


def draw_tile(workspace: Workspace, zoom: int, column: int, row: int, dark: bool, version_id: str | None) -> bytes:
    """One tile as a PNG. With a version, its incidents' places stand in where there are no streets."""
    if not MIN_ZOOM <= zoom <= MAX_ZOOM or max(column, row) * TILE_PX >= WORLD_PX_AT_ZOOM_0 * 2**zoom:
        raise InputError("There is no such map tile; reload the page.")
    frame = Frame.of_tile(zoom, column, row)
    layers = layers_in(workspace, frame.bounds)
    dataset_id = datasets.version(workspace, version_id).dataset_id if version_id else None

    def draw() -> bytes:
        table = datasets.load_all(workspace, version_id).table if version_id else None
        places = None if table is None else (table["latitude"].to_numpy(), table["longitude"].to_numpy())
        content = io.BytesIO()
        draw_basemap(layers, frame, dark, places).save(content, "PNG", compress_level=1)
        return content.getvalue()

    return cached(
        workspace, dataset_id, ("tile", frame if layers or version_id else None, dark, layers, version_id), draw
    )


def tile_server(workspace: Workspace) -> str:
    """The address template of the chosen tile server; empty while nothing leaves the machine."""
    return workspace.setting("tile_url", "")


def set_tile_server(workspace: Workspace, template: str) -> None:
    """Remember a tile server for everyone in the workspace. An empty template switches it off."""
    template = template.strip()
    has_place = all(part in template for part in ("{z}", "{x}", "y}"))
    if template and not (has_place and _TILE_ADDRESS.fullmatch(template)):
        raise InputError(f"A tile server's address needs {{z}}, {{x}} and {{y}}; write it like {OPENSTREETMAP}.")
    workspace.set_setting("tile_url", template or None)
