import pytest

from core.casework.datasets.selections import save_selection
from core.casework.patterns import curation, fitting
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dossiers import closed_matches, dossier_in, similar_crimes
from core.casework.patterns.inbox import inbox_of
from core.casework.patterns.ranking import choices_with, ranked
from core.casework.patterns.references import choice_of_ids, choice_of_series, open_candidates, resolve
from core.casework.patterns.searches import NotSearchedError, Search
from core.errors import InputError
from core.storage.cache import purge
from tests import town

BY = Change("analyst")


def searched(workspace, version, **options):
    return fitting.searched(Search(workspace, version, **options))


@pytest.fixture
def yesterday(workspace, tmp_path):
    return searched(workspace, town.load(workspace, town.before_the_last_days(town.town_rows()), tmp_path))


@pytest.fixture
def today(workspace, tmp_path, yesterday):
    return lambda: searched(workspace, town.load(workspace, town.town_rows(), tmp_path, into=yesterday.version))


def test_the_two_series_come_first_and_the_latest_leads_by_date(yesterday):
    best = choices_with(yesterday, "review")[:2]
    assert {choice.incident_ids for choice in best} == {tuple(town.SKYLIGHT[:-1]), tuple(town.CELLAR)}
    assert [entry.choice.incident_ids[0] for entry in ranked(yesterday, best, "recent", 5)] == ["SKY-1", "CEL-1"]


def test_a_repeated_search_is_not_computed_again(workspace, yesterday, monkeypatch):
    monkeypatch.setattr(fitting, "fit_evidence", None)
    assert searched(workspace, yesterday.version).last_run.id == yesterday.last_run.id


def test_a_lost_cache_gives_the_same_candidates_again(workspace, yesterday):
    purge(workspace, yesterday.version.dataset_id)
    with pytest.raises(NotSearchedError):
        inbox_of(Search(workspace, yesterday.version))
    assert searched(workspace, yesterday.version).last_run.candidates == yesterday.last_run.candidates


def test_a_search_within_a_selection_sees_nothing_else(workspace, yesterday):
    ids = [each for each in yesterday.incidents.ids if not each.startswith("SKY")]
    within = save_selection(workspace, yesterday.version.dataset_id, {"incident_ids": ids})
    found = {
        each
        for choice in open_candidates(searched(workspace, yesterday.version, within=within))
        for each in choice.incident_ids
    }
    assert found >= set(town.CELLAR)
    assert found.isdisjoint(town.SKYLIGHT)


def test_the_inbox_suggests_a_new_report_and_notices_a_quiet_series(workspace, yesterday, today):
    skylights = curation.confirm(workspace, yesterday.version.dataset_id, town.SKYLIGHT[:-1], BY)
    cellars = curation.confirm(workspace, yesterday.version.dataset_id, town.CELLAR, BY)
    search = today()
    inbox = inbox_of(search)
    assert [(each.series, each.crime.incident_id) for each in inbox.suggestions] == [(skylights, "SKY-8")]
    assert ([series for series, _ in inbox.active], [series for series, _ in inbox.quiet]) == ([skylights], [cellars])

    skylights = curation.reject(workspace, skylights, ["SKY-8"], BY)
    choice = choice_of_series(skylights)
    assert inbox_of(search).suggestions == ()
    offered = (*dossier_in(search, choice).near_misses, *similar_crimes(search, choice))
    assert "SKY-8" not in [crime.incident_id for crime in offered]


def test_an_unconfirmed_candidate_that_grew_is_a_lead_and_its_old_link_still_opens(yesterday, today):
    old = next(choice for choice in open_candidates(yesterday) if "SKY-1" in choice.incident_ids)
    search = today()
    lead = inbox_of(search).leads[0]
    assert (lead.choice.incident_ids, lead.new_reports, lead.is_new) == (tuple(town.SKYLIGHT), 1, False)
    assert resolve(search, old.reference) == old
    with pytest.raises(InputError, match="not in this dataset"):
        resolve(search, "n99")


def test_a_closed_series_with_the_same_mo_is_matched(workspace, yesterday):
    for ids in (town.SKYLIGHT[:3], town.CELLAR):
        series = curation.confirm(workspace, yesterday.version.dataset_id, ids, BY)
        curation.describe(workspace, series, BY, status="closed")
    assert [title for _, title, _ in closed_matches(yesterday, choice_of_ids(town.SKYLIGHT[3:-1]))] == ["Series 1"]


def test_a_dossier_doubts_a_stranger(yesterday):
    dossier = dossier_in(yesterday, choice_of_ids([*town.CELLAR, "B-3"]))
    probability = {crime.incident_id: crime.probability for crime in dossier.members}
    assert probability.pop("B-3") < 0.1 < 0.8 < min(probability.values())
    assert "B-3" in [doubt.incident_id for doubt in dossier.inspection.doubts]
