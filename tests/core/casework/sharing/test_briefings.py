from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change, Series
from core.casework.patterns.fitting import searched
from core.casework.patterns.searches import Search
from core.casework.sharing.briefings import Briefing, casework_slide
from tests import town
from tests.core.reports.samples import pdf_pages

NOW = datetime(2026, 6, 30, tzinfo=UTC)


@pytest.fixture
def version(workspace, tmp_path):
    rows = town.town_rows().assign(address="12 Juniper Walk", narrative="A tricycle was left in the hall.")
    version = town.load(workspace, rows, tmp_path)
    curation.confirm(workspace, version.dataset_id, town.SKYLIGHT, Change("analyst"))
    searched(Search(workspace, version))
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


def test_series_are_new_active_or_closed():
    recently, long_ago = NOW - timedelta(days=3), NOW - timedelta(days=60)
    old = Series("id", "dataset", 0, created_at=long_ago)
    series = [
        replace(old, number=1, created_at=recently),
        replace(old, number=2),
        replace(old, number=3, status="closed", created_at=recently, closed_at=recently),
        replace(old, number=4, status="closed", closed_at=long_ago),
        replace(old, number=5, status="dormant"),
    ]
    slide = casework_slide(series, NOW)
    assert [[name for name, _ in group.entries] for group in slide.groups] == [["Series 1"], ["Series 2"], ["Series 3"]]
    assert slide.footnote == "1 dormant series not listed."
