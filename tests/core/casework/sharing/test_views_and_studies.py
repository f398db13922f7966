from dataclasses import replace
from datetime import timedelta

import pytest

from core.casework.datasets import datasets
from core.casework.sharing import views
from core.casework.sharing.publishing import export_study, pinned
from core.casework.sharing.studies import Step, Study, add_bundle, bundle_of, delete_study, list_studies, save_study
from core.errors import InputError
from core.reports.bundle import read_bundle
from core.reports.snapshot import Snapshot
from core.storage import schema
from core.storage.workspace import open_workspace
from tests import town
from tests.core.reports import samples

SERIES = Snapshot(samples.dossier())


def study_of(workspace, *titles, snapshot=SERIES):
    steps = tuple(Step(views.save_view(workspace, snapshot, title).id, f"On {title}") for title in titles)
    return save_study(workspace, Study("A study", steps=steps))


def test_a_view_is_the_same_after_a_restart(workspace):
    snapshot = samples.snapshot()
    view = views.save_view(workspace, snapshot, " Skylights ", "Look north.", user="analyst")
    assert (view.title, view.note, view.created_by) == ("Skylights", "Look north.", "analyst")
    assert views.open_view(open_workspace(workspace.directory), view.id) == (view, snapshot)


def test_a_link_ends_when_it_expires_or_is_revoked(workspace):
    view = views.save_view(workspace, SERIES, "Skylights", expires_at=schema.now() - timedelta(seconds=1))
    with pytest.raises(InputError, match="expired"):
        views.open_view(workspace, view.id)
    views.set_expiry(workspace, view.id, schema.now() + timedelta(days=1))
    assert views.open_view(workspace, view.id)[1] == SERIES
    views.revoke(workspace, view.id)
    with pytest.raises(InputError, match="revoked"):
        views.open_view(workspace, view.id)


def test_a_blank_title_or_an_unknown_link_says_so(workspace):
    with pytest.raises(InputError, match="title is blank"):
        views.save_view(workspace, SERIES, "  ")
    with pytest.raises(InputError, match="no shared view"):
        views.open_view(workspace, "nothing")


def test_views_and_their_study_go_with_the_dataset(workspace, tmp_path):
    version = town.load(workspace, town.town_rows(), tmp_path)
    study_of(workspace, "One", snapshot=pinned(SERIES, version))
    datasets.delete_dataset(workspace, version.dataset_id)
    assert (views.list_views(workspace), list_studies(workspace)) == ([], [])


def test_steps_move_with_their_commentary_and_a_stale_edit_is_refused(workspace):
    study = study_of(workspace, "A", "B", "C")
    saved = save_study(workspace, study.moved(2, -1).without(0))
    assert [step.commentary for step in saved.steps] == ["On C", "On B"]
    with pytest.raises(InputError, match="changed while you were editing"):
        save_study(workspace, replace(study, title="Mine"))
    assert list_studies(workspace) == [saved]


def test_a_revoked_view_is_not_exported(workspace):
    study = study_of(workspace, "A", "B")
    views.revoke(workspace, study.steps[0].view_id)
    assert [chapter.title for chapter in bundle_of(workspace, study).chapters] == ["B"]


def test_another_workspace_imports_the_bundle_and_deletes_it_whole(workspace, tmp_path):
    study = add_bundle(workspace, samples.bundle())
    (tmp_path / "study.json").write_bytes(export_study(workspace, study, "json", in_full=True))
    other = open_workspace(tmp_path / "other")
    imported = add_bundle(other, read_bundle(tmp_path / "study.json"))
    assert bundle_of(other, imported) == samples.bundle()
    delete_study(other, imported.id)
    assert views.list_views(other) == []


def test_a_failed_import_leaves_nothing(workspace):
    with pytest.raises(InputError, match="title is blank"):
        add_bundle(workspace, replace(samples.bundle(), title=""))
    assert views.list_views(workspace) == []
