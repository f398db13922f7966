import pytest

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.searches import Search
from core.casework.sharing.briefings import Briefing
from tests import town
from tests.core.reports.samples import pdf_pages


@pytest.fixture
def version(workspace, tmp_path):
    rows = town.town_rows().assign(address="12 Juniper Walk", narrative="A tricycle was left in the hall.")
    version = town.load(workspace, rows, tmp_path)
    curation.confirm(workspace, version.dataset_id, town.SKYLIGHT, Change("analyst"))
    Search(workspace, version).run()
    return version


def test_a_viewer_gets_confirmed_series_only_and_no_address_or_narrative(workspace, version):
    candidate = Briefing(workspace, version, for_analyst=True).choices()[-1]
    assert candidate.series is None
    trends, casework, series = pdf_pages(
        Briefing(workspace, version, for_analyst=False).pdf([candidate.reference, "n1"])
    )
    assert "no data" in trends
    assert "New (1)" in casework
    assert "Skylight" in series
    assert "Juniper" not in series
    assert "tricycle" not in series
