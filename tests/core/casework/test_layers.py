import io

import pytest
import shapely

from core.casework.basemaps import OPENSTREETMAP, draw_tile, set_tile_server, tile_server
from core.casework.layers import add_layer, import_layer, layers_at, list_layers, remove_layer
from core.errors import InputError
from core.geography.layers import Layer
from core.progress import silent
from core.storage.uploads import stage_upload, staged_upload
from core.storage.workspace import open_workspace
from tests.core.geography.layer_files import BLOCKS, STREETS, geojson

HERE = [42.375], [-71.09]
TILE_HERE = 14, 2478, 3029


def test_a_layer_reads_back_the_same_after_a_restart(any_workspace):
    layer = Layer.build("streets", STREETS, ["Rue de l'Église", ""], [1, 0])
    add_layer(any_workspace, layer, "streets.zip")
    stored = layers_at(open_workspace(*any_workspace.location), *HERE)["streets"]
    assert Layer.build("streets", stored.shapes, stored.names, stored.values).fingerprint == layer.fingerprint


def test_a_layer_is_used_only_where_it_lies(workspace):
    add_layer(workspace, Layer.build("streets", STREETS), "streets")
    assert list(layers_at(workspace, [42.375, 42.376, 34.0], [-71.09, -71.09, -118.4])) == ["streets"]
    assert layers_at(workspace, [42.375, 34.0, 34.1], [-71.09, -118.4, -118.4]) == {}
    assert layers_at(workspace, [], []) == {}


def test_lines_and_stations_join_but_residents_are_not_counted_twice(workspace):
    add_layer(workspace, Layer.build("transit", STREETS), "lines")
    add_layer(workspace, Layer.build("transit", [shapely.Point(-71.09, 42.37)]), "stations")
    add_layer(workspace, Layer.build("transit", STREETS), "lines again")
    add_layer(workspace, Layer.build("population", BLOCKS, values=[1, 2]), "old census")
    newer = add_layer(workspace, Layer.build("population", BLOCKS, values=[10, 20]), "new census")
    assert len(layers_at(workspace, *HERE)["transit"].shapes) == 3
    assert layers_at(workspace, *HERE)["population"].values.sum() == 30
    remove_layer(workspace, newer)
    assert layers_at(workspace, *HERE)["population"].values.sum() == 3


def test_a_failed_import_adds_nothing_and_keeps_the_file_for_another_try(workspace, tmp_path):
    content = geojson(tmp_path / "blocks.geojson", BLOCKS, people=[3, 4]).read_bytes()
    upload = {"upload_id": stage_upload(workspace, io.BytesIO(content), "blocks.geojson", ""), "user": ""}
    with pytest.raises(InputError, match=r"counts residents \(people\); name the one"):
        import_layer(workspace, silent, kind="population", **upload)
    assert list_layers(workspace) == []
    import_layer(workspace, silent, kind="population", field="people", **upload)
    assert [layer.name for layer in list_layers(workspace)] == ["blocks.geojson"]
    with pytest.raises(InputError), staged_upload(workspace, upload["upload_id"]):
        pass


def test_tiles_follow_the_layers(workspace):
    blank = draw_tile(workspace, *TILE_HERE, False, None)
    layer_id = add_layer(workspace, Layer.build("water", BLOCKS), "water")
    assert draw_tile(workspace, *TILE_HERE, False, None) != blank
    remove_layer(workspace, layer_id)
    assert draw_tile(workspace, *TILE_HERE, False, None) == blank
    with pytest.raises(InputError):
        draw_tile(workspace, 2, 2, 0, False, None)


@pytest.mark.parametrize(
    "address", ["tiles.example/{z}/{x}/{y}", "https://tiles.example/", "https://tiles.example/{z}/{x}/{y}/{key}"]
)
def test_the_tile_server_is_off_until_a_usable_address_is_given(workspace, address):
    with pytest.raises(InputError):
        set_tile_server(workspace, address)
    assert tile_server(workspace) == ""
    set_tile_server(workspace, OPENSTREETMAP)
    assert tile_server(workspace) == OPENSTREETMAP
