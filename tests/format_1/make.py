"""Made this folder's workspace and backup from invented data. It runs only in a checkout of 06390e2:

PYTHONPATH=. python path/to/make.py
"""

import io
import json
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd

from core.casework import accounts, audit, curation, datasets, dismissals, importing, jobs, publishing, studies, views
from core.casework.backup import back_up
from core.casework.dossiers import dossier_of
from core.casework.known_series import link_offenders
from core.casework.layers import add_layer
from core.casework.preferences import set_units
from core.casework.references import choice_of_series
from core.casework.roles import Role
from core.casework.runs import Search
from core.casework.series_store import Change
from core.casework.solved import set_anchors
from core.casework.uploads import stage_upload
from core.casework.workspace import open_workspace
from core.geography.layer_files import read_layer
from core.progress import silent
from core.reports.snapshot import Snapshot
from core.units import Units
from tests import town

HERE = Path(__file__).parent
BY = Change("analyst", "Same way in.")


def upload(workspace, table, name):
    return stage_upload(workspace, io.BytesIO(table.to_csv(index=False).encode()), name, "analyst")


def import_rows(workspace, rows, dataset_id=None):
    details = {"options": {}, "offences": [], "dataset_id": dataset_id, "name": "Town", "user": "analyst"}
    return importing.import_upload(workspace, silent, upload_id=upload(workspace, rows, "town.csv"), **details)


def add_data(workspace, folder):
    rows = town.town_rows()
    rows.loc[rows["incident_id"] == "B-9", ["latitude", "longitude"]] = np.nan
    dataset_id = import_rows(workspace, town.before_the_last_days(rows))["dataset_id"]
    import_rows(workspace, rows, dataset_id)
    on_data_page = pd.DataFrame({"incident_id": ["B-1", "B-2", "B-3"], "series": "S1"})
    importing.import_labels(workspace, dataset_id, upload(workspace, on_data_page, "series.csv"), "analyst")
    version = datasets.latest_version(workspace, dataset_id)
    on_evaluation_page = pd.DataFrame({"incident_id": ["B-4", "B-5", "B-6", "B-7"], "offender": "P-77"})
    link_offenders(workspace, version, upload(workspace, on_evaluation_page, "offenders.csv"))

    line = {"type": "LineString", "coordinates": [(1.97, 47.98), (2.03, 48.02)]}
    (folder / "streets.geojson").write_text(json.dumps({"type": "Feature", "geometry": line, "properties": {}}))
    add_layer(workspace, read_layer(folder / "streets.geojson", "streets"), "streets.geojson", "analyst")
    return version


def add_casework(workspace, version):
    dataset_id = version.dataset_id
    skylights = curation.confirm(workspace, dataset_id, town.SKYLIGHT[:-1], BY, confidence=0.9, name="Skylights")
    skylights = curation.add(workspace, skylights, town.SKYLIGHT[-1:], BY)
    cellars = curation.confirm(workspace, dataset_id, town.CELLAR, BY, name="Cellars")
    curation.describe(workspace, cellars, BY, status="closed", notes="Größe 名")
    dismissals.dismiss(workspace, dataset_id, ["B-10", "B-11", "B-12"], Change("analyst", "A coincidence."))
    anchors = {"series_id": ["S1", cellars.reference], "latitude": [48.001, 47.99], "longitude": [2.002, 1.98]}
    set_anchors(workspace, dataset_id, pd.DataFrame(anchors))
    Search(workspace, version).run()

    shown = Snapshot(dossier_of(workspace, version, choice_of_series(skylights))).pinned_to(version)
    view = views.save_view(
        workspace, publishing.with_search_region(workspace, shown), "Skylights", "Look north.", user="analyst"
    )
    views.revoke(workspace, views.save_view(workspace, shown, "Withdrawn", user="analyst").id)
    steps = (studies.Step(view.id, "All by the roof."),)
    studies.save_study(workspace, studies.Study("Roof entries", "One offender.", steps, "analyst"))


with tempfile.TemporaryDirectory() as directory:
    workspace = open_workspace(directory)
    workspace.set_setting("demo_installed", True)
    set_units(workspace, Units.MILES)
    accounts.add_account(workspace, "administrator", Role.ADMINISTRATOR, "four words will do")
    accounts.add_account(workspace, "viewer", Role.VIEWER, None)
    add_casework(workspace, add_data(workspace, Path(directory)))
    audit.record(workspace, "analyst", "edit", {"what": "case study"})
    jobs.submit(workspace, "core.casework.runs:run_search", {}, "analyst")

    back_up(workspace, HERE / "backup.zip")
    workspace.engine.dispose()
    with zipfile.ZipFile(HERE / "workspace.zip", "w", zipfile.ZIP_DEFLATED) as zipped:
        zipped.write(Path(directory) / "throughline.sqlite", "throughline.sqlite")
