from functools import partial

from core.casework import evaluations
from core.casework.datasets.versioning import create_dataset
from core.casework.evaluations import Evaluations
from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dismissals import dismiss
from core.casework.patterns.registers import store_grouping
from core.incidents.records import records_of
from core.progress import silent
from core.series.offence_groups import Grouping
from tests import town
from tests.core.series.crime_tables import town_with_series

BY = Change("analyst")


def test_only_a_dismissal_counts_against_the_search(analyst, workspace, search):
    words = analyst.words("/series", "?series=n1&tab=accuracy")
    assert "Of 1 candidate checked so far, 1 held up and 0 did not" in words
    assert "operating point" not in words
    dismiss(workspace, search.version.dataset_id, town.CELLAR, BY)
    assert "Of 2 candidates checked so far, 1 held up and 1 did not" in analyst.words("/evaluation")


def test_confirming_series_leaves_the_evaluation_as_it_was(workspace, imported, monkeypatch):
    monkeypatch.setattr(evaluations, "evaluate", lambda incidents, grouping, planted, progress: planted)
    Evaluations(workspace, imported).run("series", silent)
    for first in range(0, 30, 3):
        curation.confirm(workspace, imported.dataset_id, [f"B-{first + k}" for k in range(3)], BY)
    assert Evaluations(workspace, imported).of_series() is True
    store_grouping(workspace, imported.dataset_id, Grouping(moved={"Burglary": "Theft"}))
    assert Evaluations(workspace, imported).of_series() is None


def test_the_planted_test_stands_beside_the_one_on_known_series(analyst, workspace, monkeypatch):
    version = create_dataset(workspace, "Town", records_of(town_with_series(8, count=100)))
    monkeypatch.setattr(evaluations, "evaluate", partial(evaluations.evaluate, mip_seconds=0.05))
    for planted in (False, True):
        Evaluations(workspace, version, planted).run("series", silent)
    Evaluations(workspace, version).run("replay", silent)
    known = analyst.words("/evaluation")
    assert "On known series On planted series" in known
    assert "of 8 known series" in known
    assert "of 8 series planted in your data" in analyst.words("/evaluation", "?on=planted")
    assert "Of 8 known series of five or more crimes" in analyst.words("/evaluation", "?tab=replay")
    assert "Replaying your data" in analyst.words("/evaluation", "?tab=replay&on=planted")
