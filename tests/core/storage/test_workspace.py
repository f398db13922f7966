import io
import math
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta, timezone

import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from core.errors import InputError
from core.storage import faults, schema, uploads
from core.storage.workspace import open_workspace
from tests import ROOT
from tests.core.storage.filling import add_dataset, fill, row_counts


def test_the_migrations_make_exactly_the_declared_tables(any_workspace):
    with any_workspace.reading() as db:
        assert compare_metadata(MigrationContext.configure(db), schema.metadata) == []


def test_a_newer_workspace_is_refused(any_workspace):
    with any_workspace.transaction() as db:
        db.exec_driver_sql(f"UPDATE alembic_version SET version_num = '{schema.FORMAT_VERSION + 1}'")
    with pytest.raises(InputError, match="install a newer Throughline"):
        open_workspace(*any_workspace.location)


def test_an_up_to_date_workspace_opens_without_alembic(workspace):
    program = "import sys; from core.storage.workspace import *; current_workspace(); print('alembic' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", program], cwd=ROOT, text=True).strip() == "False"


def test_a_damaged_database_is_named_as_such(tmp_path):
    (tmp_path / "throughline.sqlite").write_bytes(b"not a database" * 100)
    with pytest.raises(InputError, match="damaged; restore a backup"):
        open_workspace(tmp_path)


def test_a_failure_undoes_the_whole_transaction_with_its_nested_parts(any_workspace):
    def change():
        with any_workspace.transaction():
            any_workspace.set_setting("units", "miles")
            assert any_workspace.setting("units") == "miles"
            raise InputError("No.")

    with pytest.raises(InputError):
        change()
    assert any_workspace.setting("units", "unset") == "unset"


def test_numbers_taken_together_are_never_repeated(any_workspace):
    with ThreadPoolExecutor(6) as pool:
        numbers = pool.map(lambda _: any_workspace.next_number("series"), range(30))
    assert sorted(numbers) == list(range(1, 31))


def test_awkward_values_come_back_the_same_from_both_databases(any_workspace):
    noon_in_tokyo = datetime(2026, 5, 1, 12, tzinfo=timezone(timedelta(hours=9)))
    with any_workspace.transaction() as db:
        db.execute(schema.datasets.insert().values(name="東京\0", created_at=noon_in_tokyo, body=[math.nan, "a\0"]))
        row = db.execute(schema.datasets.select()).one()
    assert (row.name, row.created_at, row.body[1]) == ("東京", datetime(2026, 5, 1, 3, tzinfo=UTC), "a\0")
    assert math.isnan(row.body[0])


def test_deleting_a_dataset_deletes_all_that_came_from_it(any_workspace):
    dataset_id = fill(any_workspace)
    with any_workspace.transaction() as db:
        db.execute(schema.datasets.delete().filter_by(id=dataset_id))
    left = {name for name, count in row_counts(any_workspace).items() if count}
    assert left == {"settings", "users", "sessions", "audit", "uploads", "upload_parts"}


def test_a_read_only_workspace_refuses_casework_but_remembers_searches(workspace):
    dataset_id = add_dataset(workspace)
    workspace.make_read_only()
    with pytest.raises(InputError, match="read-only"):
        workspace.set_document(dataset_id, "weights", [1])
    with workspace.transaction() as db:
        assert db.execute(schema.runs.insert().values(dataset_id=dataset_id, version=1)).inserted_primary_key


def test_an_upload_comes_back_whole_under_a_harmless_name(any_workspace, monkeypatch):
    monkeypatch.setattr(uploads, "PART_BYTES", 100)
    content = bytes(range(256)) * 5
    upload_id = uploads.stage_upload(any_workspace, io.BytesIO(content), "../exports/Zürich.csv", "analyst")
    with uploads.staged_upload(any_workspace, upload_id) as path:
        assert (path.name, path.read_bytes()) == ("_exports_Zürich.csv", content)
    assert not path.exists()
    monkeypatch.setattr(uploads, "KEEP", timedelta(0))
    uploads.discard_stale_uploads(any_workspace)
    with pytest.raises(InputError, match="upload it again"), uploads.staged_upload(any_workspace, upload_id):
        pass


def test_a_full_disk_is_explained_and_loses_nothing(workspace):
    workspace.set_setting("agency", "Kept")
    with workspace.reading() as db:
        pages = db.exec_driver_sql("PRAGMA page_count").scalar()
    sa.event.listen(workspace.engine, "engine_connect", lambda db: _limit_pages(db, pages))
    with pytest.raises(sa.exc.OperationalError) as failure:
        uploads.stage_upload(workspace, io.BytesIO(bytes(10**6)), "big.csv", "analyst")
    assert "The disk is full" in faults.explain(failure.value)
    assert (workspace.setting("agency"), row_counts(workspace)["uploads"]) == ("Kept", 0)


def _limit_pages(db, pages):
    db.connection.execute(f"PRAGMA max_page_count = {pages}")


def test_a_fault_is_logged_without_its_message(caplog):
    case_number = "26-" + "004417"
    try:
        raise KeyError(case_number)
    except KeyError as error:
        sentence = faults.report(error)
    assert "test_a_fault_is_logged_without_its_message" in caplog.text
    assert case_number not in caplog.text + sentence
