import re

from core.casework.sharing.publishing import export_study
from core.casework.sharing.studies import add_bundle, bundle_of, list_studies
from core.demo.install import install_demo
from core.reports.bundle import read_bundle
from core.storage.workspace import open_workspace


def test_the_six_studies_show_what_they_are_for_and_travel_with_their_streets(workspace, tmp_path):
    install_demo(workspace)
    studies = list_studies(workspace)
    runs, spree, strays, models, subway, bases = (bundle_of(workspace, study).chapters for study in studies)
    assert "M.O. has changed" in runs[1].commentary
    assert int(re.search(r"(\d+) of them span the gap", runs[2].commentary)[1]) > 0
    assert len({(mark.latitude, mark.longitude) for mark in spree[0].snapshot.marks}) < 3
    least_likely = sorted(strays[0].snapshot.dossier.members, key=lambda crime: crime.probability)[:2]
    assert "crimes {} and {} are".format(*sorted(crime.number for crime in least_likely)) in strays[0].commentary
    assert [profile.heat.is_probability for profile in models[0].snapshot.profiles] == [False, True]
    assert re.search("transit|times as far", subway[1].commentary)
    assert "Two bases" in bases[0].commentary

    other = open_workspace(tmp_path / "other")
    for study in studies:
        (tmp_path / "study.json").write_bytes(export_study(workspace, study, "json"))
        imported = bundle_of(other, add_bundle(other, read_bundle(tmp_path / "study.json")))
        assert all(chapter.snapshot.backdrop for chapter in imported.chapters)
