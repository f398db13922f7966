"""Candidates stay put: an import changes only what its reports can bear on."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pandas as pd
import pytest

from core.casework.datasets.versioning import choose_offences, undo_import
from core.casework.patterns import registering, registers
from core.casework.patterns.fitting import searched
from core.casework.patterns.inbox import inbox_of
from core.casework.patterns.references import resolve
from core.casework.patterns.registering import registered
from core.casework.patterns.registers import store_grouping
from core.casework.patterns.searches import NotSearchedError, Search
from core.series.evidence import following
from core.series.offence_groups import Grouping
from core.storage import cache
from tests import town
from tests.town import candidate_with


def actions(search, number):
    return [step.action for step in search.register.by_number[number].history]


def test_a_candidate_grows_under_its_number_and_the_settled_ones_stay_exactly(yesterday, today):
    before, search = candidate_with(yesterday, "SKY-1"), today()
    after = resolve(search, before.reference)
    assert (before.number, after.incident_ids) == (1, tuple(town.SKYLIGHT))
    assert search.register.by_number[1].history[-1].words == "Grew: gained 1 report (SKY-8)"
    last = search.incidents.table.set_index("incident_id")["occurred_from"]
    ended = town.LAST_DAY - pd.Timedelta(days=150)
    settled = [each for each in yesterday.register.live if last[each.candidate.incident_ids[-1]] < ended]
    assert candidate_with(yesterday, "CEL-1").number in [each.number for each in settled]
    assert [search.register.by_number[each.number] for each in settled] == settled


def test_an_upgrade_or_a_lost_cache_searches_nothing_again(workspace, yesterday, monkeypatch):
    monkeypatch.setattr(cache, "engine_version", lambda: "a later release")
    monkeypatch.setattr(registering, "_update", None)
    registers._read.cache_clear()
    with pytest.raises(NotSearchedError):
        inbox_of(Search(workspace, yesterday.version))
    assert searched(Search(workspace, yesterday.version)).register == yesterday.register


def test_a_fresh_search_keeps_the_numbers_and_happens_once(yesterday):
    afresh = registered(replace(yesterday, replacing=yesterday.register.origin))
    assert afresh.register.id != yesterday.register.id
    assert afresh.register.entries == yesterday.register.entries
    assert registered(afresh).register.id == afresh.register.id


def test_a_late_report_joins_a_settled_candidate(yesterday, imported):
    cellars = candidate_with(yesterday, "CEL-1")
    assert candidate_with(imported(town.like("CEL-6", "CEL-7", 2)), "CEL-7").number == cellars.number


def test_an_amended_report_leaves_and_an_undo_brings_it_back(workspace, yesterday, imported):
    number = candidate_with(yesterday, "CEL-1").number
    search = imported(town.like("CEL-3", "CEL-3", 0.4, entry="Window", means="Key", premises="Shed", longitude=2.0))
    assert set(resolve(search, f"n{number}").incident_ids) == set(town.CELLAR) - {"CEL-3"}
    search = registered(Search(workspace, undo_import(workspace, search.version)))
    assert resolve(search, f"n{number}").incident_ids == tuple(town.CELLAR)
    assert actions(search, number) == ["appeared", "changed", "grew"]


def test_a_candidate_whose_reports_are_undone_fades_and_comes_back_under_its_number(workspace, imported):
    rows = town.town_rows()
    cellars = rows["incident_id"].isin(town.CELLAR)
    imported(rows[~cellars])
    number = candidate_with(search := imported(rows[cellars]), "CEL-1").number
    registered(Search(workspace, undo_import(workspace, search.version)))
    assert actions(imported(rows[cellars]), number) == ["appeared", "faded", "came back"]


def test_fed_month_by_month_both_series_are_found_whole(imported):
    rows = town.town_rows()
    *_, search = [imported(month) for _, month in rows.groupby(rows["occurred_from"].dt.to_period("M"))]
    strong = [each.incident_ids for each in search.candidates if each.confidence >= 0.8]
    assert sorted(strong) == [tuple(town.CELLAR), tuple(town.SKYLIGHT)]


def test_including_a_group_searches_it_and_leaves_the_others_alone(workspace, imported):
    rows = town.town_rows()
    stops = rows.assign(incident_id="STOP-" + rows["incident_id"], offence="Traffic stop")
    before = imported(pd.concat([rows, stops]))
    assert {each.offence_group for each in before.candidates} == {"Burglary"}
    store_grouping(workspace, before.version.dataset_id, Grouping(switched={"Police activity": True}))
    after = registered(replace(before))
    assert after.register.entries[: len(before.register.entries)] == before.register.entries
    assert candidate_with(after, "STOP-SKY-1").candidate.offence_group == "Police activity"
    store_grouping(workspace, before.version.dataset_id, Grouping())
    assert registered(replace(before)).register.live == before.register.live


def test_several_searching_at_once_make_one_register(workspace, tmp_path):
    version = town.load(workspace, town.town_rows(), tmp_path)
    with ThreadPoolExecutor(3) as pool:
        found = list(pool.map(lambda _: registered(Search(workspace, version)).register, range(3)))
    assert len({register.id for register in found}) == 1
    assert [each.number for each in found[0].entries] == list(range(1, len(found[0].entries) + 1))


def test_a_late_report_does_not_cut_a_series_that_runs_past_its_background(imported, monkeypatch):
    monkeypatch.setattr(following, "BACKGROUND_CRIMES", 60)
    imported(town.town_rows())
    assert candidate_with(imported(town.like("SKY-1", "SKY-0", -2)), "SKY-0").incident_ids == ("SKY-0", *town.SKYLIGHT)


def test_choosing_offences_leaves_a_whole_group_as_it_was(workspace, imported):
    rows = town.town_rows()
    before = imported(rows.assign(offence=rows["offence"].mask(rows["means"] == "Key", "Robbery")))
    imported(town.like("B-3", "B-new", 0, latitude=48.05))
    after = registered(Search(workspace, choose_offences(workspace, before.version.dataset_id, ["Burglary"])))
    assert after.candidates == before.register.candidates_in(["Burglary"])


def test_crimes_of_a_group_that_is_switched_off_are_searched_in_their_other(workspace, imported):
    rows = town.town_rows()
    offences = rows["entry"].map({"Cellar": "Burglary | Vandalism", "Door": "Burglary"}).fillna("Vandalism")
    search = imported(rows.assign(offence=offences))
    store_grouping(workspace, search.version.dataset_id, Grouping(switched={"Burglary": False}))
    assert candidate_with(registered(search), "CEL-1").candidate.offence_group == "Criminal damage"


def test_a_fresh_search_is_not_lost_to_an_import_in_between(yesterday, today):
    asked = yesterday.register.origin
    assert registered(replace(today(), replacing=asked)).register.origin != asked
