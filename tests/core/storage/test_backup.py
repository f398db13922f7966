import json
import zipfile

import pytest

from cli import main
from core.errors import InputError
from core.storage import backup, schema
from core.storage.backup import back_up, restore
from core.storage.cache import cached, lookup
from core.storage.workspace import open_workspace
from tests.core.storage.filling import add_dataset, fill


def contents(workspace):
    with workspace.reading() as db:
        tables = set(schema.metadata.sorted_tables) - schema.TRANSIENT
        rows = {table.name: db.execute(table.select().order_by(table.c.id)).all() for table in tables}
    return rows | {"settings": [row for row in rows["settings"] if row.name != "secret"]}


@pytest.fixture
def archive(tmp_path):
    source = open_workspace(tmp_path / "source")
    fill(source)
    back_up(source, tmp_path / "backup.zip")
    return tmp_path / "backup.zip"


def test_every_value_survives_a_trip_through_either_database(any_workspace, archive, tmp_path):
    restore(any_workspace, archive)
    back_up(any_workspace, tmp_path / "again.zip")
    back = open_workspace(tmp_path / "back")
    restore(back, tmp_path / "again.zip")
    source = open_workspace(tmp_path / "source")
    assert contents(back) == contents(any_workspace) == contents(source)
    assert all(contents(back).values())
    assert source.secret.encode() not in zipfile.ZipFile(archive).read("settings.jsonl")


def test_a_backup_is_of_one_moment(any_workspace, tmp_path, monkeypatch):
    write_table = backup._write_table

    def write_while_others_work(db, table, zipped):
        count = write_table(db, table, zipped)
        any_workspace.set_document(add_dataset(any_workspace), "weights", [1])
        return count

    monkeypatch.setattr(backup, "_write_table", write_while_others_work)
    counts = back_up(any_workspace, tmp_path / "backup.zip")
    assert (counts["datasets"], counts["documents"]) == (0, 0)


def test_work_is_overwritten_only_on_request(workspace, archive):
    old = add_dataset(workspace)
    cached(workspace, old, "key", lambda: "result")
    with pytest.raises(InputError, match="not empty"):
        restore(workspace, archive)
    restore(workspace, archive, replace=True)
    assert [row.id for row in contents(workspace)["datasets"]] == ["datasets"]
    assert lookup(workspace, old, "key") is None


@pytest.mark.parametrize(
    ("member", "content", "message"),
    [
        ("views.jsonl", b"", "damaged"),
        ("views.jsonl", b"[1]", "damaged"),
        ("views/views.snapshot", None, "damaged"),
        ("dataset_versions/dataset_versions.rejected", None, "damaged"),
        ("throughline.json", json.dumps({"format": 0, "rows": {}, "files": 1}), "damaged"),
        ("throughline.json", None, "not a Throughline backup"),
        ("throughline.json", json.dumps({"format": schema.FORMAT_VERSION + 1}), "newer Throughline"),
    ],
)
def test_a_bad_archive_changes_nothing(workspace, archive, tmp_path, member, content, message):
    with zipfile.ZipFile(archive) as good, zipfile.ZipFile(tmp_path / "bad.zip", "w") as bad:
        for name in good.namelist():
            if (data := content if name == member else good.read(name)) is not None:
                bad.writestr(name, data)
    add_dataset(workspace)
    before = contents(workspace)
    with pytest.raises(InputError, match=message):
        restore(workspace, tmp_path / "bad.zip", replace=True)
    assert contents(workspace) == before


def test_a_backup_replaces_only_another_backup(workspace, archive, tmp_path):
    back_up(workspace, archive)
    (tmp_path / "export.csv").write_text("precious")
    with pytest.raises(InputError, match="not a Throughline backup"):
        back_up(workspace, tmp_path / "export.csv")
    assert (tmp_path / "export.csv").read_text() == "precious"


def test_the_commands(tmp_path, capsys):
    add_dataset(open_workspace(tmp_path / "old"))
    main(["backup", str(tmp_path / "b.zip"), "--workspace", str(tmp_path / "old")])
    main(["restore", str(tmp_path / "b.zip"), "--workspace", str(tmp_path / "new")])
    assert contents(open_workspace(tmp_path / "new"))["datasets"][0].name == "Town"
    with pytest.raises(SystemExit, match="2"):
        main(["backup", str(tmp_path / "b.zip"), "--workspace", str(tmp_path / "mistyped")])
    assert "no workspace in that folder" in capsys.readouterr().err
