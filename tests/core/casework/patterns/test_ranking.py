from dataclasses import replace

from core.casework.patterns import curation
from core.casework.patterns.confirmed import Change
from core.casework.patterns.dismissals import dismiss
from core.casework.patterns.ranking import PatternFilter, entries_with, patterns_table
from core.series.detection import detect
from core.timing.tempo import tempo_of
from tests import town
from tests.town import candidate_with

AS_OF = town.LAST_DAY.date()


def firsts(entries, **wanted):
    return [entry.choice.incident_ids[0] for entry in entries if PatternFilter(**wanted).keeps(entry, AS_OF)]


def test_active_patterns_lead_and_filters_rescore_nothing(imported):
    search = imported(town.town_rows().assign(address="12 Mill Lane"))
    entries = [entry for entry in entries_with(search, "review") if entry.choice.sureness >= 0.8]
    assert (firsts(entries), [entry.active for entry in entries]) == (["SKY-1", "CEL-1"], [True, False])
    assert (
        firsts(entries, period="active")
        == firsts(entries, period="7")
        == firsts(entries, text="SKYLIGHT mill")
        == ["SKY-1"]
    )
    assert firsts(entries, text="cel-3") == ["CEL-1"]
    assert firsts(entries, within=frozenset(["CEL-2", "B-1"])) == ["CEL-1"]
    assert firsts(entries, offence_group="Burglary", pattern_type="series") == ["SKY-1", "CEL-1"]
    assert firsts(entries, offence_group="Robbery") == firsts(entries, pattern_type="hot place") == []
    assert {each.confidence for each in search.candidates} == {each.confidence for each in detect(search.incidents)}


def test_the_list_and_the_tempo_agree_on_what_is_active(yesterday):
    as_of = yesterday.incidents.table["occurred_from"].max().date()
    for entry in entries_with(yesterday, "review"):
        crimes = yesterday.incidents.table.iloc[yesterday.incidents.rows_of(entry.choice.incident_ids)]
        assert abs(entry.glance.chance_active - tempo_of(crimes, as_of).chance_active) < 1e-6


def test_the_table_has_the_confirmed_and_the_undecided_under_their_numbers(workspace, yesterday):
    cellars, dataset_id = candidate_with(yesterday, "CEL-1"), yesterday.version.dataset_id
    curation.confirm(workspace, dataset_id, town.CELLAR[1:], Change("analyst"), number=cellars.number, name="Cellars")
    weakest = entries_with(yesterday, "review", "likely")[-1].choice
    dismiss(workspace, dataset_id, weakest.incident_ids, Change("analyst"))
    table = patterns_table(replace(yesterday))
    rows = table.drop_duplicates("series_id").head(2)[["series_id", "incident_id", "name", "pattern_type", "status"]]
    assert rows.to_numpy().tolist() == [
        [cellars.number, "CEL-2", "Cellars", "series", "active"],
        [1, "SKY-1", "Night burglaries by skylight (drilled)", "series", "candidate"],
    ]
    assert table["incident_id"].is_unique
    assert table["suggested"].iloc[0] == "CEL-1"
    assert weakest.number not in table["series_id"].tolist()
