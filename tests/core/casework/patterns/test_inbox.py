import pandas as pd

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dossiers import closed_matches, dossier_in, look_alikes, similar_crimes
from core.casework.patterns.inbox import inbox_of
from core.casework.patterns.references import choice_of_ids, choice_of_series
from tests import town

BY = Change("analyst")
UNRELATED = town.like("B-3", "B-new", 0, latitude=48.05)


def suggested(search):
    return [(each.series.number, each.crime.incident_id) for each in inbox_of(search).suggestions]


def test_a_suggestion_stays_until_it_is_decided(workspace, yesterday, today, imported):
    skylights = curation.confirm(workspace, yesterday.version.dataset_id, town.SKYLIGHT[:-1], BY, number=1)
    cellars = curation.confirm(workspace, yesterday.version.dataset_id, town.CELLAR, BY)
    inbox = inbox_of(search := today())
    assert suggested(search) == [(1, "SKY-8")]
    assert ([series for series, _ in inbox.active], [series for series, _ in inbox.quiet]) == ([skylights], [cellars])
    search = imported(UNRELATED)
    assert suggested(search) == [(1, "SKY-8")]

    choice = choice_of_series(curation.reject(workspace, skylights, ["SKY-8"], BY))
    assert suggested(search) == []
    offered = (*dossier_in(search, choice).near_misses, *similar_crimes(search, choice))
    assert "SKY-8" not in [crime.incident_id for crime in offered]


def test_a_quiet_series_gets_a_match_from_an_import_that_nobody_looked_at(workspace, yesterday, imported):
    cellars = curation.confirm(workspace, yesterday.version.dataset_id, town.CELLAR, BY)
    curation.describe(workspace, cellars, BY, status="dormant")
    imported(town.like("CEL-6", "CEL-7", 186, means="Pried"))
    assert suggested(imported(UNRELATED)) == [(cellars.number, "CEL-7")]


def test_a_candidate_that_an_import_brought_is_a_lead_even_once_it_is_quiet(imported):
    rows = town.town_rows()
    cellars = rows["incident_id"].isin(town.CELLAR)
    imported(rows[~cellars])
    imported(rows[cellars])
    leads = {lead.entry.choice.incident_ids[0]: lead for lead in inbox_of(imported(UNRELATED)).leads}
    assert (next(iter(leads)), leads["SKY-1"].news) == ("SKY-1", None)
    assert (leads["CEL-1"].news.action, leads["CEL-1"].entry.active) == ("appeared", False)


def test_the_parts_of_one_series_are_offered_as_one(workspace, yesterday):
    first, _ = (
        curation.confirm(workspace, yesterday.version.dataset_id, ids, BY) for ids in (town.CELLAR[:3], town.CELLAR[3:])
    )
    ((other, probability),) = look_alikes(yesterday, choice_of_series(first))
    assert (other.incident_ids, probability > 0.9) == (tuple(town.CELLAR[3:]), True)


def test_a_closed_series_with_the_same_mo_is_matched(workspace, yesterday):
    closed = [
        curation.confirm(workspace, yesterday.version.dataset_id, ids, BY) for ids in (town.SKYLIGHT[:3], town.CELLAR)
    ]
    for series in closed:
        curation.describe(workspace, series, BY, status="closed")
    assert [title for _, title, _ in closed_matches(yesterday, choice_of_ids(town.SKYLIGHT[3:-1]))] == [closed[0].title]


def test_a_dossier_doubts_a_stranger(yesterday):
    dossier = dossier_in(yesterday, choice_of_ids([*town.CELLAR, "B-3"]))
    probability = {crime.incident_id: crime.probability for crime in dossier.members}
    assert probability.pop("B-3") < 0.1 < 0.8 < min(probability.values())
    assert "B-3" in [doubt.incident_id for doubt in dossier.inspection.doubts]


def test_crimes_of_several_groups_or_of_one_left_out_can_be_examined(imported):
    others = [town.like("CEL-1", name, 1, offence=name) for name in ("Robbery", "Found property")]
    search = imported(pd.concat([town.town_rows(), *others]))
    dossier = dossier_in(search, choice_of_ids([*town.CELLAR, "Robbery", "Found property"]))
    assert [crime.probability is not None for crime in dossier.members] == [True] * 8


def test_a_dossier_shows_the_candidates_own_probabilities_and_its_reason(yesterday):
    choice = town.candidate_with(yesterday, "CEL-1")
    dossier = dossier_in(yesterday, choice)
    assert tuple(crime.probability for crime in dossier.members) == choice.membership
    assert (dossier.confidence_words[:8], dossier.reason) == ("Strong: ", choice.candidate.reason)


def test_a_lead_of_the_first_search_stays_when_it_goes_quiet(yesterday, imported):
    later = town.town_rows().query("entry == 'Window'").head(60)
    later = later.assign(
        incident_id="L" + later["incident_id"], occurred_from=town.LAST_DAY + pd.to_timedelta(range(60), "D")
    )
    leads = {lead.entry.choice.number: lead.entry.active for lead in inbox_of(imported(later)).leads}
    assert leads[1] is False
