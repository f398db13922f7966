"""The workspace's map layers. Each is used only where it lies, whichever dataset is open."""

import io
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from functools import lru_cache

import pyarrow as pa
import pyarrow.parquet as pq
import shapely
import sqlalchemy as sa
from numpy.typing import ArrayLike

from core.errors import InputError
from core.geography.bounds import Bounds
from core.geography.layer_files import read_layer
from core.geography.layers import Layer, LayerKind, Layers
from core.progress import Progress
from core.storage import schema
from core.storage.uploads import discard_upload, staged_upload
from core.storage.workspace import Workspace

# Streets and people must lie under the crimes. A river or a railway matters from further away.
_REACH_M = {"streets": 1000, "population": 1000, "districts": 1000, "transit": 5000, "water": 5000, "parks": 5000}
# Two of these over one place would count its residents, or name it, twice.
_ONE_AT_A_TIME = ("population", "districts")


@dataclass(frozen=True)
class StoredLayer:
    """What is known of a layer without loading it."""

    id: str
    kind: LayerKind
    name: str
    shape_count: int
    bounds: Bounds
    fictional: bool

    def covers(self, latitudes: ArrayLike, longitudes: ArrayLike) -> bool:
        """Whether at least half of the points are on it or near it."""
        near = self.bounds.grown(_REACH_M[self.kind]).holds(latitudes, longitudes)
        return bool(near.any() and near.mean() >= 0.5)


def add_layer(workspace: Workspace, layer: Layer, name: str, user: str = "", dataset_id: str | None = None) -> str:
    """Store a layer, unless the same one is there, and return its id. The demo's go when its dataset does."""
    content = io.BytesIO()
    table = pa.table({"shape": shapely.to_wkb(layer.shapes), "name": layer.names, "value": layer.values})
    pq.write_table(table, content, compression="zstd")
    body = {"fingerprint": layer.fingerprint, "shapes": len(layer.shapes), "bounds": astuple(layer.bounds)}
    row = {"id": schema.new_id(), "kind": layer.kind, "name": name[:200], "body": body, "content": content.getvalue()}
    with workspace.transaction() as db:
        for stored in db.execute(sa.select(schema.layers.c.id, schema.layers.c.body)).all():
            if stored.body["fingerprint"] == layer.fingerprint:
                return str(stored.id)
        db.execute(schema.layers.insert().values(dataset_id=dataset_id, created_by=user, **row))
    return str(row["id"])


def import_layer(
    workspace: Workspace, progress: Progress, *, upload_id: str, kind: LayerKind, user: str, **options: str | None
) -> str:
    """A job: read and store an uploaded file, with the options of `read_layer`. A failure keeps the upload."""
    progress(0.1, "Reading the layer")
    with staged_upload(workspace, upload_id) as path:
        layer = read_layer(path, kind, **options)
    progress(0.7, "Storing the layer")
    layer_id = add_layer(workspace, layer, path.name, user)
    discard_upload(workspace, upload_id)
    return layer_id


def remove_layer(workspace: Workspace, layer_id: str) -> None:
    with workspace.transaction() as db:
        db.execute(schema.layers.delete().filter_by(id=layer_id))


def list_layers(workspace: Workspace) -> list[StoredLayer]:
    """Newest first."""
    with workspace.reading() as db:
        rows = db.execute(sa.select(*schema.light(schema.layers)).order_by(schema.layers.c.created_at.desc())).all()
    return [
        StoredLayer(row.id, row.kind, row.name, row.body["shapes"], Bounds(*row.body["bounds"]), bool(row.dataset_id))
        for row in rows
    ]


def layers_at(workspace: Workspace, latitudes: ArrayLike, longitudes: ArrayLike) -> Layers:
    """The layers that cover these points."""
    return _load(workspace, (stored for stored in list_layers(workspace) if stored.covers(latitudes, longitudes)))


def layers_in(workspace: Workspace, view: Bounds) -> Layers:
    """The layers that show in a view."""
    return _load(workspace, (stored for stored in list_layers(workspace) if stored.bounds.grown(500).overlaps(view)))


def _load(workspace: Workspace, newest_first: Iterable[StoredLayer]) -> Layers:
    ids: dict[LayerKind, tuple[str, ...]] = {}
    for stored in newest_first:
        if stored.kind not in ids or stored.kind not in _ONE_AT_A_TIME:
            ids[stored.kind] = (*ids.get(stored.kind, ()), stored.id)
    return {kind: _joined(workspace, of_kind) for kind, of_kind in ids.items()}


@lru_cache(maxsize=24)
def _joined(workspace: Workspace, layer_ids: tuple[str, ...]) -> Layer:
    with workspace.reading() as db:
        rows = db.execute(schema.layers.select().where(schema.layers.c.id.in_(layer_ids)).order_by("id")).all()
    if len(rows) < len(layer_ids):
        raise InputError("A map layer has just been removed; try again.")
    parts = []
    for row in rows:
        shapes, names, values = (column.to_numpy() for column in pq.ParquetFile(io.BytesIO(row.content)).read())
        parts.append(Layer(row.kind, shapely.from_wkb(shapes), names, values, row.body["fingerprint"]))
    return Layer.joined(parts)
